/** The status bar item: the server, device and cache state of the editor's settings, or what is wrong with them. */
import * as vscode from "vscode";
import { resolveDevice } from "../../settings/device";
import { SettingError, resolveServer, settingsFrom, showSetting } from "../../settings/settings";
import { contextOf, isSql } from "../documents";
import { fileReader } from "../files";
import type { Context } from "../worker/protocol";
import { onDidChangeSettings } from "./configuration";

export function showStatus(): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("scanlens.status", vscode.StatusBarAlignment.Right, 100);
  item.name = "Scanlens";
  item.command = "scanlens.configure";

  function update(): void {
    // With the focus in the report there is no active editor, and the item should stay.
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const editor = [activeTextEditor, ...visibleTextEditors].find((each) => each && isSql(each.document));
    if (editor) Object.assign(item, appearance(contextOf(editor.document))).show();
    else item.hide();
  }

  update();
  return vscode.Disposable.from(
    item,
    onDidChangeSettings(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    // A change of language reopens the document.
    vscode.workspace.onDidOpenTextDocument(update),
  );
}

function appearance(context: Context): Pick<vscode.StatusBarItem, "text" | "tooltip" | "backgroundColor"> {
  try {
    const tooltip = "Scanlens: choose the server, device and cache state. A SET in the file overrides them.";
    return { text: `$(pulse) ${describe(context)}`, tooltip, backgroundColor: undefined };
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    const backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    return { text: "$(warning) Scanlens: wrong setting", tooltip: error.message, backgroundColor };
  }
}

function describe(context: Context): string {
  const settings = settingsFrom(context.settings);
  const device = resolveDevice(settings, fileReader(context));
  return [resolveServer(settings).label, device.label, showSetting(settings, "scanlens.cache")].join(" · ");
}
