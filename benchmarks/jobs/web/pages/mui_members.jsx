import * as Mui from "@mui/material";
import { useState } from "react";
import { show, useReport } from "../app.jsx";
import { PEOPLE } from "../data.js";
import { Choice, Frame } from "../mui.jsx";

const MEMBERS = PEOPLE.filter((_, index) => index % 4 === 0).map((name) => ({
  name,
  email: `${name.toLowerCase().replace(" ", ".")}@example.org`,
  role: "Viewer",
  billing: false,
}));

function EditDialog({ member, onSave, onClose }) {
  const [draft, setDraft] = useState(member);
  return (
    <Mui.Dialog open fullWidth onClose={onClose}>
      <Mui.DialogTitle>{member.name}</Mui.DialogTitle>
      <Mui.DialogContent>
        <Mui.Stack spacing={3} sx={{ pt: 1 }}>
          <Mui.TextField
            label="Email"
            type="email"
            value={draft.email}
            onChange={(event) => setDraft({ ...draft, email: event.target.value })}
          />
          <Choice
            label="Role"
            options={["Viewer", "Commenter", "Editor", "Maintainer", "Owner"]}
            value={draft.role}
            onChange={(role) => setDraft({ ...draft, role })}
          />
          <Mui.FormControlLabel
            label="Can see billing"
            control={<Mui.Switch checked={draft.billing} />}
            onChange={(_, billing) => setDraft({ ...draft, billing })}
          />
        </Mui.Stack>
      </Mui.DialogContent>
      <Mui.DialogActions>
        <Mui.Button onClick={onClose}>Cancel</Mui.Button>
        <Mui.Button onClick={() => onSave(draft)}>Save</Mui.Button>
      </Mui.DialogActions>
    </Mui.Dialog>
  );
}

function Members() {
  const [members, setMembers] = useState(MEMBERS);
  const [editing, setEditing] = useState(null);
  useReport(Object.fromEntries(members.map((it) => [it.name, [it.email, it.role, it.billing]])));
  const save = (edited) => {
    setMembers(members.map((it) => (it.name === edited.name ? edited : it)));
    setEditing(null);
  };
  return (
    <Frame heading="Members">
      <Mui.Table>
        <Mui.TableHead>
          <Mui.TableRow>
            {["Name", "Email", "Role", "Actions"].map((it) => (
              <Mui.TableCell key={it}>{it}</Mui.TableCell>
            ))}
          </Mui.TableRow>
        </Mui.TableHead>
        <Mui.TableBody>
          {members.map((member) => (
            <Mui.TableRow key={member.name}>
              <Mui.TableCell>{member.name}</Mui.TableCell>
              <Mui.TableCell>{member.email}</Mui.TableCell>
              <Mui.TableCell>{member.role}</Mui.TableCell>
              <Mui.TableCell>
                <Mui.Button onClick={() => setEditing(member)}>Edit</Mui.Button>
              </Mui.TableCell>
            </Mui.TableRow>
          ))}
        </Mui.TableBody>
      </Mui.Table>
      {editing && <EditDialog member={editing} onSave={save} onClose={() => setEditing(null)} />}
    </Frame>
  );
}

show("Workspace admin", <Members />);
