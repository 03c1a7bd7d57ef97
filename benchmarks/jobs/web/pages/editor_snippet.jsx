import { python } from "@codemirror/lang-python";
import { basicSetup, EditorView } from "codemirror";
import { useEffect, useRef } from "react";
import { show, useForm } from "../app.jsx";
import "../plain.css";

const CODE = 'print("hello")\n';

function Snippet() {
  const [form, change, save] = useForm({ file: "", visibility: "Public", code: CODE });
  const parent = useRef(null);
  useEffect(() => {
    const extensions = [
      basicSetup,
      python(),
      EditorView.contentAttributes.of({ "aria-label": "Code" }),
      EditorView.updateListener.of((update) => change("code", update.state.doc.toString())),
    ];
    const view = new EditorView({ doc: CODE, extensions, parent: parent.current });
    return () => view.destroy();
  }, []);
  return (
    <>
      <h1>New snippet</h1>
      <label>
        File name <input onChange={(event) => change("file", event.target.value)} />
      </label>
      <label>Code</label>
      <div className="card" ref={parent} />
      <label htmlFor="visibility">Visibility</label>
      <select id="visibility" onChange={(event) => change("visibility", event.target.value)}>
        <option>Public</option>
        <option>Team only</option>
        <option>Private</option>
      </select>
      <div>
        <button onClick={save}>Create snippet</button>
      </div>
      {form.saved && <p role="status">Snippet created</p>}
    </>
  );
}

show("Snippet box", <Snippet />);
