/** Reads files in order, and gives each query the catalog, settings and variables as of its place. */
import { queryOf } from "../../sql/parse";
import type { Catalog } from "../../schema/catalog";
import { resolveDevice } from "../../settings/device";
import { SettingError } from "../../settings/error";
import { parameterName, variableValue } from "../../sql/fragment";
import type { Of, Statement } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { withAnnotation, type Annotations } from "./annotations";
import type { Environment, Input, Message, Query, Script, Source } from "./query";
import { runDoBlock } from "./do-block";
import { Includes } from "./includes";
import { ScriptCache } from "./cache";
import { changeOf } from "./changes";
import { readingOf } from "./reading";
import { Session, type Origin } from "./session";
import { SessionSettings, type Warning } from "./session-settings";
import type { Variables } from "../parameters/variables";
import { CUSTOM_PLANS, withParameterTypes } from "../parameters/prepared";
import { memoize } from "../../common/lazy";

/** Cheap: no table is worked out until a query is predicted. Throws SettingError for a wrong environment. */
export function readScript(sources: readonly Source[], environment: Environment, cache = new ScriptCache()): Script {
  const reader = new Reader({ sources, environment, cache });
  const { schema = [] } = environment;
  const open = schema.findIndex(({ name }) => sources.some((source) => source.name === name && !source.isApplication));
  for (const source of open < 0 ? schema : schema.slice(0, open)) reader.readFile(source);
  reader.reconnect();
  for (const source of sources) reader.readFile(source);
  return reader.finish();
}

const TOPICS: Partial<Record<Statement["kind"], Message["topic"]>> = {
  hint: "hint",
  measurements: "hint",
  annotation: "hint",
  set: "setting",
  include: "file",
};

class Reader {
  private script: Script = { queries: [], changes: [], passedOver: [], setupStatements: 0, messages: [] };
  private readonly session: Session;
  private readonly includes = new Includes();
  private readonly hintPlaces = new Map<string, Origin>();
  private readonly prepared = new Map<string, { statement: Statement; origin: Origin; executions: Variables[] }>();
  private readonly transactions = memoize<Origin, Query[]>(() => []);
  private file!: Source;
  private annotations: Annotations = {};

  constructor(private readonly input: Input) {
    const { environment, cache } = input;
    const { settings = [], overrides = [], nowMs, readFile } = environment;
    const start = new SessionSettings({
      below: settings,
      above: overrides,
      deviceOf: (current) => resolveDevice(current, readFile),
    });
    this.session = new Session(start, cache, nowMs * 1000);
  }

  readFile(file: Source): void {
    const source = file.name;
    const { fault, snapshot, statements, garbled } = this.input.cache.parsed(file);
    if (fault !== undefined)
      return this.addMessage(
        "error",
        "file",
        { text: fault },
        { source, span: { start: 0, end: file.text.indexOf("\n"), line: 1 } },
      );
    if (snapshot) this.session.imported = { kind: "snapshot", source, atUs: snapshot.atUs };
    if (garbled)
      this.addMessage(
        "warning",
        "file",
        { text: "this statement has bytes that are not UTF-8. Save the file as UTF-8" },
        { ...garbled, source },
      );
    for (const { statement, text, span, utility, unknowable } of statements) {
      this.file = file;
      // A spread would take most of the time of reading a large dump again.
      const origin = { text, span, source, utility, unknowable };
      try {
        this.run(statement, origin);
      } catch (error) {
        if (!(error instanceof Unsupported || error instanceof SettingError)) throw error;
        const topic = TOPICS[statement.kind] ?? "schema";
        this.addMessage(topic === "schema" ? "warning" : "error", topic, { text: error.message }, origin);
      }
    }
    this.annotations = {};
  }

  /** The files so far were the schema, and only their messages are kept. */
  reconnect(): void {
    this.session.reconnect();
    for (const { statement, ...origin } of this.script.queries)
      if (statement.kind === "syntaxError") this.warnSkipped(statement, origin);
    this.script = { queries: [], changes: [], passedOver: [], setupStatements: 0, messages: this.script.messages };
  }

  finish(): Script {
    for (const [{ source }, problem] of this.session.namespace.parts.hints)
      if (problem) this.addMessage(problem.severity, "hint", { text: problem.message }, this.hintPlaces.get(source)!);
    const changes = this.script.changes.filter(({ utility, after }) => !utility || after);
    return { ...this.script, changes, imported: this.session.imported };
  }

  private run(statement: Statement, origin: Origin): void {
    const { session } = this;
    switch (statement.kind) {
      case "annotation":
        return this.annotate(statement, origin);
      case "variable":
        session.variables = session.variables.with(statement.name, statement.value, placeOf(origin));
        return;
      case "conditional":
        return this.addMessage(
          "warning",
          "syntax",
          { text: "\\if is not followed: the statements of every branch are read" },
          origin,
        );
      case "include":
        return this.includes.within(statement, origin.source, this.input.environment.readFile, (file) =>
          this.readFile(file),
        );
      case "measurements":
        this.script.setupStatements += statement.parts.filter((part) => part.statement.kind !== "hint").length;
        return void session.run(statement, origin);
      case "hint":
        this.hintPlaces.set(placeOf(origin), origin);
        return void session.run(statement, origin);
      case "prepare": {
        const body = bodyOfPrepare(origin.text);
        const typed = withParameterTypes(statement.statement, statement.types);
        this.prepared.set(statement.name, { statement: typed, origin, executions: [] });
        return void this.classify(typed, origin, { body });
      }
      case "execute":
        return this.execute(statement, origin);
      default:
        this.perform(statement, origin);
    }
  }

  /** DDL is predicted from the catalogs before and after it, and not at all if it fails. */
  private perform(statement: Statement, origin: Origin): void {
    const { session, file, input } = this;
    // A file that sqlc reads for both its tables and its queries has already made those tables.
    const isRepeated = file.isApplication && input.environment.schema?.some(({ name }) => name === file.name);
    const isUndone = this.isApplications(statement);
    if (isRepeated && !isUndone) {
      this.script.setupStatements++;
      return;
    }
    const [query, before] = [this.classify(statement, origin), session.save()];
    if (isUndone && !query?.utility) return;
    this.apply(statement, origin);
    if (query?.utility) query.after = this.catalog();
    if (isUndone) session.restore(before);
  }

  /** Whether the statement is one that an application runs, and not a step of a script. */
  private isApplications(statement: Statement): boolean {
    const { embedded, isApplication = false } = this.file;
    return (
      !!embedded ||
      this.annotations.name !== undefined ||
      (isApplication && queryOf(statement) !== undefined && statement.kind !== "createTableAs")
    );
  }

  private catalog(): Catalog {
    const { namespace, nowUs, settings } = this.session;
    return this.input.cache.catalogs.at(namespace, nowUs).grown(settings.current.settings["scanlens.growth"]);
  }

  /** Lets the statement change the session's catalog and settings. */
  private apply(statement: Statement, origin: Origin): void {
    switch (statement.kind) {
      case "select":
      case "ignored":
        return;
      case "syntaxError":
        if (!statement.looksLikeQuery) this.warnSkipped(statement, origin);
        return;
      case "do":
        for (const text of runDoBlock(statement.body, this.session, origin))
          this.addMessage("warning", "schema", { text }, origin);
        return;
      default: {
        // The query already has this as its reason.
        if (statement.kind === "write" && statement.select && !this.session.namespace.find(statement.table)) return;
        const warning = this.session.run(statement, origin);
        if (warning) this.addMessage("warning", "setting", warning, origin);
      }
    }
  }

  private execute({ name, args }: Of<"execute">, origin: Origin): void {
    const prepared = this.prepared.get(name);
    if (!prepared) {
      const message = `prepared statement "${name}" does not exist`;
      return void this.classify(
        { kind: "syntaxError", message, line: origin.span.line, column: 1, looksLikeQuery: true },
        origin,
      );
    }
    const place = placeOf(origin);
    const variables = args.reduce((all, term, at) => all.with(`$${at + 1}`, term, place), this.session.variables);
    this.classify(prepared.statement, origin, {
      body: bodyOfPrepare(prepared.origin.text),
      preparedAt: prepared.origin,
      variables,
      earlierExecutions: [...prepared.executions],
    });
    if (prepared.executions.length < CUSTOM_PLANS) prepared.executions.push(variables);
  }

  /** An annotation is for the next query. At the end of a query's last line, it is for that query. */
  private annotate(annotation: Of<"annotation">, { source, span }: Origin): void {
    const last = [this.script.queries.at(-1), this.script.changes.at(-1)].find(
      (each) => each?.source === source && each.span.line + each.text.split("\n").length - 1 === span.line,
    );
    if (last && !this.file.embedded && annotation.name === undefined)
      Object.assign(last, withAnnotation(last, annotation));
    else this.annotations = withAnnotation(this.annotations, annotation);
  }

  /** Counts the statement as a query, as one with nothing to predict, or as setup. */
  private classify(statement: Statement, origin: Origin, given: Partial<Query> = {}): Query | undefined {
    const { namespace, variables } = this.session;
    const { queries, changes, passedOver } = this.script;
    const about = { ...given, ...this.annotations };
    const isApplication = this.isApplications(statement);
    this.annotations = {};
    if (statement.kind === "syntaxError" && statement.looksLikeQuery)
      return this.addQuery(queries, statement, origin, about);
    const reading = readingOf(statement, namespace, (name) => !variables.has(name), isApplication);
    if (reading.kind === "query")
      return this.addQuery(queries, { kind: "select", select: reading.select }, origin, {
        ...about,
        command: reading.command,
      });
    if (reading.kind === "nothing") passedOver.push({ ...origin, reason: reading.reason });
    else this.script.setupStatements++;
    const isSetUp = reading.kind === "setup";
    const select = changeOf(statement, origin, namespace, isSetUp);
    return (
      select &&
      this.addQuery(changes, { kind: "select", select }, origin, { ...about, isLoad: isSetUp && !origin.utility })
    );
  }

  private addQuery(list: Query[], statement: Query["statement"], origin: Origin, given: Partial<Query>): Query {
    const { settings, nowUs, imported, begin } = this.session;
    const variables = (this.input.environment.parameters?.(origin.text) ?? []).reduce(
      (all, [name, value]) => all.with(parameterName(name), variableValue(value), "the parameter's value"),
      given.variables ?? this.session.variables,
    );
    const transaction = begin && this.transactions(begin);
    const query: Query = {
      statement,
      ...origin,
      ...settings.current,
      ...given,
      ...(begin?.source === origin.source && { transactionStart: begin.span.start }),
      ordinal: this.script.queries.length + this.script.changes.length,
      input: this.input,
      catalog: this.catalog(),
      variables,
      nowUs,
      imported,
      ...(transaction && { transaction }),
    };
    list.push(query);
    transaction?.push(query);
    return query;
  }

  private warnSkipped({ message, line }: Of<"syntaxError">, { source, span }: Origin): void {
    this.addMessage(
      "warning",
      "syntax",
      { text: `${message}; the statement is skipped` },
      { source, span: { ...span, line } },
    );
  }

  private addMessage(
    severity: Message["severity"],
    topic: Message["topic"],
    warning: Warning,
    { source, span }: Pick<Origin, "source" | "span">,
  ): void {
    this.script.messages.push({ ...warning, severity, topic, source, span });
  }
}

function placeOf({ source, span }: Origin): string {
  return `${source}:${span.line}`;
}

function bodyOfPrepare(text: string): string {
  return text.replace(/^prepare\b.*?[\s)]as\b\s*/is, "");
}
