/** The status bar item: the server, device and cache state of the editor's settings, or what is wrong with them. */
import { resolveDevice } from "../../settings/device";
import { resolveServer, SettingError, settingsFrom, showSetting } from "../../settings/settings";
import { fileAccessOf, isSql } from "../documents";
import { fileReader, type FileAccess } from "../files";
import { onDidChangeInputs, userSettings } from "./configuration";
import * as vscode from "vscode";

export function showStatus(): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("scanlens.status", vscode.StatusBarAlignment.Right, 100);
  item.name = "Scanlens";
  item.command = "scanlens.configure";

  function update(): void {
    // With the focus in the report there is no active editor, and the item should stay.
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const editor = [activeTextEditor, ...visibleTextEditors].find((each) => each && isSql(each.document));
    if (editor) Object.assign(item, appearance(fileAccessOf(editor.document))).show();
    else item.hide();
  }

  update();
  return vscode.Disposable.from(
    item,
    onDidChangeInputs(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    // A change of language reopens the document.
    vscode.workspace.onDidOpenTextDocument(update),
  );
}

function appearance(access: FileAccess): Pick<vscode.StatusBarItem, "text" | "tooltip" | "backgroundColor"> {
  try {
    const tooltip = "Scanlens: choose the server, device and cache state. A SET in the file overrides them.";
    return { text: `$(pulse) ${describe(access)}`, tooltip, backgroundColor: undefined };
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    const backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    return { text: "$(warning) Scanlens: wrong setting", tooltip: error.message, backgroundColor };
  }
}

function describe(access: FileAccess): string {
  const settings = settingsFrom(userSettings());
  const device = resolveDevice(settings, fileReader(access));
  return [resolveServer(settings).label, device.label, showSetting(settings, "scanlens.cache")].join(" · ");
}
