/** The scanlens.json of the first workspace folder that has one. The editor's own settings go on top of it. */
import * as vscode from "vscode";
import { parseProject, PROJECT_FILE, type ProjectFile as Contents } from "../files/project";
import { statOf, workspaceUris } from "./files/paths";
import { readText } from "./files/reader";
import { budgetFrom } from "../settings/budget";

/** `problem` says why the file was not used. */
export type ProjectContents = Contents & { uri?: vscode.Uri; problem?: string };

export class ProjectFile {
  private read?: Promise<ProjectContents> | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(onChange: () => void) {
    const watcher = vscode.workspace.createFileSystemWatcher(`**/${PROJECT_FILE}`);
    const forget = (): void => {
      this.read = undefined;
      onChange();
    };
    this.listeners = vscode.Disposable.from(
      watcher,
      watcher.onDidCreate(forget),
      watcher.onDidChange(forget),
      watcher.onDidDelete(forget),
      vscode.workspace.onDidChangeWorkspaceFolders(forget),
    );
  }

  contents(): Promise<ProjectContents> {
    return (this.read ??= load());
  }

  dispose(): void {
    this.listeners.dispose();
  }
}

async function load(): Promise<ProjectContents> {
  for (const uri of workspaceUris().map((folder) => vscode.Uri.joinPath(folder, PROJECT_FILE))) {
    if (!(await statOf(uri))) continue;
    try {
      const contents = parseProject(await readText(uri));
      budgetFrom(contents.budgets);
      return { ...contents, uri };
    } catch (error) {
      return { ...parseProject("{}"), problem: (error as Error).message };
    }
  }
  return parseProject("{}");
}
