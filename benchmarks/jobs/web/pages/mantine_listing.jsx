import * as Mantine from "@mantine/core";
import "@mantine/core/styles.css";
import { show, useForm } from "../app.jsx";
import { COUNTRIES } from "../data.js";

const AMENITIES = ["Balcony", "Dishwasher", "Garden", "Lift", "Parking", "Sauna", "Washer"];

function Listing() {
  const [form, change, save] = useForm({
    headline: "Flat to let",
    country: null,
    amenities: [],
    rent: 900,
    term: "Monthly",
    deposit: 1,
    pets: false,
    rules: "",
  });
  const field = (key) => ({ value: form[key], onChange: (value) => change(key, value) });
  const input = (key) => ({ ...field(key), onChange: (event) => change(key, event.target.value) });
  return (
    <Mantine.Stack maw={600} mx="auto" my="lg">
      <Mantine.TextInput label="Headline" {...input("headline")} />
      <Mantine.Select label="Country" searchable data={COUNTRIES} {...field("country")} />
      <Mantine.MultiSelect label="Amenities" data={AMENITIES} {...field("amenities")} />
      <Mantine.Accordion variant="contained">
        <Mantine.Accordion.Item value="terms">
          <Mantine.Accordion.Control>Rental terms</Mantine.Accordion.Control>
          <Mantine.Accordion.Panel>
            <Mantine.Stack>
              <Mantine.NumberInput label="Rent" thousandSeparator="," {...field("rent")} />
              <Mantine.SegmentedControl data={["Weekly", "Monthly", "Yearly"]} {...field("term")} />
              <Mantine.Text size="sm">Months of deposit</Mantine.Text>
              <Mantine.Slider thumbLabel="Months of deposit" max={6} {...field("deposit")} />
              <Mantine.Switch
                label="Pets allowed"
                checked={form.pets}
                onChange={(event) => change("pets", event.target.checked)}
              />
              <Mantine.Textarea label="House rules" {...input("rules")} />
            </Mantine.Stack>
          </Mantine.Accordion.Panel>
        </Mantine.Accordion.Item>
      </Mantine.Accordion>
      <Mantine.Button onClick={save}>Publish</Mantine.Button>
    </Mantine.Stack>
  );
}

show(
  "Rental listing",
  <Mantine.MantineProvider>
    <Listing />
  </Mantine.MantineProvider>,
);
