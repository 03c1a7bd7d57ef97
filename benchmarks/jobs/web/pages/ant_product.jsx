import * as Ant from "antd";
import { show, useForm } from "../app.jsx";
import { COUNTRIES } from "../data.js";

const options = (names) => names.map((name) => ({ value: name, label: name }));
const CATEGORIES = [
  { value: "Garden", label: "Garden", children: options(["Hoses", "Seeds", "Spades"]) },
  { value: "Kitchen", label: "Kitchen", children: options(["Knives", "Pans", "Scales"]) },
];

function Product() {
  const [form, change, save] = useForm({
    name: "",
    category: null,
    origin: null,
    price: 10,
    launch: null,
    listed: false,
    packing: "Box",
    channels: ["Shop"],
    discount: 0,
  });
  const field = (key) => ({ id: key, value: form[key], onChange: (value) => change(key, value) });
  const input = (key) => ({ ...field(key), onChange: (event) => change(key, event.target.value) });
  const item = (key, label, control) => (
    <Ant.Form.Item label={label} htmlFor={key}>
      {control}
    </Ant.Form.Item>
  );
  return (
    <Ant.Form labelCol={{ span: 6 }} wrapperCol={{ span: 14 }} style={{ marginTop: 32 }}>
      {item("name", "Product name", <Ant.Input {...input("name")} />)}
      {item("category", "Category", <Ant.Cascader options={CATEGORIES} {...field("category")} />)}
      {item(
        "origin",
        "Made in",
        <Ant.Select showSearch options={options(COUNTRIES)} {...field("origin")} />,
      )}
      {item("price", "Price", <Ant.InputNumber min={0} precision={2} {...field("price")} />)}
      {item(
        "launch",
        "Launch date",
        <Ant.DatePicker id="launch" onChange={(_, text) => change("launch", text || null)} />,
      )}
      {item("listed", "Listed", <Ant.Switch {...field("listed")} />)}
      {item(
        "packing",
        "Packing",
        <Ant.Radio.Group
          optionType="button"
          options={["Box", "Bag", "Loose"]}
          {...input("packing")}
        />,
      )}
      {item(
        "channels",
        "Sold through",
        <Ant.Checkbox.Group options={["Shop", "Catalogue", "Wholesale"]} {...field("channels")} />,
      )}
      {item(
        "discount",
        "Discount",
        <Ant.Slider ariaLabelForHandle="Discount" max={50} step={5} {...field("discount")} />,
      )}
      <Ant.Form.Item label={null}>
        <Ant.Button type="primary" onClick={save}>
          Save product
        </Ant.Button>
      </Ant.Form.Item>
    </Ant.Form>
  );
}

show("Product catalogue", <Product />);
