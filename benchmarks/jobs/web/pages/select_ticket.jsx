import Select from "react-select";
import AsyncSelect from "react-select/async";
import CreatableSelect from "react-select/creatable";
import { show, useForm } from "../app.jsx";
import { PEOPLE } from "../data.js";
import "../plain.css";

// How long the search for people takes, as if a server answered it.
const SEARCH_MS = 400;
const LABELS = ["backend", "bug", "docs", "frontend", "needs triage", "performance", "security"];
const option = (label) => ({ label, value: label });
const values = (options) => options.map((it) => it.value);

function searchPeople(text, done) {
  const found = PEOPLE.filter((name) => name.toLowerCase().includes(text.toLowerCase()));
  setTimeout(() => done(found.map(option)), SEARCH_MS);
}

function Ticket() {
  const [form, change, save] = useForm({
    labels: ["bug", "needs triage"],
    assignee: null,
    milestone: null,
    comment: "",
  });
  return (
    <>
      <h1>Ticket 482: Login is slow</h1>
      <label htmlFor="labels">Labels</label>
      <Select
        inputId="labels"
        isMulti
        options={LABELS.map(option)}
        value={form.labels.map(option)}
        onChange={(chosen) => change("labels", values(chosen))}
      />
      <label htmlFor="assignee">Assignee</label>
      <AsyncSelect
        inputId="assignee"
        loadOptions={searchPeople}
        onChange={(it) => change("assignee", it.value)}
      />
      <label htmlFor="milestone">Milestone</label>
      <CreatableSelect
        inputId="milestone"
        options={["Backlog", "Winter release", "Spring release"].map(option)}
        onChange={(it) => change("milestone", it.value)}
      />
      <label htmlFor="comment">Comment</label>
      <textarea
        id="comment"
        rows={3}
        cols={70}
        onChange={(event) => change("comment", event.target.value)}
      />
      <div>
        <button onClick={save}>Update ticket</button>
      </div>
      {form.saved && <p role="status">Ticket updated</p>}
    </>
  );
}

show("Bug tracker", <Ticket />);
