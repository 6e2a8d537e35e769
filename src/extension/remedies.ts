/** Remedies as edits: the code actions on a query, and what the report's buttons do. */
import type { Remedy } from "../analysis/advice/advise";
import { formatFactor } from "../report/format";
import type { Span } from "../sql/syntax";
import { Analyzer } from "./analyzer";
import { contextOf, sourceOf, SQL_DOCUMENTS } from "./documents";
import * as vscode from "vscode";

/** A query takes the place of the old one. Anything else goes above it, where the lens then shows its effect. */
export function editFor(document: vscode.TextDocument, span: Span, { sql, scenario }: Remedy): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  const range = new vscode.Range(document.positionAt(span.start), document.positionAt(span.end));
  if (scenario.query === undefined) edit.insert(document.uri, range.start, `${sql}\n`);
  else edit.replace(document.uri, range, sql.replace(/;$/, ""));
  return edit;
}

/** They are simulated only when the user asks for code actions, never as the cursor moves. */
export function offerRemedies(analyzer: Analyzer): vscode.Disposable {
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
    const attempts = [{ sources: [sourceOf(document)], offset: document.offsetAt(range.start) }];
    const context = await contextOf(document);
    const progress = { location: vscode.ProgressLocation.Window, title: "Trying remedies" };
    const found = await vscode.window.withProgress(progress, () => analyzer.run("advise", attempts, context, token));
    if (!found || "reason" in found) return [];
    return found.advice.remedies.map((remedy) =>
      Object.assign(
        new vscode.CodeAction(`${remedy.title} (${formatFactor(remedy.speedUp)})`, vscode.CodeActionKind.QuickFix),
        { edit: editFor(document, found.span, remedy) },
      ),
    );
  };
  return vscode.languages.registerCodeActionsProvider(
    SQL_DOCUMENTS,
    { provideCodeActions },
    { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
  );
}
