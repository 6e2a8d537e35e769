/** The server that the user has named. It is saved only once it has worked, and its secrets only in SecretStorage. */
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import type { Failure, Progress, Secrets, SessionOptions, Task } from "../../connection";
import { partSecrets, type Parted } from "../../connection/libpq/dialects";
import { SettingError } from "../../settings/error";
import { plain, warn } from "../notify";
import { TIMEOUT_KEY } from "../settings/contribution";
import { ConnectionStore } from "./connection-store";

/** The module that talks to servers and devices. It is passed around because it is loaded only on first use. */
export type Live = typeof import("../../connection");

export interface Server extends Parted {
  /** It was typed, and is not yet in the settings. */
  isNew: boolean;
}

const ASKED_SECRETS: Partial<Record<Failure, { name: keyof Secrets; label: string }>> = {
  "password-needed": { name: "password", label: "Password" },
  "wrong-password": { name: "password", label: "Password" },
  "sslpassword-needed": { name: "sslpassword", label: "Key's passphrase" },
};

export class Connector {
  private readonly store: ConnectionStore;

  constructor(secrets: vscode.SecretStorage) {
    this.store = new ConnectionStore(secrets);
  }

  /** Takes any password out of the settings, now and whenever one appears there. */
  watchSettings(): vscode.Disposable {
    return this.store.watch();
  }

  /** Asks for the server, unless it is known and `again` is false. Undefined if the user declines. */
  async choose(live: Live, again: boolean): Promise<Server | undefined> {
    if (!vscode.workspace.isTrusted)
      throw new live.LiveError("bad-target", "connecting to a server needs a trusted workspace");
    const known = await this.store.connection();
    if (known !== "" && !again) return { ...partSecrets(known), isNew: false };
    const typed = await vscode.window.showInputBox({
      title: "Scanlens: connect to PostgreSQL",
      value: known || (await this.store.setAside()),
      placeHolder: "postgresql://user@host:5432/database",
      prompt: "A URL, key=value pairs, service=name or a psql command. Empty uses the PG* variables.",
      ignoreFocusOut: true,
      validateInput: (text) => {
        try {
          return void partSecrets(text);
        } catch (error) {
          return plain((error as Error).message);
        }
      },
    });
    return typed === undefined ? undefined : { ...partSecrets(typed), isNew: typed !== known };
  }

  /** Asks for a secret when one is wanted. What is saved changes only once the server has accepted the login. */
  async run<T>(live: Live, server: Server, title: string, work: (options: SessionOptions) => Promise<T>): Promise<T> {
    const { target } = server;
    const timeoutMs = 1000 * vscode.workspace.getConfiguration().get(TIMEOUT_KEY, 30);
    const stored = await this.store.secretsOf(target);
    const secrets = { ...stored, ...server.secrets };
    for (;;) {
      let saving: Promise<void> | undefined;
      const onConnected = (): void => void (saving ??= this.store.save({ target, secrets }, server.isNew));
      try {
        return await withProgress(title, (task) => work({ target, ...secrets, timeoutMs, onConnected, ...task }));
      } catch (error) {
        const secret = error instanceof live.LiveError && ASKED_SECRETS[error.kind];
        if (!secret) throw error;
        const { name, label } = secret;
        if (secrets[name] === stored[name]) await this.store.forget(target, name);
        const asked = { title: `${label} for ${live.describeTarget({ target })}`, prompt: plain(error.message) };
        secrets[name] = await vscode.window.showInputBox({ ...asked, password: true, ignoreFocusOut: true });
        if (secrets[name] === undefined) throw error;
      } finally {
        await saving;
      }
    }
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
  const live = await import("../../connection");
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
