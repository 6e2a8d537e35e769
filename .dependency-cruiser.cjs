/** The core, in the order of a query's path. Each folder may import those before it. */
const LAYERS = `common sql types expression settings data schema engine sampling access planner sources executor report
  workspace`.split(/\s+/);
/** The front ends get the planner's and the simulator's work only from the Workspace. */
const BEHIND_THE_WORKSPACE = ["data", "engine", "sampling", "access", "planner", "sources", "executor", "workspace"];

const folders = (names) => `^src/(${names.join("|")})/`;
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid("no-cycles", {}, { circular: true }),
    forbid("resolvable", {}, { couldNotResolve: true, pathNot: "^vscode$" }),
    ...LAYERS.map((layer, index) =>
      forbid(
        `${layer}-imports-only-earlier-layers`,
        { path: folders([layer]) },
        { path: "^(src|webview)/", pathNot: folders(LAYERS.slice(0, index + 1)) },
      ),
    ),
    forbid(
      "files-import-only-sql",
      { path: folders(["files"]) },
      { path: "^src/", pathNot: folders(["files", "sql", "common"]) },
    ),
    forbid(
      "programs-import-only-sql",
      { path: folders(["programs"]) },
      { path: "^src/", pathNot: folders(["programs", "sql"]) },
    ),
    forbid("pure-layers-import-no-node", { path: folders(LAYERS) }, { dependencyTypes: ["core"] }),
    forbid("connection-imports-no-front-end", { path: folders(["connection"]) }, { path: folders(["cli", "vscode"]) }),
    forbid(
      "connection-predicts-nothing",
      { path: folders(["connection"]) },
      { path: folders(["planner", "executor", "workspace"]), dependencyTypesNot: ["type-only"] },
    ),
    forbid("only-connection-connects", { pathNot: folders(["connection"]) }, { path: "node_modules/(@types/)?pg/" }),
    forbid(
      "front-ends-stay-apart",
      { path: "^src/(cli|vscode)/" },
      { path: "^src/(cli|vscode)/", pathNot: "^src/$1/" },
    ),
    forbid(
      "front-ends-go-through-the-workspace",
      { path: "^(src/(cli|vscode)|webview)/" },
      { path: folders(BEHIND_THE_WORKSPACE), pathNot: "^src/workspace/index\\.ts$" },
    ),
    forbid("only-the-extension-imports-vscode", { pathNot: "^src/vscode/" }, { path: "^vscode$|@types/vscode" }),
    forbid("the-worker-imports-no-vscode", { path: "^src/vscode/worker/" }, { path: "^vscode$|@types/vscode" }),
    forbid(
      "only-the-worker-simulates",
      { path: "^src/vscode/", pathNot: "^src/vscode/worker/" },
      { path: folders(["workspace"]), dependencyTypesNot: ["type-only"] },
    ),
    forbid("only-sql-imports-the-parser", { pathNot: "^src/sql/" }, { path: "node_modules/(libpg-query|@pgsql)/" }),
    forbid("one-module-imports-the-toolkit", { pathNot: "^webview/toolkit\\.ts$" }, { path: "webview-ui-toolkit" }),
    forbid(
      "the-webview-computes-nothing",
      { path: "^webview/" },
      { path: "^src/", pathNot: "^src/report/format\\.ts$", dependencyTypesNot: ["type-only"] },
    ),
    forbid("the-webview-imports-no-node", { path: "^webview/" }, { dependencyTypes: ["core"] }),
    forbid("nothing-imports-the-webview", { path: "^src/" }, { path: "^webview/" }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "default"] },
  },
};
