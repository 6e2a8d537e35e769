/** What is shipped: the .vsix, and the tarball that holds the command. */
import { execSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { PackageManager, listFiles } from "@vscode/vsce";
import { beforeAll, expect, onTestFinished, test } from "vitest";

const run = (command, cwd = ".") => execSync(command, { cwd, encoding: "utf8", stdio: "pipe" });

beforeAll(() => void run("npm run build"));

test("the .vsix holds what the extension needs and no more", async () => {
  const files = await listFiles({ packageManager: PackageManager.None });
  expect(files.filter((file) => file !== "README.md").sort()).toEqual([
    "CHANGELOG.md",
    "LICENSE",
    "dist/NOTICES.txt",
    "dist/extension.js",
    ...["interval", "pg", "tree-sitter"].map((library) => `dist/lib-${library}.js`),
    "dist/libpg-query.wasm",
    "dist/panel.css",
    "dist/panel.js",
    "dist/report.css",
    "dist/report.js",
    ...["-c-sharp", "-go", "-java", "-python", "-ruby", "-rust", "-tsx", "-typescript", ""].map(
      (grammar) => `dist/tree-sitter${grammar}.wasm`,
    ),
    "dist/worker.js",
    "dist/workload.js",
    "media/activity.svg",
    ...readdirSync("media/examples").map((name) => `media/examples/${name}`),
    "media/icon.png",
    "media/icon.svg",
    ...readdirSync("media/walkthrough").map((name) => `media/walkthrough/${name}`),
    "package.json",
  ]);
});

test("the command works when installed elsewhere from a tarball, with no network", () => {
  const folder = mkdtempSync(path.join(tmpdir(), "scanlens-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  run(`npm pack --pack-destination "${folder}"`);
  const [tarball] = readdirSync(folder);
  writeFileSync(path.join(folder, "package.json"), "{}");
  run(`npm install --offline --no-audit ./${tarball}`, folder);
  const output = run(
    "npm exec --offline -- scanlens simulate node_modules/scanlens/media/examples/direction.sql",
    folder,
  );
  expect(output).toContain("Index Scan Backward using idx on t");
});

test("the lock file names no registry, so that it serves any mirror", () => {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  expect(Object.values(packages).flatMap(({ resolved }) => resolved ?? [])).toEqual([]);
});
