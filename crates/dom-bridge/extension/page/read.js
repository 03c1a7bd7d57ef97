// Turns the document into a list of candidates.

/** The longest name, value or attribute in a reading. `inspect` gives the whole value. */
const TEXT_LIMIT = 2000;
/** A smaller document is read whole, which costs little and gives errors their candidates. */
const NARROW_FROM = 1000;
const USUAL_ATTRIBUTES = ["id", "class", "placeholder"];

/** @returns {Pass} */
function newPass() {
  return { clips: new Map(), labels: new Map() };
}

/** @param {Element} element @param {boolean} all @returns {Record<string, string>} */
function attributesOf(element, all) {
  const keys = all ? element.getAttributeNames() : USUAL_ATTRIBUTES;
  const pairs = keys.flatMap((key) => {
    const value = element.getAttribute(key);
    // React copies what is typed into the attribute.
    const secret = key === "value" && isSecret(element);
    return value === null || secret ? [] : [[key, value.slice(0, TEXT_LIMIT)]];
  });
  return Object.fromEntries(all ? [["tag", element.localName], ...pairs] : pairs);
}

/** Whether it is just a piece of text. @param {Element} element @param {string} role */
function isPlainText(element, role) {
  return !role && ownText(element).length > 0 && !isClickable(element);
}

/**
 * @param {Element} element @param {string} role @param {string} name
 * @param {boolean} allAttributes @param {Pass} pass @returns {WireNode}
 */
function describe(element, role, name, allAttributes, pass) {
  const asText = isPlainText(element, role);
  const { whole, shown } = placeOf(element, asText, pass);
  const states = statesOf(element, role);
  if (FIELDS.has(role) && faceOf(element, pass) !== element) states.push("HAS_FACE");
  if (isEmpty(whole)) states.push("HIDDEN");
  else if (isEmpty(shown)) states.push("OFFSCREEN");
  return {
    id: numberOf(element),
    role: role || (asText ? "text" : "generic"),
    name: name.slice(0, TEXT_LIMIT),
    value: fieldValue(element, role),
    rect: isEmpty(shown) ? whole : shown,
    states: states.join("|"),
    attributes: attributesOf(element, allAttributes),
    inset: isFrame(element) ? insetOf(element) : undefined,
  };
}

/** @returns {WireNode} */
function describeDocument() {
  return {
    id: numberOf(document.documentElement),
    role: "document",
    name: document.title.slice(0, TEXT_LIMIT),
    rect: viewportBox(),
    states: "",
    attributes: {},
  };
}

/**
 * Which entries are worth describing: those that may match, and their ancestors.
 * @param {Entry[]} entries @param {string} text @param {Query} query
 * @param {Map<Element, number[]>} proofs @param {Pass} pass @returns {Uint8Array}
 */
function shortlist(entries, text, query, proofs, pass) {
  const chosen = new Uint8Array(entries.length);
  const holdsWords = spanTest(text, query.texts);
  const sought = query.texts.map(squash);
  const holdsText = (/** @type {Element} */ element) => {
    const role = roleOf(element);
    const said = squash(`${nameOf(element, role, pass).name} ${fieldValue(element, role) ?? ""}`);
    return sought.some((wanted) => said.includes(wanted));
  };
  entries.forEach((entry, index) => {
    const { element } = entry;
    const opaque = isFrame(element) || element.localName === "canvas";
    const named =
      sought.length && (holdsWords(entry) || (isNamedElsewhere(entry) && holdsText(element)));
    if (!opaque && !named && !proofs.has(element)) return;
    for (let at = index; at >= 0 && !chosen[at]; at = entries[at]?.parent ?? -1) chosen[at] = 1;
  });
  return chosen;
}

/** The reading, and the document and shadow roots that it went through. @param {Query} query */
async function read(query) {
  const woke = await wakeFlutter();
  if (!document.documentElement) {
    return { reading: { doc: DOCUMENT_TOKEN, nodes: [], loading: true, woke }, roots: [] };
  }
  const pass = newPass();
  const { entries, text, roots } = flatten(query.narrow && query.texts.length > 0);
  const proofs = cssMatches(query.css, roots);
  const narrowed = query.narrow && entries.length >= NARROW_FROM;
  const chosen = narrowed ? shortlist(entries, text, query, proofs, pass) : undefined;
  const nodes = [{ ...describeDocument(), proofs: proofs.get(document.documentElement) }];
  /** For each entry, its nearest reported ancestor and whether that one's name has its text. */
  const contexts = [{ parent: 0, spoken: false }];
  let truncated = false;
  for (const [index, { element, parent }] of entries.entries()) {
    const context = contexts[parent];
    if (chosen?.[index] === 0 || !context) continue;
    if ((truncated = nodes.length >= query.limit)) break;
    if (!query.hidden && getComputedStyle(element).display === "none") {
      // Its label may still stand for it.
      if (element.localName !== "input") continue;
    }
    contexts[index] = context;
    const role = roleOf(element);
    if (role === "canvas" && isExplainedCanvas(element) && !proofs.has(element)) continue;
    const echo = context.spoken && !isControl(element);
    const { name, whole } = echo ? { name: "", whole: true } : nameOf(element, role, pass);
    const marked = element.hasAttribute("id") || (query.attributes && element.hasAttributes());
    const telling = !echo && (role || name || isClickable(element));
    if (!telling && !marked && !proofs.has(element)) continue;
    const node = describe(element, role, name, query.attributes, pass);
    if (!query.hidden && node.states.includes("HIDDEN")) continue;
    node.value = node.value?.slice(0, TEXT_LIMIT);
    contexts[index] = { parent: nodes.length, spoken: whole || role === "textbox" };
    nodes.push({ ...node, parent: context.parent, proofs: proofs.get(element) });
  }
  const loading = document.readyState === "loading" || (woke && !hasFlutterSemantics());
  return { reading: { doc: DOCUMENT_TOKEN, nodes, loading, truncated, narrowed, woke }, roots };
}

/** One element as it is now. @param {Target} target */
function inspect(target) {
  const element = resolveTarget(target);
  if (element === document.documentElement)
    return { node: describeDocument(), whole: viewportBox() };
  const [pass, role] = [newPass(), roleOf(element)];
  return {
    node: describe(element, role, nameOf(element, role, pass).name, true, pass),
    whole: placeOf(element, isPlainText(element, role), pass).whole,
  };
}
