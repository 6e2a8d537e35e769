/** "Open example". The first line of each file in media/examples is a comment that describes it. */
import * as vscode from "vscode";

/** The walkthrough names its example. Otherwise the user chooses. */
export async function openExample(extensionUri: vscode.Uri, name?: unknown): Promise<void> {
  const examples = readExamples(vscode.Uri.joinPath(extensionUri, "media", "examples"));
  const named = (await examples).find(({ label }) => label === name);
  const chosen = named ?? (await vscode.window.showQuickPick(examples, { title: "Scanlens examples" }));
  if (!chosen) return;
  // An untitled copy, so that experiments leave the example whole.
  const document = await vscode.workspace.openTextDocument({ language: "sql", content: chosen.content });
  // Beside the walkthrough, which would otherwise be hidden.
  await vscode.window.showTextDocument(document, named && vscode.ViewColumn.Beside);
}

async function readExamples(folder: vscode.Uri): Promise<(vscode.QuickPickItem & { content: string })[]> {
  const names = (await vscode.workspace.fs.readDirectory(folder)).map(([name]) => name).sort();
  return Promise.all(
    names.map(async (name) => {
      const content = new TextDecoder().decode(await vscode.workspace.fs.readFile(vscode.Uri.joinPath(folder, name)));
      return { label: name, detail: /^-- (.*)/.exec(content)?.[1], content };
    }),
  );
}
