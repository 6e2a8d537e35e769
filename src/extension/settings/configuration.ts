/** Reading and writing the editor's settings. */
import * as vscode from "vscode";
import { SETTING_NAMES } from "../../settings/settings";
import { editorKey, LENS_KEY } from "./contribution";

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

/** A watched file has changed, or a parameter's value. */
export const inputsChanged = new vscode.EventEmitter<void>();

/** All but a document's text that a prediction depends on. Trust decides which files can be read. */
export function onDidChangeInputs(listener: () => void): vscode.Disposable {
  return vscode.Disposable.from(
    inputsChanged.event(listener),
    vscode.workspace.onDidGrantWorkspaceTrust(listener),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("scanlens")) listener();
    }),
  );
}
