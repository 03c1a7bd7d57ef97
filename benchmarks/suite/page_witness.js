// Added to every page of the suite. It says what the page offers and what a click reached.

const witness = {
  /** Whether clicks stop here, so that the page stays as it is. */
  swallows: true,
  /** Whether a click turns a strip on or off, so that it shows even when it is swallowed. */
  marks: true,
  strip: document.createElement("div"),
  /** Buttons and keys that went down. One on a disabled control gives no click. */
  inputs: 0,
  /** Where the page is scrolled to between tries. */
  scroll: 0,
  /** What else must be done to restore the page. */
  undo() {},
  /** @type {{text: string, rect: DOMRect, node: Element, enabled: boolean, painted: boolean}[]} */
  offers: [],
  /** @type {string[]} */
  clicked: [],
  /** The viewport's corner on the screen, in CSS pixels, once the pointer has been here. */
  origin: /** @type {number[] | null} */ (null),

  /** Adds the controls that are wholly in view to the offers, and gives the rest of the text. */
  survey() {
    this.scroll = scrollY;
    const controls = "a[href], button, label, .alink, [data-offer]";
    for (const node of document.querySelectorAll(controls)) {
      const [rect, ...more] = node.getClientRects();
      const top = rect && document.elementFromPoint(rect.x + rect.width / 2, rect.bottom - 2);
      const text = /** @type {HTMLElement} */ (node).innerText.trim();
      if (!rect || more.length || rect.y < 0 || !text || !top || !node.contains(top)) continue;
      this.offers.push({ text, rect, node, enabled: !node.matches(":disabled"), painted: false });
    }
    const texts = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { currentNode: node } = walker;
      const offered = this.offers.some((offer) => offer.node.contains(node));
      if (!offered && node.parentElement?.checkVisibility()) texts.push(node.textContent);
    }
    return texts;
  },

  /** What each press reached: an offer's text, or else "". */
  presses() {
    const unaccounted = Math.max(0, this.inputs - this.clicked.length);
    return [...this.clicked, ...Array.from({ length: unaccounted }, () => "")];
  },

  /** Forgets the presses and undoes their effects. It settles once that has been painted. */
  async restore() {
    const changed = this.presses().length > 0 || scrollY !== this.scroll;
    this.clicked = [];
    this.inputs = 0;
    this.strip.remove();
    for (const box of document.querySelectorAll("input")) box.checked = box.defaultChecked;
    scrollTo(0, this.scroll);
    this.undo();
    if (changed) await new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)));
  },

  async serve() {
    for (let answer = null; ;) {
      /** @type {string} */
      const code = await (
        await fetch("/", { method: "POST", body: JSON.stringify(answer) })
      ).text();
      try {
        answer = code ? { value: await (0, eval)(code) } : null;
      } catch (error) {
        answer = { error: String(error) };
      }
    }
  },
};

witness.strip.ariaHidden = "true";
witness.strip.style.cssText =
  "position: fixed; inset: auto 0 0; height: 24px; background: #f0c050; pointer-events: none";
// These listen on the document, since a tool may stop its own stray press at the window.
for (const type of ["pointerdown", "keydown"])
  document.addEventListener(type, () => witness.inputs++, true);
// Or the press would move the focus, and two in a row would select a word.
document.addEventListener("mousedown", (event) => witness.swallows && event.preventDefault(), true);
addEventListener(
  "mousemove",
  (event) => (witness.origin = [event.screenX - event.clientX, event.screenY - event.clientY]),
  true,
);
document.addEventListener(
  "click",
  (event) => {
    const { clientX: x, clientY: y } = event;
    const reached = witness.offers.find(
      ({ node, rect, painted }) =>
        event.composedPath().includes(node) &&
        (!painted || (rect.left <= x && x < rect.right && rect.top <= y && y < rect.bottom)),
    );
    witness.clicked.push(reached?.text ?? "");
    if (witness.strip.isConnected) witness.strip.remove();
    else if (witness.marks) document.documentElement.append(witness.strip);
    if (witness.swallows) {
      // A check box still flips, since a caller may wait to read that back.
      const box = reached?.node.querySelector("input");
      if (box) setTimeout(() => (box.checked = !box.checked));
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  },
  true,
);
addEventListener("load", () => witness.serve());
