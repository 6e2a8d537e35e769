/** Keeps a connection's fields in the settings, which people commit and sync, and its secrets in SecretStorage. */
import * as vscode from "vscode";
import { partSecrets, type Parted } from "../../connection/libpq/dialects";
import { LiveError } from "../../connection/error";
import { mayHoldSecret } from "../../connection/libpq/options";
import { describeTarget, type Secrets } from "../../connection/libpq/target";
import { inform, warn } from "../notify";
import { CONNECTION_KEY } from "../settings/contribution";

const SECRET_NAMES = ["password", "sslpassword"] as const;
const { Global, Workspace, WorkspaceFolder } = vscode.ConfigurationTarget;

/** One of the settings files that may hold a connection. */
interface Level {
  configuration: vscode.WorkspaceConfiguration;
  level: vscode.ConfigurationTarget;
  text: unknown;
}

export class ConnectionStore {
  private cleaning = Promise.resolve();

  constructor(private readonly storage: vscode.SecretStorage) {}

  watch(): vscode.Disposable {
    const clean = (): void => void this.clean();
    clean();
    return vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(CONNECTION_KEY)) clean();
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(clean),
      vscode.workspace.onDidGrantWorkspaceTrust(clean),
    );
  }

  /** The setting, as the active document sees it. */
  async connection(): Promise<string> {
    await this.clean();
    const { text } = levelsOf(activeFolder()).findLast((each) => each.text !== undefined) ?? {};
    return typeof text === "string" ? text : "";
  }

  /** A text that was taken out of the settings whole, for the user to correct. */
  async setAside(): Promise<string | undefined> {
    return (await this.storage.get(setAsideKey(Workspace))) ?? this.storage.get(setAsideKey(Global));
  }

  async secretsOf(target: string): Promise<Secrets> {
    const secrets: Secrets = {};
    for (const name of SECRET_NAMES) secrets[name] = await this.storage.get(keyOf(target, name));
    return secrets;
  }

  async forget(target: string, name: keyof Secrets): Promise<void> {
    await this.storage.delete(keyOf(target, name));
  }

  /** A failure is only reported, since the work on the server can go on. */
  async save(parted: Parted, isNew: boolean): Promise<void> {
    try {
      await this.storeSecrets(parted);
      if (!isNew) return;
      const [user, workspace, folder] = levelsOf(activeFolder());
      const usual = vscode.workspace.workspaceFolders ? workspace : user;
      const { configuration, level } = folder.text === undefined ? usual : folder;
      await configuration.update(CONNECTION_KEY, parted.target, level);
      await this.storage.delete(setAsideKey(level));
    } catch (error) {
      warn(`Scanlens cannot save the connection: ${(error as Error).message}`);
    }
  }

  private async storeSecrets({ target, secrets }: Parted): Promise<void> {
    for (const name of SECRET_NAMES) if (secrets[name]) await this.storage.store(keyOf(target, name), secrets[name]);
  }

  /** One pass at a time, since each write to the settings asks for another. */
  private clean(): Promise<void> {
    return (this.cleaning = this.cleaning.then(async () => {
      const [user, workspace] = levelsOf(undefined);
      // With one folder, its settings are the workspace's.
      const folders = vscode.workspace.workspaceFile ? (vscode.workspace.workspaceFolders ?? []) : [];
      for (const level of [user, workspace, ...folders.map((folder) => levelsOf(folder)[2])])
        await this.moveSecrets(level).catch((error: unknown) =>
          warn(`${CONNECTION_KEY} holds a password that Scanlens cannot move: ${(error as Error).message}`),
        );
    }));
  }

  private async moveSecrets({ configuration, level, text }: Level): Promise<void> {
    if (typeof text !== "string" || (level !== Global && !vscode.workspace.isTrusted)) return;
    const advice = "If the settings were ever shared or committed, change that password.";
    try {
      const parted = partSecrets(text);
      if (Object.keys(parted.secrets).length === 0) return;
      await this.storeSecrets(parted);
      await configuration.update(CONNECTION_KEY, parted.target, level);
      inform(`Scanlens moved a password from ${CONNECTION_KEY} to the secret store. ${advice}`);
    } catch (error) {
      if (!(error instanceof LiveError)) throw error;
      if (!mayHoldSecret(text)) return;
      await this.storage.store(setAsideKey(level), text);
      // Empty rather than absent, or another level's server would take its place unasked.
      await configuration.update(CONNECTION_KEY, "", level);
      warn(
        `Scanlens moved all of ${CONNECTION_KEY} to the secret store, since it seems to hold a password and cannot be read: ${error.message}. Import and Measure will offer it for correction. ${advice}`,
      );
    }
  }
}

function keyOf(target: string, name: keyof Secrets): string {
  return `${name} for ${describeTarget({ target })}`;
}

function setAsideKey(level: vscode.ConfigurationTarget): string {
  const workspace = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  return `unreadable connection of ${level === Global ? "the user" : String(workspace)}`;
}

function activeFolder(): vscode.WorkspaceFolder | undefined {
  const document = (vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0])?.document;
  return document && vscode.workspace.getWorkspaceFolder(document.uri);
}

/** Each overrides those before it. */
function levelsOf(folder: vscode.WorkspaceFolder | undefined): [user: Level, workspace: Level, folder: Level] {
  const configuration = vscode.workspace.getConfiguration(undefined, folder);
  const values = configuration.inspect(CONNECTION_KEY);
  return [
    { configuration, level: Global, text: values?.globalValue },
    { configuration, level: Workspace, text: values?.workspaceValue },
    { configuration, level: WorkspaceFolder, text: values?.workspaceFolderValue },
  ];
}
