import * as Radix from "@radix-ui/themes";
import { show, useForm } from "../app.jsx";
import { Choice, Frame } from "../radix.jsx";

function Preferences() {
  const [form, change, save] = useForm({
    quality: "Automatic",
    volume: 50,
    autoplay: true,
    subtitles: false,
    downloads: "Wi-Fi only",
  });
  return (
    <Frame heading="Playback">
      <Choice
        label="Video quality"
        options={["Automatic", "Low", "Medium", "High", "Very high"]}
        value={form.quality}
        onChange={(quality) => change("quality", quality)}
      />
      <Radix.Flex direction="column" gap="2">
        <Radix.Text>Volume</Radix.Text>
        <Radix.Slider
          aria-label="Volume"
          value={[form.volume]}
          onValueChange={([volume]) => change("volume", volume)}
        />
      </Radix.Flex>
      <Radix.Text as="label">
        <Radix.Flex gap="2">
          <Radix.Switch checked={form.autoplay} onCheckedChange={(on) => change("autoplay", on)} />
          Autoplay next episode
        </Radix.Flex>
      </Radix.Text>
      <Radix.Text as="label">
        <Radix.Flex gap="2">
          <Radix.Checkbox
            checked={form.subtitles}
            onCheckedChange={(on) => change("subtitles", on)}
          />
          Show subtitles
        </Radix.Flex>
      </Radix.Text>
      <Radix.Text id="downloads">Downloads</Radix.Text>
      <Radix.RadioGroup.Root
        aria-labelledby="downloads"
        value={form.downloads}
        onValueChange={(downloads) => change("downloads", downloads)}
      >
        {["Wi-Fi only", "Any network", "Ask every time"].map((it) => (
          <Radix.RadioGroup.Item key={it} value={it}>
            {it}
          </Radix.RadioGroup.Item>
        ))}
      </Radix.RadioGroup.Root>
      <Radix.Button onClick={save}>Apply</Radix.Button>
      {form.saved && <Radix.Text role="status">Preferences updated</Radix.Text>}
    </Frame>
  );
}

show("Media player", <Preferences />);
