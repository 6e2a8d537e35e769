// npm run bench [PART...]. The parts are bundled as the product is, and each runs in a process of its own.
import { execFileSync } from "node:child_process";
import { argv, execPath } from "node:process";
import { build } from "esbuild";

const PARTS = ["reads", "application", "server", "truth", "size", "stalls", "editor"];

for (const part of argv.length > 2 ? argv.slice(2) : PARTS) {
  const outfile = `dist/bench-${part}.mjs`;
  await build({
    entryPoints: [`test/bench/${part}.ts`],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
    define: { "import.meta.dirname": JSON.stringify(import.meta.dirname) },
  });
  execFileSync(execPath, ["--expose-gc", outfile], { stdio: "inherit" });
}
