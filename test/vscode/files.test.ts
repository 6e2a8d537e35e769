import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { isInside } from "../../src/vscode/files/inside";

const home = mkdtempSync(path.join(tmpdir(), "scanlens-"));
const folder = path.join(home, "workspace");
mkdirSync(folder);
writeFileSync(path.join(folder, "disk.json"), "inside");
writeFileSync(path.join(home, "outside.json"), "outside");
symlinkSync(home, path.join(folder, "link"), "junction");
afterAll(() => rmSync(home, { recursive: true }));

test.each([
  ["disk.json", true],
  ["missing.json", true],
  ["../outside.json", false],
  ["../workspace2/missing.json", false],
  ["link/outside.json", false],
])("%s is inside the workspace: %s", (name, inside) => {
  expect(isInside(folder, path.resolve(folder, name))).toBe(inside);
});
