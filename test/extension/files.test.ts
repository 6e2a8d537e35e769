import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { fileReader } from "../../src/extension/files";

const home = mkdtempSync(path.join(tmpdir(), "scanlens-"));
const folder = path.join(home, "workspace");
const outside = path.join(home, "outside.json");
mkdirSync(folder);
writeFileSync(path.join(folder, "disk.json"), "inside");
writeFileSync(outside, "outside");
symlinkSync(home, path.join(folder, "link"), "junction");
afterAll(() => rmSync(home, { recursive: true }));

const read = (name, trusted) => fileReader({ folders: [path.join(home, "gone"), folder], trusted })(name);

test("a relative path is looked up in each folder", () => {
  expect(read("disk.json", false)).toBe("inside");
});

test("only a trusted workspace reads outside its folders", () => {
  for (const name of ["../outside.json", outside, "link/outside.json"]) {
    expect(read(name, true)).toBe("outside");
    expect(() => read(name, false)).toThrow(`cannot read "${name}"`);
  }
});

test("what is not a file is refused", () => {
  expect(() => read(".", true)).toThrow("cannot read");
});
