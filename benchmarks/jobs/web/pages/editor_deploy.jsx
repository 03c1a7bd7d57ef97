import * as monaco from "monaco-editor";
import { useEffect, useRef } from "react";
import { show, useForm } from "../app.jsx";
import "../plain.css";

const MANIFEST = "service: shop\nreplicas: 1\n";

self.MonacoEnvironment = { getWorker: () => new Worker("/monaco_worker.js") };

function Deploy() {
  const [form, change, save] = useForm({ manifest: MANIFEST, date: "", time: "", notify: false });
  const parent = useRef(null);
  useEffect(() => {
    const options = { value: MANIFEST, language: "yaml", ariaLabel: "Manifest" };
    const editor = monaco.editor.create(parent.current, options);
    editor.onDidChangeModelContent(() => change("manifest", editor.getValue()));
    return () => editor.dispose();
  }, []);
  return (
    <>
      <h1>Plan a deployment</h1>
      <label>Manifest</label>
      <div ref={parent} style={{ height: 260, border: "1px solid #bbb" }} />
      <label>
        Start date <input type="date" onChange={(event) => change("date", event.target.value)} />
      </label>
      <label>
        Start time <input type="time" onChange={(event) => change("time", event.target.value)} />
      </label>
      <label>
        <input type="checkbox" onChange={(event) => change("notify", event.target.checked)} />
        Notify the team
      </label>
      <button onClick={save}>Schedule</button>
      {form.saved && <p role="status">Deployment scheduled</p>}
    </>
  );
}

show("Release console", <Deploy />);
