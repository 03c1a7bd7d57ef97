import * as Radix from "@radix-ui/themes";
import { show, useForm } from "../app.jsx";
import { COUNTRIES } from "../data.js";
import { Choice, Frame } from "../radix.jsx";

function Invite() {
  const [form, change, save] = useForm({
    email: "",
    country: "Australia",
    access: "Read",
    agreed: false,
    openedTerms: false,
  });
  return (
    <Frame heading="Contractors">
      <Radix.Dialog.Root>
        <Radix.Dialog.Trigger>
          <Radix.Button>Add contractor</Radix.Button>
        </Radix.Dialog.Trigger>
        <Radix.Dialog.Content maxWidth="480px">
          <Radix.Dialog.Title>New contractor</Radix.Dialog.Title>
          <Radix.Dialog.Description>They will get a link to sign in.</Radix.Dialog.Description>
          <Radix.Flex direction="column" gap="4" mt="4">
            <label>
              <Radix.Text as="div">Email</Radix.Text>
              <Radix.TextField.Root
                value={form.email}
                onChange={(event) => change("email", event.target.value)}
              />
            </label>
            <Choice
              label="Country"
              options={COUNTRIES}
              value={form.country}
              onChange={(country) => change("country", country)}
            />
            <Radix.SegmentedControl.Root
              aria-label="Access"
              value={form.access}
              onValueChange={(access) => change("access", access)}
            >
              {["Read", "Write", "Admin"].map((it) => (
                <Radix.SegmentedControl.Item key={it} value={it}>
                  {it}
                </Radix.SegmentedControl.Item>
              ))}
            </Radix.SegmentedControl.Root>
            <Radix.Text as="label">
              <Radix.Checkbox
                mr="2"
                checked={form.agreed}
                onCheckedChange={(on) => change("agreed", on)}
              />
              I accept the{" "}
              <Radix.Link href="#terms" onClick={() => change("openedTerms", true)}>
                terms for outside staff
              </Radix.Link>
            </Radix.Text>
            <Radix.Flex gap="3" justify="end">
              <Radix.Dialog.Close>
                <Radix.Button variant="soft">Cancel</Radix.Button>
              </Radix.Dialog.Close>
              <Radix.Dialog.Close>
                <Radix.Button disabled={!form.agreed} onClick={save}>
                  Send invitation
                </Radix.Button>
              </Radix.Dialog.Close>
            </Radix.Flex>
          </Radix.Flex>
        </Radix.Dialog.Content>
      </Radix.Dialog.Root>
      {form.saved && <Radix.Text role="status">Invitation sent</Radix.Text>}
    </Frame>
  );
}

show("People portal", <Invite />);
