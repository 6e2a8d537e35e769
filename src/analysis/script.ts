/** Reads files in order, and gives each query the catalog, settings and variables as of its place. */
import type { Catalog } from "../catalog/catalog";
import { catalogOf } from "../catalog/script/catalog";
import { Namespace } from "../catalog/script/namespace";
import { executed } from "../catalog/script/statements";
import { snapshotFault } from "../catalog/snapshot-frame";
import { resolveDevice } from "../settings/device";
import { SettingError } from "../settings/error";
import type { Assignments } from "../settings/settings";
import { parameterName, variableValue } from "../sql/fragment";
import type { Located, Of, Span, Statement } from "../sql/syntax";
import { Unsupported } from "../sql/unsupported";
import { Includes } from "./includes";
import { Memory } from "./memory";
import { SessionSettings, type Configuration, type Warning } from "./session-settings";
import { Variables } from "./variables";

export interface Source {
  name: string;
  text: string;
}

export interface Environment {
  /** The editor's settings, which a SET overrides. */
  settings?: Assignments;
  /** The command line's, which override a SET. */
  overrides?: Assignments;
  /** Read before the sources, for their tables alone. A source that is among them sees only those before it. */
  schema?: readonly Source[];
  /** Values that the user has given a query's placeholders. They override `\set`. */
  parameters?: (query: string) => Assignments;
  nowMs: number;
  readFile: (path: string) => string;
  memory?: Memory;
}

export interface Message extends Warning {
  severity: "error" | "warning";
  topic: "syntax" | "schema" | "hint" | "setting" | "file";
  source: string;
  span: Span;
}

/** A statement that reads a table, or a broken one that was meant to be a SELECT. */
export interface Query extends Located, Configuration {
  statement: Of<"select" | "syntaxError">;
  /** For PREPARE and EXECUTE, the text of the statement that was prepared. */
  body?: string;
  source: string;
  catalog: Catalog;
  variables: Variables;
  nowUs: number;
}

export interface Script {
  queries: Query[];
  messages: Message[];
}

/** Cheap: no table is worked out until a query is predicted. Throws SettingError for a wrong environment. */
export function readScript(sources: readonly Source[], environment: Environment): Script {
  const reader = new Reader(environment);
  const { schema = [] } = environment;
  const open = schema.findIndex(({ name }) => sources.some((source) => source.name === name));
  for (const source of open < 0 ? schema : schema.slice(0, open)) reader.readFile(source);
  reader.reconnect();
  for (const source of sources) reader.readFile(source);
  return reader.finish();
}

const TOPICS: Partial<Record<Statement["kind"], Message["topic"]>> = { hint: "hint", set: "setting", include: "file" };

class Reader {
  private queries: Query[] = [];
  private readonly messages: Message[] = [];
  private readonly nowUs: number;
  private readonly memory: Memory;
  private readonly settings: SessionSettings;
  private readonly includes = new Includes();
  private readonly hintPlaces = new Map<string, Pick<Message, "source" | "span">>();
  private readonly prepared = new Map<string, Of<"prepare"> & { text: string }>();
  private namespace: Namespace;
  private variables = new Variables();

  constructor(private readonly environment: Environment) {
    const { settings = [], overrides = [], nowMs, readFile, memory = new Memory() } = environment;
    [this.nowUs, this.memory, this.namespace] = [nowMs * 1000, memory, memory.start];
    this.settings = new SessionSettings(settings, overrides, (current) => resolveDevice(current, readFile));
  }

  readFile(file: Source): void {
    const source = file.name;
    const fault = snapshotFault(file.text);
    if (fault !== undefined) {
      this.messages.push({
        severity: "error",
        topic: "file",
        text: fault,
        source,
        span: { start: 0, end: file.text.indexOf("\n"), line: 1 },
      });
      return;
    }
    for (const located of this.memory.statementsOf(file)) {
      try {
        this.run(located, source);
      } catch (error) {
        if (!(error instanceof Unsupported || error instanceof SettingError)) throw error;
        const topic = TOPICS[located.statement.kind] ?? "schema";
        this.messages.push({
          severity: topic === "schema" ? "warning" : "error",
          topic,
          text: error.message,
          source,
          span: located.span,
        });
      }
    }
  }

  /** What a migration has SET for itself does not last. */
  reconnect(): void {
    this.settings.set("all", undefined);
    this.queries = [];
  }

  finish(): Script {
    const unused = [...this.namespace.parts.hints].flatMap(([{ source }, problem]): Message[] =>
      problem
        ? [{ severity: problem.severity, topic: "hint", text: problem.message, ...this.hintPlaces.get(source)! }]
        : [],
    );
    return { queries: this.queries, messages: [...this.messages, ...unused] };
  }

  private run(located: Located, source: string): void {
    const { statement, span, text } = located;
    const place = `${source}:${span.line}`;
    switch (statement.kind) {
      case "ignored":
        return;
      case "select":
        return this.addQuery(located, source, statement);
      case "prepare":
        this.prepared.set(statement.name, { ...statement, text: bodyOfPrepare(text) });
        return this.addQuery(located, source, statement.statement, { body: bodyOfPrepare(text) });
      case "execute":
        return this.execute(located, source, statement);
      case "syntaxError":
        if (statement.looksLikeQuery) return this.addQuery(located, source, statement);
        this.messages.push({
          severity: "warning",
          topic: "syntax",
          text: `${statement.message}; the statement is skipped`,
          source,
          span: { ...span, line: statement.line },
        });
        return;
      case "variable":
        this.variables = this.variables.with(statement.name, statement.value, place);
        return;
      case "include":
        return this.includes.within(statement, source, this.environment.readFile, (file) => this.readFile(file));
      case "set": {
        const warning = this.settings.set(statement.name, statement.value, statement.scope);
        if (warning) this.messages.push({ ...warning, severity: "warning", topic: "setting", source, span });
        break;
      }
      case "hint":
        this.hintPlaces.set(place, { source, span });
        break;
      case "write":
        if (statement.select) this.addQuery(located, source, { kind: "select", select: statement.select });
        if (!this.namespace.find(statement.table)) return;
        break;
      default:
    }
    const { namespace, nowUs, variables } = this;
    const step = [text, source, span.line, nowUs, variables.key, statement.kind === "copy" && statement.data?.lines];
    this.namespace = this.memory.after(namespace, step, () =>
      executed(namespace, statement, { source: place, nowUs, parameter: variables.draw(0, 1, nowUs).parameter }),
    );
  }

  private execute(located: Located, source: string, { name, args }: Of<"execute">): void {
    const prepared = this.prepared.get(name);
    if (!prepared) throw new Unsupported(`prepared statement "${name}" does not exist`);
    const place = `${source}:${located.span.line}`;
    const variables = args.reduce((all, term, at) => all.with(`$${at + 1}`, term, place), this.variables);
    this.addQuery(located, source, prepared.statement, { body: prepared.text, variables });
  }

  private addQuery(located: Located, source: string, statement: Statement, given: Partial<Query> = {}): void {
    if (statement.kind !== "syntaxError" && (statement.kind !== "select" || statement.select.tables.length === 0))
      return;
    const variables = (this.environment.parameters?.(located.text) ?? []).reduce(
      (all, [name, value]) => all.with(parameterName(name), variableValue(value), "the parameter's value"),
      given.variables ?? this.variables,
    );
    const { nowUs } = this;
    this.queries.push({
      ...located,
      ...this.settings.current,
      ...given,
      statement,
      source,
      catalog: catalogOf(this.namespace, nowUs),
      variables,
      nowUs,
    });
  }
}

function bodyOfPrepare(text: string): string {
  return text.replace(/^prepare\b.*?[\s)]as\b\s*/is, "");
}
