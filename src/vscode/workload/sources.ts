/** Reads the queries and the calls that the project file names. Only files inside its folder are read. */
import path from "node:path";
import * as vscode from "vscode";
import { readCalls, weighted } from "../../files/calls";
import { GENERATED, OTHER_FILES, OTHER_FOLDERS, PROJECT_FILE } from "../../files/project";
import { languageOf } from "../../programs/languages";
import { inMigrationOrder, SQL_FILE } from "../../sql/migrations";
import { MAX_FILES } from "../files/listing";
import { contains, statOf } from "../files/paths";
import { readText } from "../files/reader";
import type { Project } from "../project";
import type { Source } from "../worker/protocol";

/** Rejects with a message for the user. */
export async function workloadSources(
  project: Project,
  root: vscode.Uri,
): Promise<{ source: Source; uri: vscode.Uri }[]> {
  const { queries, calls } = await project.file.contents();
  const inside = (entry: string): vscode.Uri => {
    const uri = vscode.Uri.joinPath(root, entry);
    if (!contains(root, uri)) throw new Error(`${PROJECT_FILE}: ${entry} is outside its folder`);
    return uri;
  };
  const read = async (uri: vscode.Uri): Promise<Source> => ({
    name: vscode.workspace.asRelativePath(uri),
    text: await readText(uri),
    isApplication: true,
  });
  const found: { source: Source; uri: vscode.Uri }[] = [];
  for (const entry of queries)
    for (const name of await filesOf(root, entry, inside(entry))) {
      const [uri, language] = [inside(name), languageOf(name)];
      const source = await read(uri);
      if (!GENERATED.test(source.text)) found.push({ uri, source: await project.withQueries(source, language) });
    }
  for (const [name, weight] of calls.map(weighted)) {
    const source = { ...(await read(inside(name))), weight };
    const embedded = readCalls(source.text);
    found.push({ uri: inside(name), source: embedded ? { ...source, embedded, isLog: true } : source });
  }
  return [...new Map(found.map((each) => [each.source.name, each])).values()];
}

async function filesOf(root: vscode.Uri, entry: string, uri: vscode.Uri): Promise<string[]> {
  const status = await statOf(uri);
  if (status && (status.type & vscode.FileType.File) !== 0) return [entry];
  const pattern = status ? new vscode.RelativePattern(uri, "**") : new vscode.RelativePattern(root, entry);
  const uris = await vscode.workspace.findFiles(pattern, status ? OTHER_FOLDERS : null, MAX_FILES);
  const names = uris.map((each) => path.posix.relative(root.path, each.path));
  return inMigrationOrder(names.filter((name) => (SQL_FILE.test(name) || languageOf(name)) && !OTHER_FILES.test(name)));
}
