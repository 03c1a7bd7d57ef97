import * as Radix from "@radix-ui/themes";
import { useState } from "react";
import { show, useReport } from "../app.jsx";
import { Frame } from "../radix.jsx";

const NAMES = ["Budget 2026", "Budget 2027", "Launch plan", "Old notes", "Untitled"];
const FILES = NAMES.map((name) => ({ id: name, name, folder: "Inbox", starred: false }));

/** The same commands serve as a `DropdownMenu` and as a `ContextMenu`. */
function Commands({ Menu, file, onChange, onAsk }) {
  return (
    <Menu.Content>
      <Menu.Item onSelect={() => onAsk("rename")}>Rename…</Menu.Item>
      <Menu.CheckboxItem
        checked={file.starred}
        onCheckedChange={(starred) => onChange({ starred })}
      >
        Starred
      </Menu.CheckboxItem>
      <Menu.Sub>
        <Menu.SubTrigger>Move to</Menu.SubTrigger>
        <Menu.SubContent>
          {["Archive", "Finance", "Marketing"].map((folder) => (
            <Menu.Item key={folder} onSelect={() => onChange({ folder })}>
              {folder}
            </Menu.Item>
          ))}
        </Menu.SubContent>
      </Menu.Sub>
      <Menu.Separator />
      <Menu.Item color="red" onSelect={() => onAsk("delete")}>
        Delete…
      </Menu.Item>
    </Menu.Content>
  );
}

function RenameDialog({ file, onChange, onClose }) {
  const [name, setName] = useState(file.name);
  return (
    <Radix.Dialog.Root open onOpenChange={onClose}>
      <Radix.Dialog.Content maxWidth="420px">
        <Radix.Dialog.Title>Rename document</Radix.Dialog.Title>
        <label>
          <Radix.Text as="div">New name</Radix.Text>
          <Radix.TextField.Root value={name} onChange={(event) => setName(event.target.value)} />
        </label>
        <Radix.Flex gap="3" mt="4" justify="end">
          <Radix.Dialog.Close>
            <Radix.Button variant="soft">Cancel</Radix.Button>
          </Radix.Dialog.Close>
          <Radix.Dialog.Close>
            <Radix.Button onClick={() => onChange({ name })}>Save</Radix.Button>
          </Radix.Dialog.Close>
        </Radix.Flex>
      </Radix.Dialog.Content>
    </Radix.Dialog.Root>
  );
}

function DeleteDialog({ file, onChange, onClose }) {
  return (
    <Radix.AlertDialog.Root open onOpenChange={onClose}>
      <Radix.AlertDialog.Content maxWidth="420px">
        <Radix.AlertDialog.Title>Delete {file.name}?</Radix.AlertDialog.Title>
        <Radix.AlertDialog.Description>This cannot be undone.</Radix.AlertDialog.Description>
        <Radix.Flex gap="3" mt="4" justify="end">
          <Radix.AlertDialog.Cancel>
            <Radix.Button variant="soft">Cancel</Radix.Button>
          </Radix.AlertDialog.Cancel>
          <Radix.AlertDialog.Action>
            <Radix.Button color="red" onClick={() => onChange({ folder: null })}>
              Delete
            </Radix.Button>
          </Radix.AlertDialog.Action>
        </Radix.Flex>
      </Radix.AlertDialog.Content>
    </Radix.AlertDialog.Root>
  );
}

function Row({ file, onChange }) {
  const [asking, setAsking] = useState(null);
  const props = { file, onChange, onAsk: setAsking, onClose: () => setAsking(null) };
  return (
    <Radix.Table.Row>
      <Radix.ContextMenu.Root>
        <Radix.ContextMenu.Trigger>
          <Radix.Table.RowHeaderCell>{file.name}</Radix.Table.RowHeaderCell>
        </Radix.ContextMenu.Trigger>
        <Commands Menu={Radix.ContextMenu} {...props} />
      </Radix.ContextMenu.Root>
      <Radix.Table.Cell>{file.folder}</Radix.Table.Cell>
      <Radix.Table.Cell>{file.starred && "★"}</Radix.Table.Cell>
      <Radix.Table.Cell>
        <Radix.DropdownMenu.Root>
          <Radix.DropdownMenu.Trigger>
            <Radix.Button variant="soft">
              Options <Radix.DropdownMenu.TriggerIcon />
            </Radix.Button>
          </Radix.DropdownMenu.Trigger>
          <Commands Menu={Radix.DropdownMenu} {...props} />
        </Radix.DropdownMenu.Root>
        {asking === "rename" && <RenameDialog {...props} />}
        {asking === "delete" && <DeleteDialog {...props} />}
      </Radix.Table.Cell>
    </Radix.Table.Row>
  );
}

function Files() {
  const [files, setFiles] = useState(FILES);
  const facts = files.flatMap(({ id, ...file }) =>
    Object.entries(file).map(([key, value]) => [`${id}: ${key}`, value]),
  );
  useReport(Object.fromEntries(facts));
  const change = (id, edit) =>
    setFiles(files.map((it) => (it.id === id ? { ...it, ...edit } : it)));
  return (
    <Frame heading="Documents">
      <Radix.Table.Root>
        <Radix.Table.Body>
          {files
            .filter((file) => file.folder)
            .map((file) => (
              <Row key={file.id} file={file} onChange={(edit) => change(file.id, edit)} />
            ))}
        </Radix.Table.Body>
      </Radix.Table.Root>
    </Frame>
  );
}

show("Shared drive", <Files />);
