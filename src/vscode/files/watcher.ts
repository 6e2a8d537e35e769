/** Hears of changes to files, in the workspace and in the places outside it that it is told of. */
import * as vscode from "vscode";
import { contains, parentOf } from "./paths";

export class Watcher {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly moved = new vscode.EventEmitter<vscode.Uri>();
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly trees: vscode.Uri[] = [];
  private readonly workspace = this.start("**");

  readonly onDidChange = this.changed.event;
  /** A folder that comes or goes is one event, with none for the files in it. */
  readonly onDidCreateOrDelete = this.moved.event;

  /** The file need not exist. */
  addFile(uri: vscode.Uri): void {
    if (!this.covers(uri)) this.add(parentOf(uri), "*");
  }

  addTree(folder: vscode.Uri): void {
    if (this.covers(folder)) return;
    this.add(folder, "**");
    this.trees.push(folder);
  }

  dispose(): void {
    vscode.Disposable.from(this.workspace, ...this.watchers.values(), this.changed, this.moved).dispose();
  }

  private covers(uri: vscode.Uri): boolean {
    return vscode.workspace.getWorkspaceFolder(uri) !== undefined || this.trees.some((tree) => contains(tree, uri));
  }

  private add(folder: vscode.Uri, glob: string): void {
    const key = `${folder.toString()}/${glob}`;
    if (!this.watchers.has(key)) this.watchers.set(key, this.start(new vscode.RelativePattern(folder, glob)));
  }

  private start(pattern: vscode.GlobPattern): vscode.Disposable {
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    watcher.onDidChange((uri) => this.changed.fire(uri));
    watcher.onDidCreate((uri) => this.moved.fire(uri));
    watcher.onDidDelete((uri) => this.moved.fire(uri));
    return watcher;
  }
}
