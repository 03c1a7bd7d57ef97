// What the React pages share: mounting, and state that the judge is told of.

import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { report } from "./report.js";

export function show(title, app) {
  document.title = title;
  createRoot(document.getElementById("root")).render(app);
}

export function useReport(state) {
  const text = JSON.stringify(state);
  useEffect(() => report(JSON.parse(text)), [text]);
}

/** A form's values. `saved` is true from `save` until the next change. */
export function useForm(initial) {
  const [form, setForm] = useState({ ...initial, saved: false });
  useReport(form);
  const change = (key, value) =>
    setForm((old) => (old[key] === value ? old : { ...old, [key]: value, saved: false }));
  const save = () => setForm((old) => ({ ...old, saved: true }));
  return [form, change, save];
}
