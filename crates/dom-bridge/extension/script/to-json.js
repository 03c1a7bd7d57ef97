// Turns the result of `waypost script` into JSON. The debugger sends this file as one function.

/** @param {unknown} result @returns {Promise<string>} */
async function toJson(result) {
  const [depthLimit, sizeLimit] = [64, 8 * 1024 * 1024];
  let size = 0;

  /** @param {unknown} value @param {unknown[]} around @returns {unknown} */
  function plain(value, around) {
    size += typeof value === "string" ? value.length + 1 : 1;
    if (size > sizeLimit) throw new RangeError("the result is over the limit of 8 MiB");
    if (value === undefined || value === null) return null;
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value !== "object") return String(value);
    if (around.includes(value)) return "[circular]";
    if (around.length >= depthLimit) throw new RangeError("the result is nested over 64 deep");
    const inner = (/** @type {unknown} */ part) => plain(part, [...around, value]);
    if (Reflect.get(value, "window") === value) return "[window]";
    if (value instanceof Element) return inner(value.outerHTML);
    if (value instanceof Node) return inner(value.textContent ?? value.nodeName);
    if (value instanceof Error || value instanceof RegExp) return String(value);
    if ("toJSON" in value && typeof value.toJSON === "function") return inner(value.toJSON());
    if (Symbol.iterator in value && !(value instanceof Map)) {
      return Array.from(/** @type {Iterable<unknown>} */ (value), inner);
    }
    const entries = value instanceof Map ? [...value] : Object.entries(value);
    return Object.fromEntries(entries.map(([key, part]) => [String(key), inner(part)]));
  }

  return JSON.stringify(plain(await result, []));
}
