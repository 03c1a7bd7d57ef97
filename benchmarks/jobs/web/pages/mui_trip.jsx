import * as Mui from "@mui/material";
import { DatePicker } from "@mui/x-date-pickers";
import { show, useForm } from "../app.jsx";
import { COUNTRIES } from "../data.js";
import { Choice, Frame } from "../mui.jsx";

function Trip() {
  const [form, change, save] = useForm({
    traveller: "",
    destination: null,
    departure: null,
    cabin: "Economy",
    bags: "0",
    insurance: false,
  });
  return (
    <Frame heading="New travel request">
      <Mui.TextField
        label="Traveller"
        value={form.traveller}
        onChange={(event) => change("traveller", event.target.value)}
      />
      <Mui.Autocomplete
        options={COUNTRIES}
        value={form.destination}
        onChange={(_, country) => change("destination", country)}
        renderInput={(props) => <Mui.TextField {...props} label="Destination" />}
      />
      <DatePicker
        label="Departure"
        onChange={(date) => change("departure", date?.format("YYYY-MM-DD") ?? null)}
      />
      <Choice
        label="Cabin"
        options={["Economy", "Premium economy", "Business", "First"]}
        value={form.cabin}
        onChange={(cabin) => change("cabin", cabin)}
      />
      <Mui.TextField
        label="Checked bags"
        type="number"
        value={form.bags}
        onChange={(event) => change("bags", event.target.value)}
      />
      <Mui.FormControlLabel
        label="Add travel insurance"
        control={<Mui.Checkbox checked={form.insurance} />}
        onChange={(_, checked) => change("insurance", checked)}
      />
      <Mui.Button variant="contained" onClick={save}>
        Send request
      </Mui.Button>
      {form.saved && <Mui.Alert>Request sent</Mui.Alert>}
    </Frame>
  );
}

show("Travel desk", <Trip />);
