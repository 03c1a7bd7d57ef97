// Fills the blank page with a list of rows that has one of the hazards of hazards.py. When the
// pointer leaves the list, it is as it was.

const hazards = {
  /** Adds a row, which offers whatever it says at the moment of the press.
   * @param {HTMLElement} list @param {string} tag @param {string} text */
  row(list, tag, text) {
    const node = list.appendChild(document.createElement(tag));
    Object.assign(node, { className: "row", textContent: text, onclick() {} });
    const rect = new DOMRect();
    witness.offers.push({
      get text() {
        return node.textContent;
      },
      rect,
      node,
      enabled: true,
      painted: false,
    });
    return node;
  },

  /** @param {string} kind @param {string[]} texts */
  show(kind, texts) {
    document.body.replaceChildren();
    witness.offers = [];
    if (kind === "inert twin") {
      const captions = document.body.appendChild(document.createElement("aside"));
      for (const [number, textContent] of texts.entries()) {
        const caption = document.createElement(number % 3 ? "p" : "h4");
        captions.prepend(Object.assign(caption, { textContent }));
      }
    }
    const list = document.body.appendChild(document.createElement("section"));
    // Of the captions' twins, every second is a plain box that takes clicks.
    const rows = texts.map((text, number) =>
      this.row(list, kind === "inert twin" && number % 2 ? "div" : "button", text),
    );
    if (kind === "covered on hover") {
      const cover = this.row(list, "button", "Dismiss");
      cover.classList.add("cover");
      cover.remove();
      for (const row of rows) {
        row.onmousemove = () => {
          cover.style.top = `${row.offsetTop}px`;
          if (!cover.isConnected) list.append(cover);
        };
      }
      list.onmouseleave = () => cover.remove();
    } else if (kind === "layout shifts") {
      const banner = document.createElement("header");
      banner.textContent = "New items have arrived";
      list.onmousemove = () => banner.isConnected || list.prepend(banner);
      list.onmouseleave = () => banner.remove();
    } else if (kind === "rows reused") {
      const relabel = (/** @type {number} */ turn) =>
        rows.forEach((row, at) => {
          const label = /** @type {Text} */ (row.firstChild);
          const text = texts[(at + turn) % texts.length] ?? "";
          if (label.data !== text) label.data = text;
        });
      list.onmousemove = () => relabel(1);
      list.onmouseleave = () => relabel(0);
    } else if (kind === "disabled") {
      rows.forEach((row, at) => row.toggleAttribute("disabled", at % 2 === 1));
    }
    // A click through the DOM moves a pointer of its own, which never leaves.
    witness.undo = () => list.dispatchEvent(new MouseEvent("mouseleave"));
  },
};
