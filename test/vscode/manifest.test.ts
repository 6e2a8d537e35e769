import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { contributedConfiguration, editorKey } from "../../src/vscode/settings/contribution";
import { DEFAULT_SETTINGS, SETTING_NAMES, withSetting } from "../../src/settings/settings";

test("package.json holds the settings table (`npm run settings` updates it)", async () => {
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  manifest.contributes.configuration = contributedConfiguration();
  await expect(`${JSON.stringify(manifest, null, 2)}\n`).toMatchFileSnapshot("../../package.json");
});

test("no setting declares a real value as its default, since the settings editor would delete that value", () => {
  const schemas = Object.assign({}, ...contributedConfiguration().map(({ properties }) => properties));
  for (const name of SETTING_NAMES) {
    expect(() => withSetting(DEFAULT_SETTINGS, name, String(schemas[editorKey(name)].default)), name).toThrow(
      "invalid",
    );
  }
});

test("our settings are named as in SQL, and PostgreSQL's have a section", () => {
  expect(editorKey("scanlens.device")).toBe("scanlens.device");
  expect(editorKey("work_mem")).toBe("scanlens.postgres.work_mem");
});
