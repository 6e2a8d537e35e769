// Builds dist/. `node esbuild.mjs cli` builds only the bundles that it names.
import { copyFile, mkdir } from "node:fs/promises";
import process from "node:process";
import { build } from "esbuild";

const node = { platform: "node", target: "node20", format: "cjs" };
const browser = { platform: "browser", target: "es2022", format: "iife", minify: true };

const BUNDLES = {
  cli: { ...node, entryPoints: ["src/cli/main.ts"], banner: { js: "#!/usr/bin/env node" } },
  extension: { ...node, entryPoints: ["src/extension/main.ts"], external: ["vscode"] },
  worker: { ...node, entryPoints: ["src/extension/worker/main.ts"] },
  report: { ...browser, entryPoints: ["webview/main.ts"] },
};

function bundle(name) {
  if (!Object.hasOwn(BUNDLES, name)) throw new Error(`no bundle "${name}": use ${Object.keys(BUNDLES).join(", ")}`);
  return build({ ...BUNDLES[name], outfile: `dist/${name}.js`, bundle: true, sourcemap: true, logLevel: "warning" });
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BUNDLES);
await mkdir("dist", { recursive: true });
// The parser looks for its WebAssembly beside the bundle that holds it.
await copyFile("node_modules/libpg-query/wasm/libpg-query.wasm", "dist/libpg-query.wasm");
const results = await Promise.allSettled(names.map(bundle));
if (results.some(({ status }) => status === "rejected")) process.exit(1);
