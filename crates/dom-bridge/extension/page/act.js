// What elements can do by themselves. Each action says whether it did anything.

/**
 * Inputs whose value is picked, not typed, each with an example.
 * @type {Record<string, string | undefined>}
 */
const PICKED = {
  color: "#ff8800",
  date: "2027-03-09",
  "datetime-local": "2027-03-09T14:30",
  month: "2027-03",
  range: "50",
  time: "14:30",
  week: "2027-W10",
};

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {Element} element */
function takeFocus(element) {
  if (element === document.documentElement) {
    // The page itself has the focus when nothing in it does.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    return true;
  }
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus();
  return rootOf(element).activeElement === element;
}

/** Whether keys would go to it, once those sent so far are handled. @param {Target} target */
async function hasFocus(target) {
  await nextFrame();
  const element = resolveTarget(target);
  const { activeElement: active } = rootOf(element);
  // The focus of a rich editor is on its outermost element, whichever paragraph has the caret.
  const holds =
    active && (element.contains(active) || (isEditor(active) && active.contains(element)));
  return document.hasFocus() && Boolean(holds);
}

/** @param {HTMLSelectElement} select @param {HTMLOptionElement} option */
function choose(select, option) {
  if (option.matches(":disabled")) {
    throw new Refusal("disabled", `the option ${JSON.stringify(option.label)} is disabled`);
  }
  select.selectedIndex = option.index;
  announceChange(select);
  return true;
}

/** The option with this label, or else this value. @param {HTMLSelectElement} select @param {string} text */
function optionFor(select, text) {
  const options = [...select.options];
  const loose = (/** @type {string} */ label) => tidy(label).toLowerCase();
  const [first, second] =
    [
      options.filter((option) => option.label === text),
      options.filter((option) => loose(option.label) === loose(text)),
      options.filter((option) => option.value === text),
    ].find((found) => found.length) ?? [];
  const quoted = JSON.stringify(text);
  if (second && second.value !== first?.value) {
    throw new Refusal("ambiguous", `several options are called ${quoted}: give one's value`);
  }
  if (first) return first;
  const labels = options.slice(0, 20).map((option) => JSON.stringify(option.label));
  throw new Refusal(
    "invalid_input",
    `no option is called ${quoted}; there are ${labels.join(", ")}`,
  );
}

/** What such an input takes, in words. @param {HTMLInputElement} input */
function formOf({ type, min, max, step }) {
  if (type === "range")
    return `a number from ${min || 0} to ${max || 100} in steps of ${step || 1}`;
  const range = [min && `, from ${min}`, max && `, up to ${max}`].join("");
  return `a value such as ${PICKED[type]}${range}`;
}

/** @param {HTMLInputElement} input @param {string} value */
function pick(input, value) {
  // The browser replaces a value that it cannot take, so try it on a copy first.
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = value;
  const kept =
    [value, value.toLowerCase(), value.replace(" ", "T")].includes(trial.value) ||
    (input.type === "range" && value.trim() && Number(value) === trial.valueAsNumber);
  if (!kept || trial.validity.rangeUnderflow || trial.validity.rangeOverflow) {
    const why = `cannot hold ${JSON.stringify(value)}: it takes ${formOf(input)}`;
    throw new Refusal("invalid_input", `this ${input.type} field ${why}`);
  }
  // React watches the element's own setter, and ignores an event that follows it.
  Reflect.set(HTMLInputElement.prototype, "value", value, input);
  announceChange(input);
  return true;
}

/** @param {Element} element @param {string} value */
function setValue(element, value) {
  if (element instanceof HTMLSelectElement) return choose(element, optionFor(element, value));
  const field = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (field && element.readOnly) return false;
  if (element instanceof HTMLInputElement && PICKED[element.type]) return pick(element, value);
  if (field && element.maxLength >= 0 && value.length > element.maxLength) {
    throw new Refusal("invalid_input", `the field takes at most ${element.maxLength} characters`);
  }
  // A code editor keeps only a part of its text in the page, and a rich one has its own idea of lines.
  const isFront = field
    ? faceOf(element, newPass()) !== element
    : !isEditor(element) || value.includes("\n") || element.matches(".cm-content");
  if (isFront) return false;
  // Flutter's fields only mirror its own, and listen once it has been given the focus for real.
  if (element.closest("flt-semantics")) return false;
  if (!isEditable(element, roleOf(element)) || !takeFocus(element)) return false;
  if (field) element.select();
  else getSelection()?.selectAllChildren(element);
  // An editing command raises the same trusted events as typing, which frameworks rely on.
  return document.execCommand(value ? "insertText" : "delete", false, value);
}

/** @param {Element} element */
function activate(element) {
  const select = element.closest("select");
  if (select) return element instanceof HTMLOptionElement && choose(select, element);
  if (FIELDS.has(roleOf(element)) && isEditable(element, roleOf(element)))
    return takeFocus(element);
  // Anything else may listen for the press and release that only a real click has.
  const native = element.matches("a[href],button,input,summary,label,[onclick],[flt-tappable]");
  if (!native || element.matches("[type=file],[type=color],[aria-haspopup],[target]")) return false;
  if (!(element instanceof HTMLElement)) return false;
  element.click();
  return true;
}

/** @param {Target & {action: "invoke" | "focus" | "set", value: string}} request */
function act(request) {
  const element = resolveTarget(request);
  if (isDisabled(element)) throw new Refusal("disabled", "the element is disabled");
  if (request.action === "focus") return takeFocus(element);
  return request.action === "set" ? setValue(element, request.value) : activate(element);
}
