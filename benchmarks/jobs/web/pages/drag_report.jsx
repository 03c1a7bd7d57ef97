// Two lists of SortableJS, which uses the browser's own drag and drop.

import { useEffect, useRef } from "react";
import Sortable from "sortablejs";
import { show, useForm } from "../app.jsx";
import "../plain.css";

function List({ name, items, onChange }) {
  const list = useRef(null);
  useEffect(() => {
    const onSort = () => onChange?.([...list.current.children].map((it) => it.textContent).sort());
    const sortable = Sortable.create(list.current, { group: "columns", animation: 150, onSort });
    return () => sortable.destroy();
  }, []);
  const style = { minHeight: 320, padding: 12, listStyle: "none", background: "#ebecf0" };
  return (
    <div style={{ flex: 1 }}>
      <h2>{name}</h2>
      <ul aria-label={name} ref={list} style={style}>
        {items.map((item) => (
          <li key={item} className="card">
            {item}
          </li>
        ))}
      </ul>
    </div>
  );
}

function Builder() {
  const [form, change, save] = useForm({ title: "", columns: ["Order number"] });
  return (
    <>
      <label>
        Report title <input onChange={(event) => change("title", event.target.value)} />
      </label>
      <div style={{ display: "flex", gap: 16 }}>
        <List name="Available fields" items={["Customer", "Discount", "Region", "Revenue"]} />
        <List
          name="Report columns"
          items={["Order number"]}
          onChange={(columns) => change("columns", columns)}
        />
      </div>
      <button onClick={save}>Save report</button>
      {form.saved && <p role="status">Report saved</p>}
    </>
  );
}

show("Sales analytics", <Builder />);
