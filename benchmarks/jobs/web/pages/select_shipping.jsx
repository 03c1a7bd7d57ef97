import Select from "react-select";
import { show, useForm } from "../app.jsx";
import { COUNTRIES, TIME_ZONES } from "../data.js";
import "../plain.css";

const option = (label) => ({ label, value: label });
const CARRIERS = [
  { label: "Post", options: ["Standard", "Tracked"].map(option) },
  { label: "Courier", options: ["Express", "Express Saver", "Overnight"].map(option) },
];

function Shipping() {
  const [form, change, save] = useForm({ country: null, zone: null, service: "Standard" });
  return (
    <>
      <h1>Delivery details</h1>
      <label htmlFor="country">Country</label>
      <Select
        inputId="country"
        options={COUNTRIES.map(option)}
        onChange={(it) => change("country", it.value)}
      />
      <label htmlFor="zone">Time zone</label>
      <Select
        inputId="zone"
        isSearchable={false}
        options={TIME_ZONES.map(option)}
        onChange={(it) => change("zone", it.value)}
      />
      <label htmlFor="service">Service</label>
      <Select
        inputId="service"
        options={CARRIERS}
        defaultValue={option("Standard")}
        onChange={(it) => change("service", it.value)}
      />
      <button onClick={save}>Save delivery</button>
      {form.saved && <p role="status">Delivery saved</p>}
    </>
  );
}

show("Parcel shop", <Shipping />);
