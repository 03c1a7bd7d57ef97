import { DataEditor, GridCellKind } from "@glideapps/glide-data-grid";
import "@glideapps/glide-data-grid/dist/index.css";
import { useState } from "react";
import { show, useForm } from "../app.jsx";
import "../plain.css";

const MATERIALS = "Brass Copper Nylon Oak Pine Rubber Steel Zinc".split(" ");
const PARTS = "bolt bracket clamp handle hinge hook knob rail spacer washer".split(" ");
const PRODUCTS = MATERIALS.flatMap((material) => PARTS.map((part) => `${material} ${part}`));
const COLUMNS = ["Product", "Supplier", "Stock", "Price"].map((title) => ({ title, width: 200 }));

const CELLS = Object.fromEntries(
  PRODUCTS.flatMap((product, index) => [
    [`${product}: Supplier`, ["Acme", "Borealis", "Corvus"][index % 3]],
    [`${product}: Stock`, 120 + index * 7],
    [`${product}: Price`, 2.25 + index * 0.5],
  ]),
);

function Stock() {
  const [form, change, save] = useForm(CELLS);
  const [filter, setFilter] = useState("");
  const rows = PRODUCTS.filter((it) => it.toLowerCase().includes(filter.toLowerCase()));
  const keyOf = ([column, row]) => `${rows[row]}: ${COLUMNS[column].title}`;
  const cellAt = ([column, row]) => {
    const data = column === 0 ? rows[row] : form[keyOf([column, row])];
    return {
      kind: column < 2 ? GridCellKind.Text : GridCellKind.Number,
      data,
      displayData: String(data ?? ""),
      allowOverlay: column > 0,
      readonly: column === 0,
    };
  };
  return (
    <>
      <label>
        Filter <input value={filter} onChange={(event) => setFilter(event.target.value)} />
      </label>
      <button onClick={save}>Save stock list</button>
      {form.saved && <span role="status">All changes saved</span>}
      <DataEditor
        width={820}
        height={520}
        columns={COLUMNS}
        rows={rows.length}
        getCellContent={cellAt}
        onCellEdited={(place, cell) => change(keyOf(place), cell.data ?? null)}
      />
      <div id="portal" style={{ position: "fixed", left: 0, top: 0, zIndex: 9999 }} />
    </>
  );
}

show("Warehouse", <Stock />);
