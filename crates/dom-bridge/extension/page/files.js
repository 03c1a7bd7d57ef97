// Hands files to a file field, as a drop on it would.

/** @typedef {{name: string, type: string, modified: number, base64: string}} WireFile */

/** @param {Element | null | undefined} element @returns {element is HTMLInputElement} */
function isFileField(element) {
  return element instanceof HTMLInputElement && element.type === "file";
}

/** The file field that the element is, labels or holds. @param {Element} element */
function fileFieldOf(element) {
  const inside = [...element.querySelectorAll("input[type=file]")];
  const label = element.closest("label");
  return [element, label?.control, inside.length === 1 ? inside[0] : null].find(isFileField);
}

/** Whether the field's `accept` allows the file. @param {HTMLInputElement} field @param {WireFile} file */
function accepts(field, { name, type }) {
  const kinds = words(field.accept.toLowerCase().replace(/,/g, " "));
  const fits = (/** @type {string} */ kind) =>
    kind.startsWith(".")
      ? name.toLowerCase().endsWith(kind)
      : kind === "*/*" || !type || kind === type || kind === type.replace(/\/.*/, "/*");
  return !field.accept.trim() || [...kinds].some(fits);
}

/** Says whether there was a field to take them. @param {Target & {files: WireFile[]}} request */
function setFiles(request) {
  const { files } = request;
  const field = fileFieldOf(resolveTarget(request));
  if (!field || field.webkitdirectory) return false;
  if (field.matches(":disabled")) throw new Refusal("disabled", "the file field is disabled");
  if (files.length > 1 && !field.multiple) {
    throw new Refusal("invalid_input", `the field takes one file, not ${files.length}`);
  }
  const unwanted = files.find((file) => !accepts(field, file));
  if (unwanted) {
    const why = `takes ${JSON.stringify(field.accept)}, and not ${JSON.stringify(unwanted.name)}`;
    throw new Refusal("invalid_input", `the field ${why}`);
  }
  const transfer = new DataTransfer();
  for (const { name, type, modified, base64 } of files) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    transfer.items.add(new File([bytes], name, { type, lastModified: modified }));
  }
  field.files = transfer.files;
  // The page's handler may open an alert, which must not hold up the answer.
  setTimeout(() => announceChange(field));
  return true;
}
