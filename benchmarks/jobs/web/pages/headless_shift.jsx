import * as Ui from "@headlessui/react";
import { useState } from "react";
import { show, useForm } from "../app.jsx";
import { PEOPLE } from "../data.js";
import "../plain.css";
import "../headless.css";

const HOURS = Array.from({ length: 24 }, (_, hour) => `${String(hour).padStart(2, "0")}:00`);
const WARDS = ["Cardiology", "Maternity", "Surgery"];

function Nurse({ value, onChange }) {
  const [query, setQuery] = useState("");
  const names = PEOPLE.filter((name) => name.toLowerCase().includes(query.toLowerCase()));
  return (
    <Ui.Field>
      <Ui.Label>Nurse</Ui.Label>
      <Ui.Combobox value={value} onChange={onChange} onClose={() => setQuery("")}>
        <Ui.ComboboxInput onChange={(event) => setQuery(event.target.value)} />
        <Ui.ComboboxOptions anchor="bottom start" className="options">
          {names.map((name) => (
            <Ui.ComboboxOption key={name} value={name}>
              {name}
            </Ui.ComboboxOption>
          ))}
        </Ui.ComboboxOptions>
      </Ui.Combobox>
    </Ui.Field>
  );
}

function Shift() {
  const [form, change, save] = useForm({ nurse: null, start: "06:00", ward: null, repeat: false });
  const [isOpen, setOpen] = useState(false);
  const field = (key) => ({ value: form[key], onChange: (value) => change(key, value) });
  return (
    <>
      <h1>Rota</h1>
      <Ui.Menu>
        <Ui.MenuButton>Add</Ui.MenuButton>
        <Ui.MenuItems anchor="bottom start" className="options">
          <Ui.MenuItem as="div" onClick={() => setOpen(true)}>
            Shift
          </Ui.MenuItem>
          <Ui.MenuItem as="div" onClick={() => change("holiday", true)}>
            Holiday
          </Ui.MenuItem>
        </Ui.MenuItems>
      </Ui.Menu>
      <Ui.Dialog open={isOpen} onClose={setOpen} className="backdrop">
        <Ui.DialogPanel className="card">
          <Ui.DialogTitle>New shift</Ui.DialogTitle>
          <Nurse {...field("nurse")} />
          <Ui.Field>
            <Ui.Label>Starts at</Ui.Label>
            <Ui.Listbox {...field("start")}>
              <Ui.ListboxButton>{form.start}</Ui.ListboxButton>
              <Ui.ListboxOptions anchor="bottom start" className="options">
                {HOURS.map((hour) => (
                  <Ui.ListboxOption key={hour} value={hour}>
                    {hour}
                  </Ui.ListboxOption>
                ))}
              </Ui.ListboxOptions>
            </Ui.Listbox>
          </Ui.Field>
          <Ui.RadioGroup aria-label="Ward" {...field("ward")}>
            {WARDS.map((ward) => (
              <Ui.Radio key={ward} value={ward} as="div" className="card">
                {ward}
              </Ui.Radio>
            ))}
          </Ui.RadioGroup>
          <Ui.Field>
            <Ui.Label>Repeat every week</Ui.Label>
            <Ui.Switch checked={form.repeat} onChange={(on) => change("repeat", on)} />
          </Ui.Field>
          <button
            onClick={() => {
              save();
              setOpen(false);
            }}
          >
            Book shift
          </button>
        </Ui.DialogPanel>
      </Ui.Dialog>
    </>
  );
}

show("Ward rota", <Shift />);
