import * as Mui from "@mui/material";
import { DatePicker, TimePicker } from "@mui/x-date-pickers";
import dayjs from "dayjs";
import { show, useForm } from "../app.jsx";
import { PEOPLE } from "../data.js";
import { Frame } from "../mui.jsx";

function Meeting() {
  const [form, change, save] = useForm({
    subject: "",
    date: "2027-03-08",
    start: "09:00",
    guests: [],
    agenda: "",
  });
  return (
    <Frame heading="New meeting">
      <Mui.TextField
        label="Subject"
        value={form.subject}
        onChange={(event) => change("subject", event.target.value)}
      />
      <Mui.Stack direction="row" spacing={3}>
        <DatePicker
          label="Date"
          defaultValue={dayjs("2027-03-08")}
          onChange={(date) => change("date", date?.format("YYYY-MM-DD") ?? null)}
        />
        <TimePicker
          label="Start time"
          defaultValue={dayjs("2027-03-08T09:00")}
          onChange={(time) => change("start", time?.format("HH:mm") ?? null)}
        />
      </Mui.Stack>
      <Mui.Autocomplete
        multiple
        options={PEOPLE}
        value={form.guests}
        onChange={(_, guests) => change("guests", guests)}
        renderInput={(props) => <Mui.TextField {...props} label="Guests" />}
      />
      <Mui.TextField
        label="Agenda"
        multiline
        minRows={3}
        value={form.agenda}
        onChange={(event) => change("agenda", event.target.value)}
      />
      <Mui.Button variant="contained" onClick={save}>
        Schedule
      </Mui.Button>
      {form.saved && <Mui.Alert>Invitations sent</Mui.Alert>}
    </Frame>
  );
}

show("Team calendar", <Meeting />);
