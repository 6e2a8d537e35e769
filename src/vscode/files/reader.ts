/** Reads schemas, included files and device profiles as the editor would open them, and says when one has changed. */
import * as vscode from "vscode";
import { otherFormat } from "../../files/formats";
import { beyondLimit, MAX_FILE_BYTES } from "../../sql/limits";
import type { FileAccess, FileAnswer, FileRequest } from "../worker/protocol";
import { candidatesFor, mayRead, parentOf, RESTRICTED, statOf } from "./paths";
import type { Watcher } from "./watcher";

/** The editor decodes a file whole, and in its window's process. A larger one is a dump, whose data is streamed past. */
const MAX_DECODED_BYTES = 16 * 2 ** 20;

export class FileReader {
  /** Also those that were missing, since they may appear. */
  private readonly sought = new Set<string>();
  /** Those above them, whose coming or going is the only event for the files. */
  private readonly folders = new Set<string>();
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly watcher: Watcher,
    onChange: () => void,
  ) {
    const notify = (bears: boolean): void => {
      if (bears) onChange();
    };
    this.listeners = vscode.Disposable.from(
      watcher.onDidChange((uri) => notify(this.sought.has(uri.toString()))),
      watcher.onDidCreateOrDelete((uri) => notify(this.sought.has(uri.toString()) || this.folders.has(uri.toString()))),
      vscode.workspace.onDidChangeConfiguration((event) => notify(event.affectsConfiguration("files"))),
    );
  }

  /** Never rejects. */
  async read(request: FileRequest, access: FileAccess): Promise<FileAnswer> {
    const folders = access.folders.map((folder) => vscode.Uri.parse(folder));
    const candidates = request.uri ? [vscode.Uri.parse(request.uri)] : candidatesFor(request.name, folders);
    try {
      const allowed = candidates.filter((uri) => mayRead(uri, access) || isUsersDevice(request.name));
      for (const uri of allowed) {
        this.watch(uri);
        const stat = await statOf(uri);
        if (stat) return await contentOf(uri, stat, request.stamp);
      }
      return {
        kind: "unreadable",
        reason: allowed.length === 0 && candidates.length > 0 ? RESTRICTED : "no such file",
      };
    } catch (error) {
      const isDenied = error instanceof vscode.FileSystemError && error.code === "NoPermissions";
      return { kind: "unreadable", reason: isDenied ? "permission denied" : (error as Error).message };
    }
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private watch(file: vscode.Uri): void {
    if (this.sought.has(file.toString())) return;
    this.sought.add(file.toString());
    this.watcher.addFile(file);
    for (let folder = parentOf(file); !this.folders.has(folder.toString()); folder = parentOf(folder))
      this.folders.add(folder.toString());
  }
}

/** No workspace can change the user's own settings, so a profile that they name needs no trust. */
function isUsersDevice(name: string): boolean {
  return vscode.workspace.getConfiguration().inspect("scanlens.device")?.globalValue === name;
}

async function contentOf(uri: vscode.Uri, { type, size, mtime }: vscode.FileStat, known?: string): Promise<FileAnswer> {
  if (type & vscode.FileType.Directory) return { kind: "unreadable", reason: "it is a folder" };
  // "Device" invites a path such as /dev/nvme0n1, which must not be read to its end.
  if (!(type & vscode.FileType.File)) return { kind: "unreadable", reason: "it is not a regular file" };
  const files = vscode.workspace.getConfiguration("files", { uri, languageId: "sql" });
  const stamp = JSON.stringify([uri.toString(), size, mtime, files.get("encoding"), files.get("autoGuessEncoding")]);
  if (stamp === known) return { kind: "unchanged" };
  if (size > MAX_DECODED_BYTES && uri.scheme === "file")
    return { kind: "large", stamp, uri: uri.toString(), path: uri.fsPath };
  if (size > MAX_FILE_BYTES) return { kind: "unreadable", reason: beyondLimit("file", MAX_FILE_BYTES) };
  return { kind: "text", stamp, uri: uri.toString(), text: await readText(uri) };
}

/** Throws an error that says why, without naming the file. */
export async function readText(uri: vscode.Uri): Promise<string> {
  const bytes = await vscode.workspace.fs.readFile(uri);
  const advice = otherFormat(uri.path, bytes);
  if (advice !== undefined) throw new Error(advice);
  try {
    return await vscode.workspace.decode(bytes, { uri });
  } catch (cause) {
    throw new Error("it is not text", { cause });
  }
}
