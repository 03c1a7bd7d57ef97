import * as Mui from "@mui/material";
import { useState } from "react";
import { show, useForm } from "../app.jsx";
import { TIME_ZONES } from "../data.js";
import { Choice, Frame } from "../mui.jsx";

function Profile({ form, change }) {
  return (
    <>
      <Mui.TextField
        label="Display name"
        value={form.name}
        onChange={(event) => change("name", event.target.value)}
      />
      <Choice
        label="Time zone"
        options={TIME_ZONES}
        value={form.zone}
        onChange={(zone) => change("zone", zone)}
      />
    </>
  );
}

function Notifications({ form, change }) {
  const switches = { email: "Email alerts", push: "Push alerts", news: "Product news" };
  return (
    <>
      <Mui.FormGroup>
        {Object.entries(switches).map(([key, label]) => (
          <Mui.FormControlLabel
            key={key}
            label={label}
            control={<Mui.Switch checked={form[key]} />}
            onChange={(_, checked) => change(key, checked)}
          />
        ))}
      </Mui.FormGroup>
      <div>
        <Mui.Typography id="volume">Alert volume</Mui.Typography>
        <Mui.Slider
          aria-labelledby="volume"
          valueLabelDisplay="auto"
          step={5}
          value={form.volume}
          onChange={(_, volume) => change("volume", volume)}
        />
      </div>
      <Mui.FormControl>
        <Mui.FormLabel id="digest">Digest</Mui.FormLabel>
        <Mui.RadioGroup
          row
          aria-labelledby="digest"
          value={form.digest}
          onChange={(_, digest) => change("digest", digest)}
        >
          {["Daily", "Weekly", "Never"].map((it) => (
            <Mui.FormControlLabel key={it} value={it} label={it} control={<Mui.Radio />} />
          ))}
        </Mui.RadioGroup>
      </Mui.FormControl>
    </>
  );
}

function Settings() {
  const [tab, setTab] = useState(0);
  const [form, change, save] = useForm({
    name: "ada",
    zone: "Europe/London",
    email: true,
    push: false,
    news: true,
    volume: 30,
    digest: "Daily",
  });
  const Panel = [Profile, Notifications][tab];
  return (
    <Frame heading="Your settings">
      <Mui.Tabs value={tab} onChange={(_, index) => setTab(index)}>
        <Mui.Tab label="Profile" />
        <Mui.Tab label="Notifications" />
      </Mui.Tabs>
      <Panel form={form} change={change} />
      <Mui.Button variant="contained" onClick={save}>
        Save changes
      </Mui.Button>
      <Mui.Snackbar open={form.saved} message="Settings saved" />
    </Frame>
  );
}

show("Account centre", <Settings />);
