/** `npm run screenshots` takes the manual's pictures. */
import { readFileSync } from "node:fs";
import { onTestFinished, test } from "vitest";
import { MIGRATION } from "./migration";
import { hasEditor } from "./programs";
import { Workbench } from "./workbench";

const settings = {
  "workbench.colorTheme": "Dark Modern",
  "workbench.activityBar.location": "hidden",
  "workbench.layoutControl.enabled": false,
  "window.commandCenter": false,
  "window.title": "${activeEditorShort}",
  "breadcrumbs.enabled": false,
  "editor.lineHeight": 28,
  "editor.scrollbar.vertical": "hidden",
  "editor.scrollbar.horizontal": "hidden",
  "editor.overviewRulerBorder": false,
  "editor.hideCursorInOverviewRuler": true,
  "editor.scrollBeyondLastLine": false,
  "editor.codeLensFontSize": 13,
  "editor.occurrencesHighlight": "off",
};

test.skipIf(!hasEditor())("lenses, and the report beside them", async () => {
  const editor = new Workbench();
  onTestFinished(() => editor.stop());
  const files = { "direction.sql": readFileSync("media/examples/direction.sql", "utf8") };
  await editor.start({ files, settings, trusted: true, viewport: { width: 1960, height: 1160 } });
  await editor.command("View: Toggle Primary Side Bar Visibility");
  await editor.open("direction.sql");
  await editor.lenses.getByText("Backward").click();
  await editor.report.locator("canvas").first().waitFor();
  await editor.goTo(22);
  // The charts take a moment to settle.
  await editor.page.waitForTimeout(1000);
  await editor.page.screenshot({ path: "media/screenshots/report.png" });
});

test.skipIf(!hasEditor())("a migration", async () => {
  const editor = new Workbench();
  onTestFinished(() => editor.stop());
  const viewport = { width: 1800, height: 1000 };
  await editor.start({ ...MIGRATION, settings: { ...settings, ...MIGRATION.settings }, trusted: true, viewport });
  await editor.command("View: Toggle Primary Side Bar Visibility");
  await editor.open("0042_totals.sql");
  await editor.lenses.getByText("rewrites").click();
  await editor.report.getByRole("table", { name: "Locks" }).waitFor();
  await editor.page.waitForTimeout(1000);
  await editor.page.screenshot({ path: "media/screenshots/migration.png" });
});
