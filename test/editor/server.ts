/** code-server on loopback, with the packaged extension installed and everything that it writes in one folder. */
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { codeServer } from "./programs";

/** Nothing opens, updates or phones home. */
const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.enableExperiments": false,
  "workbench.editor.enablePreview": false,
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "typescript.disableAutomaticTypeAcquisition": true,
  "typescript.tsserver.useSyntaxServer": "always",
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
};

const FLAGS = [
  ["--bind-addr", "127.0.0.1:0"],
  ["--auth", "none"],
  "--disable-telemetry",
  "--disable-update-check",
  "--disable-getting-started-override",
  "--disable-proxy",
].flat();

/** `extension` holds the files of a second extension, by name. */
export async function startServer(home, settings, flags = [], extension) {
  const data = path.join(home, "data");
  mkdirSync(path.join(data, "User"), { recursive: true });
  writeFileSync(path.join(data, "User", "settings.json"), JSON.stringify({ ...QUIET, ...settings }));
  const folders = ["--user-data-dir", data, "--extensions-dir", path.join(home, "extensions")];
  const env = {
    ...process.env,
    // Its own Node comes first.
    PATH: [path.dirname(codeServer), process.env.PATH].join(path.delimiter),
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: home,
    EXTENSIONS_GALLERY: "{}",
  };
  execSync("npm run package", { stdio: "pipe" });
  const packages = [path.resolve("scanlens.vsix"), ...(extension ? [await packaged(home, extension)] : [])];
  const installs = packages.flatMap((file) => ["--install-extension", file]);
  execFileSync(codeServer, [...folders, ...installs], { env, stdio: "pipe" });

  const child = spawn(codeServer, [...folders, ...FLAGS, ...flags], { env, detached: true });
  const host = await listening(child);
  async function stop() {
    // The whole group, which includes the extension host.
    process.kill(-child.pid, "SIGKILL");
    await once(child, "exit");
  }
  return { host, stop };
}

async function packaged(home, files) {
  const cwd = path.join(home, "extra");
  mkdirSync(cwd);
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(cwd, name), text);
  const packagePath = path.join(home, "extra.vsix");
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

function listening(child) {
  let output = "";
  return new Promise((resolve, reject) => {
    child.stderr.on("data", (chunk) => (output += chunk));
    child.stdout.on("data", (chunk) => {
      const host = /listening on http:\/\/([\d.:]+)\//.exec((output += chunk))?.[1];
      if (host) resolve(host);
    });
    child.on("error", reject).on("exit", () => reject(new Error(`code-server stopped:\n${output}`)));
  });
}
