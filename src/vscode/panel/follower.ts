/** Tracks which query the side panel is about: the one that the cursor was last in. */
import * as vscode from "vscode";
import type { Analyzer } from "../analyzer";
import { isSql, sourceOf } from "../documents";
import { Latest } from "../latest";
import type { Project } from "../project";
import { statementAt, type Place } from "../place";
import { afterChange, isIn, type Target } from "../target";

/** "moved" is to another query; "edited" is a change that may bear on the same one. */
type Listener = (event: "moved" | "edited") => void;

export class Follower {
  target?: Target;
  private isBehind = true;
  private readonly looking = new Latest();
  private known?: { document: vscode.TextDocument; version: number; spans: Place[] };
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(() => this.lookSoon()),
    vscode.window.onDidChangeTextEditorSelection(() => this.lookSoon()),
    vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
  );

  constructor(
    private readonly project: Project,
    private readonly analyzer: Analyzer,
    private readonly isWanted: () => boolean,
    private readonly listener: Listener,
  ) {}

  /** A lens or a command has named a query, wherever the cursor is. */
  moveTo(target: Target): void {
    this.looking.cancel();
    [this.target, this.isBehind] = [target, false];
    this.listener("moved");
  }

  /** Looks at the cursor, if it has moved while the panel was not wanted. */
  async catchUp(): Promise<void> {
    if (this.isBehind) await this.looking.run((token) => this.lookAtCursor(token));
  }

  dispose(): void {
    this.looking.cancel();
    this.listeners.dispose();
  }

  private lookSoon(): void {
    this.isBehind = true;
    if (this.isWanted()) this.looking.runAfterPause((token) => this.lookAtCursor(token));
  }

  /** Between queries it stays where it was, or in another document takes the first. */
  private async lookAtCursor(token: vscode.CancellationToken): Promise<void> {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const editor =
      activeTextEditor ?? (this.target ? undefined : visibleTextEditors.find(({ document }) => isSql(document)));
    if (!editor || !isSql(editor.document)) return;
    const { document } = editor;
    const spans = await this.spansOf(document, token);
    if (!spans) return;
    const at = (offset: number): Place | undefined => statementAt(document.getText(), spans, offset);
    const current = this.target && isIn(this.target, document) ? at(this.target.place.start) : undefined;
    const found = at(document.offsetAt(editor.selection.active)) ?? current ?? spans[0];
    if (found && found !== current) this.moveTo({ document, place: { start: found.start, end: found.start } });
  }

  private async spansOf(document: vscode.TextDocument, token: vscode.CancellationToken): Promise<Place[] | undefined> {
    const { version } = document;
    if (this.known?.document === document && this.known.version === version) return this.known.spans;
    const spans = await this.analyzer.run("spans", sourceOf(document), await this.project.contextOf(document), token);
    if (!spans || document.version !== version) return undefined;
    this.known = { document, version, spans };
    return spans;
  }

  private follow(event: vscode.TextDocumentChangeEvent): void {
    const target = this.target && afterChange(this.target, event);
    if (!target) return;
    this.target = target;
    this.listener("edited");
  }
}
