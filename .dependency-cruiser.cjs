/** Each layer may import those before it. */
const LAYERS = ["sql", "expression", "settings", "catalog", "planner", "simulator", "report", "analysis"];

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
      { path: "^src/", pathNot: folders(["files", "sql"]) },
    ),
    forbid("pure-layers-import-no-node", { path: folders(LAYERS) }, { dependencyTypes: ["core"] }),
    forbid("postgres-imports-no-front-end", { path: folders(["postgres"]) }, { path: folders(["cli", "extension"]) }),
    forbid(
      "postgres-runs-no-analysis",
      { path: folders(["postgres"]) },
      { path: folders(["simulator", "analysis"]), dependencyTypesNot: ["type-only"] },
    ),
    forbid("only-postgres-connects", { pathNot: folders(["postgres"]) }, { path: "node_modules/(@types/)?pg(pass)?/" }),
    forbid(
      "front-ends-stay-apart",
      { path: "^src/(cli|extension)/" },
      { path: "^src/(cli|extension)/", pathNot: "^src/$1/" },
    ),
    forbid("only-the-extension-imports-vscode", { pathNot: "^src/vscode/" }, { path: "^vscode$|@types/vscode" }),
    forbid("the-worker-imports-no-vscode", { path: "^src/vscode/worker/" }, { path: "^vscode$|@types/vscode" }),
    forbid(
      "only-the-worker-simulates",
      { path: "^src/vscode/", pathNot: "^src/vscode/worker/" },
      { path: folders(["simulator", "analysis"]), dependencyTypesNot: ["type-only"] },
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
