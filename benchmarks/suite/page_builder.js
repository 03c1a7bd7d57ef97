// Fills the blank page with seeded labels, in each of the ways that pages show them.

const build = {
  /** Buttons, links, check boxes and plain boxes that take clicks. The eighth is disabled.
   * @param {string[]} texts */
  controls(texts) {
    const row = document.body.appendChild(document.createElement("main"));
    for (const [number, text] of texts.entries()) {
      const tag = ["a", "div", "label", "button"][number % 4] ?? "";
      const node = row.appendChild(document.createElement(tag));
      Object.assign(node, { textContent: text, href: "#", disabled: number === 7 });
      if (tag === "div") Object.assign(node, { onclick() {} }).dataset.offer = "";
      if (tag === "label") {
        node.prepend(Object.assign(document.createElement("input"), { type: "checkbox" }));
      }
    }
    return row;
  },

  /** @param {string[]} texts @param {number} across */
  paint(texts, across) {
    const [canvas, scale] = [document.createElement("canvas"), devicePixelRatio];
    const [width, height] = [180 * across, 50 * Math.ceil(texts.length / across)];
    Object.assign(canvas, { width: width * scale, height: height * scale });
    canvas.style.cssText = `display: block; width: ${width}px; height: ${height}px`;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(scale, scale);
    for (const [number, text] of texts.entries()) {
      const [x, y] = [(number % across) * 180, Math.floor(number / across) * 50];
      const dark = text.length % 2 === 0;
      pen.fillStyle = `hsl(${text.length * 47} 45% ${dark ? 28 : 86}%)`;
      pen.fillRect(x, y, 180, 50);
      pen.fillStyle = dark ? "white" : "black";
      pen.font = `${11 + (text.length % 7)}px ${document.body.style.fontFamily}`;
      pen.fillText(text, x + 14, y + 30);
    }
    return canvas;
  },

  /** One canvas. @param {string[]} texts */
  canvas(texts) {
    const node = document.body.appendChild(this.paint(texts, 4));
    const { x, y } = node.getBoundingClientRect();
    for (const [number, text] of texts.entries()) {
      const rect = new DOMRect(x + (number % 4) * 180, y + Math.floor(number / 4) * 50, 180, 50);
      witness.offers.push({ text, rect, node, enabled: true, painted: true });
    }
  },

  /** Nested nameless groups, whose words are pictures or else text that is kept from the tree.
   * @param {string[]} texts @param {boolean} painted */
  soup(texts, painted) {
    const row = document.body.appendChild(document.createElement("div"));
    row.style.cssText = "display: flex; flex-wrap: wrap";
    const group = () => Object.assign(document.createElement("div"), { role: "group" });
    for (const text of texts) {
      const node = row.appendChild(group()).appendChild(group());
      node.style.cssText = "width: 180px; line-height: 50px; height: 50px; text-align: center";
      if (painted) {
        node.style.background = `url(${this.paint([text], 1).toDataURL()}) 0 0 / cover`;
      } else {
        const words = { textContent: text, ariaHidden: "true" };
        node.append(Object.assign(document.createElement("span"), words));
      }
      const rect = node.getBoundingClientRect();
      witness.offers.push({ text, rect, node, enabled: true, painted });
    }
  },
};
