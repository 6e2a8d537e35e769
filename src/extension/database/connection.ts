/** The server that the user has named, and its password, which goes only into SecretStorage. */
import path from "node:path";
import * as vscode from "vscode";
import type { Progress, SessionOptions, Task } from "../../postgres";
import { SettingError } from "../../settings/error";
import { plain, warn } from "../notify";
import { updateSetting } from "../settings/configuration";
import { CONNECTION_KEY, TIMEOUT_KEY } from "../settings/contribution";
import { homedir } from "node:os";

export type Live = typeof import("../../postgres");

export class Connector {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  /** Asks for the server, unless it is known and `again` is false. Undefined if the user declines. */
  async choose(live: Live, again: boolean): Promise<string | undefined> {
    if (!vscode.workspace.isTrusted)
      throw new live.LiveError("cancelled", "connecting to a server needs a trusted workspace");
    const configuration = vscode.workspace.getConfiguration();
    const known = configuration.get<string>(CONNECTION_KEY, "");
    const typed =
      known !== "" && !again
        ? known
        : await vscode.window.showInputBox({
            title: "Scanlens: connect to PostgreSQL",
            value: known,
            placeHolder: "postgresql://user@host:5432/database",
            prompt: "A URL, key=value pairs or service=name, as for psql. Empty uses the PG* variables.",
            ignoreFocusOut: true,
          });
    if (typed === undefined) return undefined;
    const { target, password } = live.withoutPassword(typed);
    if (password !== undefined) await this.secrets.store(this.keyOf(live, target), password);
    const { Global, Workspace } = vscode.ConfigurationTarget;
    const level = typed === known ? undefined : vscode.workspace.workspaceFolders ? Workspace : Global;
    if (level !== undefined) await configuration.update(CONNECTION_KEY, target, level);
    else if (target !== known) await updateSetting(CONNECTION_KEY, target);
    return target;
  }

  /** Asks for a password when the server wants one, and keeps it once it has worked. */
  async run<T>(live: Live, target: string, title: string, work: (options: SessionOptions) => Promise<T>): Promise<T> {
    const key = this.keyOf(live, target);
    const timeoutMs = 1000 * vscode.workspace.getConfiguration().get(TIMEOUT_KEY, 30);
    for (let password = await this.secrets.get(key); ;) {
      try {
        const result = await withProgress(title, (task) => work({ target, password, timeoutMs, ...task }));
        if (password !== undefined) await this.secrets.store(key, password);
        return result;
      } catch (error) {
        if (!(error instanceof live.LiveError) || !error.kind.includes("password")) throw error;
        await this.secrets.delete(key);
        const asked = { title: `Password for ${live.describeTarget({ target })}`, prompt: plain(error.message) };
        password = await vscode.window.showInputBox({ ...asked, password: true, ignoreFocusOut: true });
        if (password === undefined) throw error;
      }
    }
  }

  private keyOf(live: Live, target: string): string {
    return `password for ${live.describeTarget({ target })}`;
  }
}

export function withProgress<T>(title: string, work: (task: Task) => Promise<T>): Thenable<T> {
  const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    let shown = 0;
    const onProgress = ({ text, share }: Progress): void => {
      progress.report({ message: plain(text), increment: 100 * (share - shown) });
      shown = share;
    };
    return work({ signal: controller.signal, onProgress });
  });
}

/** `pg` is loaded only now, so that activation does not pay for it. A failure becomes a message. */
export async function withLive<T>(action: string, work: (live: Live) => Promise<T>): Promise<T | undefined> {
  const live = await import("../../postgres");
  try {
    return await work(live);
  } catch (error) {
    if (!(error instanceof live.LiveError || error instanceof SettingError)) throw error;
    if (error.message !== "cancelled") warn(`Scanlens cannot ${action}: ${error.message}`);
    return undefined;
  }
}

/** A file in the first workspace folder, or else in the home folder. Undefined if the user declines. */
export async function askForPath(title: string, name: string, prompt: string): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({ title, value: name, prompt, ignoreFocusOut: true });
  return typed ? path.resolve(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir(), typed) : undefined;
}
