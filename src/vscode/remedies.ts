/** Remedies as edits: the code actions on a query, and what the report's buttons do. */
import * as vscode from "vscode";
import type { Remedy } from "../workspace";
import { formatGain } from "../report/format";
import type { Analyzer } from "./analyzer";
import { sourceOf, SQL_DOCUMENTS } from "./documents";
import type { Project } from "./project";

/** For code actions, not for the palette. */
const CARRY_PARAMETERS = "scanlens.carryParameters";

/** Makes the edit that was simulated. The document must be as it was then. */
export async function applyRemedy(project: Project, document: vscode.TextDocument, { edit }: Remedy): Promise<void> {
  if (await vscode.workspace.applyEdit(workspaceEdit(document, edit))) await carryParameters(project, edit);
}

function workspaceEdit(document: vscode.TextDocument, { start, end, text }: Remedy["edit"]): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(document.positionAt(start), document.positionAt(end)), text);
  return edit;
}

async function carryParameters(project: Project, { text, parameters = [] }: Remedy["edit"]): Promise<void> {
  await project.parameters.store(text, parameters);
}

function codeAction(document: vscode.TextDocument, { title, caution, edit, ...gain }: Remedy): vscode.CodeAction {
  const effect = [formatGain(gain), caution].filter(Boolean).join("; ");
  return Object.assign(new vscode.CodeAction(`${title} (${effect})`, vscode.CodeActionKind.QuickFix), {
    edit: workspaceEdit(document, edit),
    command: { title, command: CARRY_PARAMETERS, arguments: [edit] },
  });
}

/** They are simulated only when the user asks for code actions, never as the cursor moves. */
export function offerRemedies(project: Project, analyzer: Analyzer): vscode.Disposable {
  const provideCodeActions: vscode.CodeActionProvider["provideCodeActions"] = async (
    document,
    range,
    { triggerKind, only },
    token,
  ) => {
    if (
      triggerKind !== vscode.CodeActionTriggerKind.Invoke ||
      (only && !only.intersects(vscode.CodeActionKind.QuickFix))
    )
      return [];
    const { version } = document;
    const attempts = [{ sources: [sourceOf(document)], offset: document.offsetAt(range.start) }];
    const context = await project.contextOf(document);
    const progress = { location: vscode.ProgressLocation.Window, title: "Trying remedies" };
    const found = await vscode.window.withProgress(progress, () => analyzer.run("advise", attempts, context, token));
    if (!found || "reason" in found || document.version !== version) return [];
    return found.advice.remedies.map((remedy) => codeAction(document, remedy));
  };
  return vscode.Disposable.from(
    vscode.commands.registerCommand(CARRY_PARAMETERS, (edit: Remedy["edit"]) => carryParameters(project, edit)),
    vscode.languages.registerCodeActionsProvider(
      SQL_DOCUMENTS,
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
  );
}
