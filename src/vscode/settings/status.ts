/** The status bar item: the server, device and cache state that the settings name, or what is wrong with them. */
import { DEVICE_PRESETS, resolveDevice } from "../../settings/device";
import { resolveServer, SettingError, settingsFrom, showSetting } from "../../settings/settings";
import { onDidChangeShownDocument, fileAccessOf, shownSqlDocument } from "../documents";
import { Latest } from "../latest";
import type { Project } from "../project";
import type { FileAccess } from "../worker/protocol";
import * as vscode from "vscode";

export function showStatus(project: Project): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("scanlens.status", vscode.StatusBarAlignment.Right, 100);
  item.name = "Scanlens";
  item.command = "scanlens.configure";

  const latest = new Latest();

  function update(): void {
    const document = shownSqlDocument();
    void latest.run(async (token) => {
      const looks = document && (await appearance(project, fileAccessOf(document)));
      if (token.isCancellationRequested) return;
      if (looks) Object.assign(item, looks).show();
      else item.hide();
    });
  }

  update();
  return vscode.Disposable.from(
    new vscode.Disposable(() => latest.cancel()),
    item,
    project.onDidChange(update),
    onDidChangeShownDocument(update),
  );
}

async function appearance(
  project: Project,
  access: FileAccess,
): Promise<Pick<vscode.StatusBarItem, "text" | "tooltip" | "backgroundColor">> {
  try {
    const tooltip = "Scanlens: choose the server, device and cache state. A SET in the file overrides them.";
    return { text: `$(pulse) ${await describe(project, access)}`, tooltip, backgroundColor: undefined };
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    const backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    return { text: "$(warning) Scanlens: wrong setting", tooltip: error.message, backgroundColor };
  }
}

async function describe(project: Project, access: FileAccess): Promise<string> {
  const settings = settingsFrom(await project.settings());
  const name = settings["scanlens.device"];
  const file = Object.hasOwn(DEVICE_PRESETS, name) ? undefined : await project.reader.read({ name }, access);
  const device = resolveDevice(settings, () => {
    if (file?.kind === "text") return file.text;
    throw new Error(file?.kind === "unreadable" ? file.reason : "it is too large for a profile");
  });
  return [resolveServer(settings).label, device.label, showSetting(settings, "scanlens.cache")].join(" · ");
}
