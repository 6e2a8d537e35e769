// Builds dist/. `node esbuild.mjs cli` builds only the bundles that it names.
import { copyFile, mkdir, readFile, readdir, writeFile } from "node:fs/promises";
import process from "node:process";
import { build } from "esbuild";

const node = { platform: "node", target: "node20", format: "cjs" };
const browser = { platform: "browser", target: "es2022", format: "iife", minify: true };

/**
 * Node scans all of a file that it loads, even code that never runs. These libraries are most of the extension and
 * activation needs none, so each is a file of its own, which is loaded with the first module that imports it.
 */
const LIBRARIES = { pg: "lib-pg", "pgsql-ast-parser": "lib-interval", "@vscode/tree-sitter-wasm": "lib-tree-sitter" };
const separateLibraries = {
  name: "separate-libraries",
  setup: (bundler) =>
    bundler.onResolve({ filter: new RegExp(`^(${Object.keys(LIBRARIES).join("|")})$`) }, ({ path }) => ({
      path: `./${LIBRARIES[path]}.js`,
      external: true,
    })),
};
const editor = {
  ...node,
  minifyWhitespace: true,
  supported: { "dynamic-import": false },
  plugins: [separateLibraries],
};

const BUNDLES = {
  cli: {
    ...node,
    entryPoints: { cli: "src/cli/main.ts" },
    banner: { js: "#!/usr/bin/env node" },
    // Its other build needs import.meta, which a CommonJS bundle lacks.
    alias: { tinyglobby: "./node_modules/tinyglobby/dist/index.cjs" },
  },
  extension: { ...editor, entryPoints: { extension: "src/vscode/main.ts" }, external: ["vscode"] },
  worker: { ...editor, entryPoints: { worker: "src/vscode/worker/main.ts" } },
  libraries: {
    ...node,
    minifyWhitespace: true,
    entryPoints: Object.entries(LIBRARIES).map(([name, out]) => ({ in: name, out })),
  },
  report: { ...browser, entryPoints: { report: "webview/report/main.tsx" } },
  panel: { ...browser, entryPoints: { panel: "webview/panel/main.tsx" } },
  workload: { ...browser, entryPoints: { workload: "webview/workload/main.tsx" } },
  styles: { entryPoints: ["media/styles/report.css", "media/styles/panel.css"] },
};

function bundle(name) {
  if (!Object.hasOwn(BUNDLES, name)) throw new Error(`no bundle "${name}": use ${Object.keys(BUNDLES).join(", ")}`);
  const options = { outdir: "dist", bundle: true, sourcemap: true, metafile: true, logLevel: "warning" };
  return build({ ...BUNDLES[name], ...options });
}

/** The packages in the bundles ask that their licences travel with them. */
async function writeNotices(results) {
  const inputs = results.flatMap(({ value }) => Object.keys(value.metafile.inputs));
  const folders = new Set(inputs.flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = await Promise.all([...folders].sort().map(notice));
  await writeFile("dist/NOTICES.txt", notices.join(`\n${"-".repeat(80)}\n\n`));
}

async function notice(folder) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
  return `${name} ${version} (${license})\n\n${file ? await readFile(`${folder}/${file}`, "utf8") : ""}`;
}

const named = process.argv.slice(2);
await mkdir("dist", { recursive: true });
// The parser looks for its WebAssembly beside the bundle that holds it.
await copyFile("node_modules/libpg-query/wasm/libpg-query.wasm", "dist/libpg-query.wasm");
for (const grammar of ["", "-c-sharp", "-go", "-java", "-python", "-ruby", "-rust", "-tsx", "-typescript"]) {
  const name = `tree-sitter${grammar}.wasm`;
  await copyFile(`node_modules/@vscode/tree-sitter-wasm/wasm/${name}`, `dist/${name}`);
}
const results = await Promise.allSettled((named.length > 0 ? named : Object.keys(BUNDLES)).map(bundle));
if (results.some(({ status }) => status === "rejected")) process.exit(1);
if (named.length === 0) await writeNotices(results);
