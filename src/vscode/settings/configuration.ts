/** Reading and writing the editor's settings. */
import * as vscode from "vscode";
import { SETTING_NAMES } from "../../settings/settings";
import { settingPath } from "../files/paths";
import { editorKey, LENS_KEY, unsetValue } from "./contribution";

/** Only those that are set. The others stay the snapshot's, the server's or a measured run's to choose. */
export function userSettings(): [name: string, value: string][] {
  const configuration = vscode.workspace.getConfiguration();
  return SETTING_NAMES.flatMap((name): [string, string][] => {
    const levels = configuration.inspect<string | number | boolean | null>(editorKey(name));
    const value = levels?.workspaceValue === undefined ? levels?.globalValue : levels.workspaceValue;
    return value === undefined || value === null || value === unsetValue(name) ? [] : [[name, String(value)]];
  });
}

export function isLensOn(): boolean {
  return vscode.workspace.getConfiguration().get(LENS_KEY, true);
}

export async function toggleLens(): Promise<void> {
  await updateSetting(LENS_KEY, !isLensOn());
}

/** Writes to the user's settings, unless the workspace's would hide the change. Undefined removes the value. */
export async function updateSetting(key: string, value: string | boolean | undefined): Promise<void> {
  const configuration = vscode.workspace.getConfiguration();
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await configuration.update(key, value, configuration.inspect(key)?.workspaceValue === undefined ? Global : Workspace);
}

/** A path belongs to one project, so it is kept out of the user's settings, which every workspace reads, unless they ask. */
export async function useDeviceFile(uri: vscode.Uri): Promise<boolean> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const level = vscode.workspace.workspaceFolders ? Workspace : Global;
  const path = settingPath(uri);
  if (level === Global) {
    const detail = `No folder is open. For one file only, write SET scanlens.device = '${path}' in it.`;
    const question = "Use this device in every workspace?";
    if (!(await vscode.window.showInformationMessage(question, { modal: true, detail }, "Use Everywhere")))
      return false;
  }
  await vscode.workspace.getConfiguration().update("scanlens.device", path, level);
  return true;
}
