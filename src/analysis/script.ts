/** Reads files in order, and gives each query the catalog, settings and variables as of its place. */
import type { Catalog } from "../catalog/catalog";
import type { Hint } from "../catalog/hints";
import { Database } from "../catalog/script/database";
import { resolveDevice } from "../settings/device";
import { SettingError } from "../settings/settings";
import { parseScript } from "../sql/parse";
import type { Located, Span, Statement } from "../sql/syntax";
import { Unsupported } from "../sql/unsupported";
import { SessionSettings, type Assignments, type Configuration, type Warning } from "./session-settings";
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
  nowMs: number;
  readFile: (path: string) => string;
}

export interface Message extends Warning {
  severity: "error" | "warning";
  topic: "syntax" | "schema" | "hint" | "setting";
  source: string;
  span: Span;
}

/** A SELECT that reads a table, or a broken statement that was meant to be one. */
export interface Query extends Located, Configuration {
  statement: Extract<Statement, { kind: "select" | "syntaxError" }>;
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
  for (const { name, text } of sources) for (const located of parseScript(text)) reader.read(located, name);
  return reader.finish();
}

class Reader {
  private readonly queries: Query[] = [];
  private readonly messages: Message[] = [];
  private readonly nowUs: number;
  private readonly database: Database;
  private readonly settings: SessionSettings;
  private readonly hintPlaces = new Map<Hint, Pick<Message, "source" | "span">>();
  private variables = new Variables();

  constructor({ settings = [], overrides = [], nowMs, readFile }: Environment) {
    this.nowUs = nowMs * 1000;
    this.database = new Database(this.nowUs);
    this.settings = new SessionSettings(settings, overrides, (current) => resolveDevice(current, readFile));
  }

  read(located: Located, source: string): void {
    const { statement, span } = located;
    try {
      this.run(located, source);
    } catch (error) {
      if (!(error instanceof Unsupported || error instanceof SettingError)) throw error;
      const topic = statement.kind === "hint" ? "hint" : statement.kind === "set" ? "setting" : "schema";
      this.messages.push({
        severity: topic === "schema" ? "warning" : "error",
        topic,
        text: error.message,
        source,
        span,
      });
    }
  }

  finish(): Script {
    const unused = [...this.database.unusedHints].map(([hint, { message, severity }]): Message => {
      return { severity, topic: "hint", text: message, ...this.hintPlaces.get(hint)! };
    });
    return { queries: this.queries, messages: [...this.messages, ...unused] };
  }

  private run({ statement, text, span }: Located, source: string): void {
    const { database, variables, nowUs } = this;
    const place = `${source}:${span.line}`;
    const addQuery = (query: Query["statement"]): void => {
      this.queries.push({
        statement: query,
        text,
        span,
        source,
        catalog: database.catalog(),
        ...this.settings.current,
        variables,
        nowUs,
      });
    };
    switch (statement.kind) {
      case "select":
        if (statement.select.tables.length > 0) addQuery(statement);
        return;
      case "syntaxError":
        if (statement.looksLikeQuery) return addQuery(statement);
        this.messages.push({
          severity: "warning",
          topic: "syntax",
          text: `${statement.message}; the statement is skipped`,
          source,
          span: { ...span, line: statement.line },
        });
        return;
      case "set": {
        if (["search_path", "all"].includes(statement.name)) database.setSearchPath(statement.value);
        const warning = this.settings.set(statement.name, statement.value);
        if (warning) this.messages.push({ ...warning, severity: "warning", topic: "setting", source, span });
        return;
      }
      case "variable":
        this.variables = variables.with(statement.name, statement.value, place);
        return;
      case "hint":
        this.hintPlaces.set(database.addHint(statement, place), { source, span });
        return;
      default:
        database.run(statement, { source: place, parameter: variables.draw(0, 1, nowUs).parameter });
    }
  }
}
