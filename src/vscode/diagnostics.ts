/** Underlines wrong hints and settings in open SQL documents, and all faults in schema files, and offers the fixes that come with them. */
import * as vscode from "vscode";
import type { Analyzer } from "./analyzer";
import { isFile, isSql, sourceOf, SQL_DOCUMENTS } from "./documents";
import { Latest } from "./latest";
import type { Project } from "./project";
import { quickFixes } from "./quick-fixes";
import type { Message } from "./worker/protocol";

export function showDiagnostics(project: Project, analyzer: Analyzer): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("scanlens");
  const checks = new Map<vscode.TextDocument, Latest>();
  const found = new WeakMap<vscode.TextDocument, { version: number; messages: Message[] }>();

  function check(document: vscode.TextDocument): void {
    if (!isSql(document) || !(isFile(document) || document.isUntitled)) return;
    const latest = checks.get(document) ?? new Latest();
    checks.set(document, latest);
    latest.runAfterPause(async (token) => {
      const { version } = document;
      const messages = await analyzer.run("check", sourceOf(document), await project.contextOf(document), token);
      if (!messages) return;
      found.set(document, { version, messages });
      collection.set(
        document.uri,
        messages.map((message) => diagnostic(document, message)),
      );
    });
  }

  function forget(document: vscode.TextDocument): void {
    checks.get(document)?.cancel();
    checks.delete(document);
    collection.delete(document.uri);
  }

  function provideCodeActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    const { version, messages = [] } = found.get(document) ?? {};
    if (version !== document.version) return [];
    return messages.flatMap((message) => {
      const problem = diagnostic(document, message);
      return message.fix && problem.range.intersection(range) ? quickFixes(document, problem, message.fix) : [];
    });
  }

  vscode.workspace.textDocuments.forEach(check);
  return vscode.Disposable.from(
    new vscode.Disposable(() => checks.forEach((latest) => latest.cancel())),
    collection,
    vscode.languages.registerCodeActionsProvider(
      SQL_DOCUMENTS,
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    project.onDidChange(() => vscode.workspace.textDocuments.forEach(check)),
    vscode.workspace.onDidOpenTextDocument(check),
    vscode.workspace.onDidChangeTextDocument(({ document }) => check(document)),
    vscode.workspace.onDidCloseTextDocument(forget),
  );
}

function diagnostic(document: vscode.TextDocument, { span, text, severity }: Message): vscode.Diagnostic {
  const range = new vscode.Range(document.positionAt(span.start), document.positionAt(span.end));
  const level = severity === "error" ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
  return Object.assign(new vscode.Diagnostic(range, text, level), { source: "Scanlens" });
}
