/** All but a document's own text that a prediction depends on: settings, schema files, parameter values and trust. */
import * as vscode from "vscode";
import { fileAccessOf, isSql, nameOf, openSqlDocuments, sourceOf } from "./documents";
import { FileReader } from "./files/reader";
import { Watcher } from "./files/watcher";
import { ParameterValues } from "./parameters";
import { SchemaFiles } from "./schema";
import { userSettings } from "./settings/configuration";
import { LANGUAGES, type Language } from "../programs/languages";
import { Parsers } from "../programs/parsers";
import { queriesIn } from "../programs/queries";
import { readSelection } from "../programs/selection";
import { ProjectFile } from "./project-file";
import { readings, type Reading } from "./place";
import type { Target } from "./target";
import type { Context, Source } from "./worker/protocol";

const DAY_MS = 86_400_000;

export class Project {
  readonly reader: FileReader;
  readonly schema: SchemaFiles;
  readonly parameters: ParameterValues;
  readonly file: ProjectFile;
  private readonly parsers: Parsers;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly parts: vscode.Disposable;

  constructor(context: vscode.ExtensionContext) {
    const onChange = (): void => this.changed.fire();
    const watcher = new Watcher();
    this.reader = new FileReader(watcher, onChange);
    this.file = new ProjectFile(onChange);
    this.schema = new SchemaFiles(watcher, this.file, onChange);
    this.parameters = new ParameterValues(context.workspaceState, onChange);
    this.parsers = new Parsers(context.asAbsolutePath("dist"));
    this.parts = vscode.Disposable.from(
      this.reader,
      this.file,
      this.schema,
      watcher,
      this.changed,
      vscode.workspace.onDidChangeWorkspaceFolders(onChange),
      // Trust decides which files can be read.
      vscode.workspace.onDidGrantWorkspaceTrust(onChange),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("scanlens")) onChange();
      }),
    );
  }

  /** The editor's own go on top of the project file's. */
  async settings(): Promise<Context["settings"]> {
    return [...(await this.file.contents()).settings, ...userSettings()];
  }

  /** What the worker needs to know, apart from the text. */
  async contextOf(document: vscode.TextDocument): Promise<Context> {
    const { budgets } = await this.file.contents();
    return {
      ...fileAccessOf(document),
      settings: await this.settings(),
      budgets,
      schema: await this.schema.files(),
      parameters: this.parameters.byQuery,
      // The start of the day, so that a query that calls now() keeps its figures while it is edited.
      nowMs: Math.floor(Date.now() / DAY_MS) * DAY_MS,
    };
  }

  /** A program comes with the strings that hold its queries. */
  sourceOf(document: vscode.TextDocument): Promise<Source> {
    return this.withQueries(sourceOf(document), LANGUAGES[document.languageId]);
  }

  async withQueries(source: Source, language: Language | undefined): Promise<Source> {
    return language ? { ...source, embedded: await queriesIn(this.parsers, source.text, language) } : source;
  }

  /** The ways to read the query at a target: alone, or with the tables of other open documents. */
  async readingsOf({ document, place }: Target): Promise<Reading[]> {
    const others = (await openSqlDocuments()).filter((other) => nameOf(other) !== nameOf(document));
    const source = sourceOf(document);
    const meant = isSql(document) ? place : await readSelection(this.parsers, source.text, document.languageId, place);
    return readings(source, meant, others.map(sourceOf));
  }

  dispose(): void {
    this.parts.dispose();
  }
}
