import { readFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { DEVICE_PRESETS } from "../../src/settings/device";
import { resolveHost } from "../../src/settings/host";
import { DEFAULT_SETTINGS, SETTINGS, SETTING_NAMES, showSetting } from "../../src/settings/settings";

/** The table under the page's "generated" comment must be this one. `vitest run test/settings --update` writes it. */
async function expectTable(page: string, header: string[], rows: (string | number)[][]) {
  const path = `docs/${page}`;
  const table = [header, header.map(() => "-"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");
  const before = readFileSync(path, "utf8");
  const generated = /(?<=<!-- generated .* -->\n\n)(\|.*\n)+/;
  expect(before).toMatch(generated);
  const text = await format(
    before.replace(generated, () => table),
    { ...(await resolveConfig(path)), filepath: path },
  );
  await expect(text).toMatchFileSnapshot(`../../${path}`);
}

test("settings.md lists every setting", async () => {
  const rows = SETTING_NAMES.map((name) => {
    const { values, effect, description } = SETTINGS[name];
    const range = values.range.replace(/ \(units are .*\)/, "") + (values.unit ? ` (unit: ${values.unit})` : "");
    return [`\`${name}\``, `\`${showSetting(DEFAULT_SETTINGS, name) || "''"}\``, range, effect, description];
  });
  await expectTable("settings.md", ["Setting", "Default", "Values", "Changed by", "Meaning"], rows);
});

test("devices.md lists every preset", async () => {
  const shown = (figure: number) => (figure === Infinity ? "none" : Math.round(figure).toLocaleString("en-US"));
  const rows = Object.entries(DEVICE_PRESETS).map(([name, device]) => [
    `\`${name}\``,
    ...[device.readLatencyUs, device.maxIops, device.maxMbPerSecond].map(shown),
    device.estimate ? "yes" : "no",
    device.source,
  ]);
  await expectTable("devices.md", ["Preset", "Latency, µs", "IOPS cap", "MB/s", "Estimate", "Basis"], rows);
});

test("io-model.md lists every host cost", async () => {
  const source = readFileSync("src/settings/host.ts", "utf8");
  const rows = Object.entries(resolveHost(DEFAULT_SETTINGS))
    .filter(([name]) => name.endsWith("Us"))
    .map(([name, costUs]) => {
      const meaning = new RegExp(String.raw`/\*\* (.*) \*/\n *${name}:`).exec(source)?.[1];
      expect(meaning, `the comment on ${name}`).toBeDefined();
      return [`\`${name}\``, costUs, meaning!];
    });
  await expectTable("io-model.md", ["Cost", "µs", "Paid for"], rows);
});
