// The editor's worker thread, with one schema file.
import path from "node:path";
import { Analyzer } from "../../src/vscode/analyzer";

export function startEditor(file) {
  const schema = [{ name: "schema.sql", uri: file }];
  const context = { settings: [], parameters: [], schema, nowMs: 0, folders: [path.dirname(file)], trusted: true };
  const read = async ({ stamp }) =>
    stamp ? { kind: "unchanged" } : { kind: "large", uri: file, stamp: "1", path: file };
  const analyzer = new Analyzer(path.resolve("dist/worker.js"), read, console.error);
  const lenses = async (queries) => {
    const found = await analyzer.run("lenses", { name: "queries.sql", text: queries.join("\n") }, context);
    if (found.filter(({ kind }) => kind === "prediction").length !== queries.length)
      throw new Error("a query has no lens");
  };
  return { lenses, stop: () => analyzer.dispose() };
}
