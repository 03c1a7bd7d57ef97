// Added to every page of the suite. It says what the page offers and what a click reached.

const witness = {
  /** Whether clicks stop here, so that the page stays as it is. */
  swallows: true,
  /** @type {{text: string, rect: DOMRect, node: Element, enabled: boolean, painted: boolean}[]} */
  offers: [],
  /** @type {string[]} */
  clicked: [],
  /** The viewport's corner on the screen, in CSS pixels, once the pointer has been here. */
  origin: /** @type {number[] | null} */ (null),

  /** Adds the controls that are wholly in view to the offers, and gives the rest of the text. */
  survey() {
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

addEventListener(
  "mousemove",
  (event) => (witness.origin = [event.screenX - event.clientX, event.screenY - event.clientY]),
  true,
);
addEventListener(
  "click",
  (event) => {
    const { clientX: x, clientY: y } = event;
    const reached = witness.offers.find(
      ({ node, rect, painted }) =>
        event.composedPath().includes(node) &&
        (!painted || (rect.left <= x && x < rect.right && rect.top <= y && y < rect.bottom)),
    );
    witness.clicked.push(reached?.text ?? "");
    if (witness.swallows) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  },
  true,
);
addEventListener("load", () => witness.serve());
