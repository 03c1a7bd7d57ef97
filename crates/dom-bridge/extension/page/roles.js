// What an element is, and what state it is in.

/** @type {Map<string, string>} */
const TAG_ROLES = new Map(
  Object.entries({
    button: "button summary",
    canvas: "canvas embed object",
    cell: "td",
    columnheader: "th",
    dialog: "dialog",
    document: "iframe frame",
    form: "form",
    group: "fieldset details figure",
    heading: "h1 h2 h3 h4 h5 h6",
    img: "img video",
    list: "ul ol menu",
    listitem: "li",
    main: "main",
    navigation: "nav",
    option: "option",
    progressbar: "progress meter",
    row: "tr",
    separator: "hr",
    table: "table",
    textbox: "textarea",
  }).flatMap(([role, tags]) => tags.split(" ").map((tag) => [tag, role])),
);

/** @type {Record<string, string | undefined>} */
const INPUT_ROLES = {
  button: "button",
  checkbox: "checkbox",
  color: "button",
  file: "button",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  submit: "button",
};

/** Roles that are named by their content, which is then not reported a second time. */
const SELF_NAMED = words(`button checkbox link menuitem menuitemcheckbox menuitemradio option radio
  switch tab`);
/** Roles that are named by their content as long as that is only text. */
const TEXT_NAMED = words(`cell columnheader gridcell heading listitem rowheader tooltip treeitem`);
const FIELDS = words("combobox searchbox slider spinbutton textbox");
/** Elements whose children are never rendered as elements of the page. */
const LEAVES = words("audio canvas embed frame iframe img input meter progress textarea video");
const UNRENDERED = words("datalist defs desc head noscript script style template title");
const CONTROLS = "a[href],button,input,select,textarea,summary,[role],[onclick],[contenteditable]";

/** Whether it is the outermost element of an editor. @param {Element} element */
function isEditor(element) {
  return (
    element instanceof HTMLElement &&
    (element.hasAttribute("contenteditable") || element === document.body) &&
    element.isContentEditable &&
    (element === document.body || !element.parentElement?.isContentEditable)
  );
}

/** Its ARIA role, or "" for a plain container. @param {Element} element @returns {string} */
function roleOf(element) {
  const [stated = ""] = (element.getAttribute("role") ?? "").trim().toLowerCase().split(/\s+/);
  if (stated && !["none", "presentation", "generic"].includes(stated)) {
    // Waypost's roles of these names are windows, whereas ARIA's are parts of a page.
    if (stated === "alert" || stated === "application") return "group";
    return element.localName === "canvas" ? "canvas" : stated;
  }
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
  if (element instanceof HTMLSelectElement) {
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  }
  if (isEditor(element)) return "textbox";
  if (element.localName === "a") return element.hasAttribute("href") ? "link" : "";
  if (element.localName === "svg") return element.querySelector("text,a") ? "" : "img";
  return TAG_ROLES.get(element.localName) ?? "";
}

/** Whether it takes clicks although its role does not say so. @param {Element} element */
function isClickable(element) {
  if (element === document.body || element === document.documentElement) return false;
  if (element.hasAttribute("onclick") || element.hasAttribute("flt-tappable")) return true;
  if (getComputedStyle(element).cursor !== "pointer" || element.localName === "label") return false;
  // The cursor is inherited, so only the element that introduces it counts.
  const parent = parentOf(element);
  return !parent || getComputedStyle(parent).cursor !== "pointer";
}

/** @param {Element} element */
function isControl(element) {
  const role = roleOf(element);
  return SELF_NAMED.has(role) || FIELDS.has(role) || isClickable(element);
}

/** @param {Element} element */
function isDisabled(element) {
  if (element instanceof HTMLLabelElement && element.control?.matches(":disabled")) return true;
  for (let next = /** @type {Element | null} */ (element); next;) {
    if (next.matches(":disabled:not(fieldset)")) return true;
    if (next.closest("button:disabled,[aria-disabled=true i]")) return true;
    const root = rootOf(next);
    next = root instanceof ShadowRoot ? root.host : null;
  }
  return false;
}

/** Whether it holds a secret, even while a "show password" switch is on. @param {Element} element */
function isSecret(element) {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement))
    return false;
  const masked = getComputedStyle(element).getPropertyValue("-webkit-text-security");
  const hint = element.getAttribute("autocomplete") ?? "";
  return element.type === "password" || /password/i.test(hint) || !["", "none"].includes(masked);
}

/** @param {Element} element @param {string} role @returns {string | undefined} */
function fieldValue(element, role) {
  if (isSecret(element)) return undefined;
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  }
  // The number behind a slider need not be what it shows.
  const spoken = element.getAttribute("aria-valuetext");
  if (spoken && role === "slider") return spoken;
  if (element instanceof HTMLInputElement) {
    return FIELDS.has(role) || element.type === "color" ? element.value : undefined;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return String(element.value);
  }
  const stated = spoken ?? element.getAttribute("aria-valuenow");
  if (stated !== null || !FIELDS.has(role) || !(element instanceof HTMLElement)) {
    return stated ?? undefined;
  }
  // An editor pads its last line with a <br>, and keeps runs of spaces by making them unbreakable.
  return element.innerText.replace(/\n$/, "").replaceAll("\u00a0", " ");
}

/** @param {Element} element @param {string} role */
function isEditable(element, role) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    const isReadOnly = element.readOnly || element.getAttribute("aria-readonly") === "true";
    return FIELDS.has(role) && role !== "slider" && !isReadOnly;
  }
  // Monaco takes its text through an edit context, and has no editable element.
  return isEditor(element) || Boolean(Reflect.get(element, "editContext"));
}

/** Its states, but for those of place. @param {Element} element @param {string} role */
function statesOf(element, role) {
  const stated = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`) === "true";
  const option = element instanceof HTMLOptionElement;
  const opener = element.localName === "summary" ? element.parentElement : element;
  const states = {
    DISABLED: isDisabled(element),
    FOCUSED: rootOf(element).activeElement === element && element !== document.body,
    FOCUSABLE: element instanceof HTMLElement && element.tabIndex >= 0,
    CHECKED: (!option && element.matches(":checked")) || stated("checked") || stated("pressed"),
    SELECTED: (option && element.selected) || stated("selected"),
    EXPANDED: (opener instanceof HTMLDetailsElement && opener.open) || stated("expanded"),
    HAS_POPUP: role === "menuitem" && element.matches("[aria-haspopup=menu],[aria-haspopup=true]"),
    EDITABLE: isEditable(element, role),
    PASSWORD: isSecret(element),
    MODAL: role.endsWith("dialog") && (matchesIfKnown(element, ":modal") || stated("modal")),
    CLICKABLE: !SELF_NAMED.has(role) && !FIELDS.has(role) && isClickable(element),
    MULTILINE: element.localName === "textarea" || isEditor(element) || stated("multiline"),
  };
  return Object.entries(states).flatMap(([name, holds]) => (holds ? [name] : []));
}
