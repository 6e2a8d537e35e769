/** Reading and writing the editor's settings. */
import * as vscode from "vscode";
import { SETTING_NAMES } from "../../settings/settings";
import { LENS_KEY, editorKey } from "./contribution";

/** A default is left out, so that it stays the server's to choose. */
export function userSettings(): [name: string, value: string][] {
  const configuration = vscode.workspace.getConfiguration();
  return SETTING_NAMES.flatMap((name): [string, string][] => {
    const levels = configuration.inspect<string | number | boolean>(editorKey(name));
    const value = levels?.workspaceValue ?? levels?.globalValue;
    return value === undefined ? [] : [[name, String(value)]];
  });
}

export function isLensOn(): boolean {
  return vscode.workspace.getConfiguration().get(LENS_KEY, true);
}

export async function toggleLens(): Promise<void> {
  await updateSetting(LENS_KEY, !isLensOn());
}

/** Writes to the user's settings, unless the workspace's would hide the change. */
export async function updateSetting(key: string, value: string | boolean): Promise<void> {
  const configuration = vscode.workspace.getConfiguration();
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await configuration.update(key, value, configuration.inspect(key)?.workspaceValue === undefined ? Global : Workspace);
}

/** Trust counts as a setting: it decides which device profiles can be read. */
export function onDidChangeSettings(listener: () => void): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.onDidGrantWorkspaceTrust(listener),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("scanlens")) listener();
    }),
  );
}
