/** What a script's statements change: the catalog and the settings. Both follow transactions, as in xact.c and guc.c. */
import type { Namespace } from "../../sources/namespace";
import { executed, withSearchPath } from "../../sources/script/statements";
import type { Located, Of, Statement, TransactionControl } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import type { ScriptCache } from "./cache";
import { queryDescriber } from "./query-shape";
import { isModelled, type SessionSettings, type Warning } from "./session-settings";
import { Variables } from "../parameters/variables";

/** A statement in its file. `step` numbers those of a DO block. */
export interface Origin extends Omit<Located, "statement"> {
  source: string;
  step?: number;
}

/** The file that describes a real database. A dump, and a snapshot of format 1, do not say when they were taken. */
export interface Imported {
  kind: "snapshot" | "dump";
  source: string;
  atUs?: number | undefined;
}

/** A state to go back to. */
export interface Savepoint {
  namespace: Namespace;
  settings: SessionSettings;
  hints: number;
}

export class Session {
  namespace: Namespace;
  variables = new Variables();
  imported: Imported | undefined;
  /** The BEGIN of the open transaction, if there is one. */
  begin: Origin | undefined;
  /** The first is the start of the transaction. */
  private savepoints: (Savepoint & { name?: string })[] = [];
  private readonly hints: [Of<"hint">, Origin][] = [];
  private searchPath: string | undefined;

  constructor(
    public settings: SessionSettings,
    private readonly cache: ScriptCache,
    private readonly clockUs: number,
  ) {
    this.namespace = cache.start;
  }

  get nowUs(): number {
    const stated = this.settings.current.settings["scanlens.now"];
    return stated === "auto" ? (this.imported?.atUs ?? this.clockUs) : stated;
  }

  /** Throws Unsupported or SettingError where a server would fail, and then changes nothing. */
  run(statement: Statement, origin: Origin): Warning | undefined {
    switch (statement.kind) {
      case "transaction":
        this.control(statement.control, origin);
        return undefined;
      case "set":
        return this.set(statement);
      default:
        this.define(statement, origin);
        if (statement.kind === "statistics") this.imported ??= { kind: "dump", source: origin.source };
        if (statement.kind === "hint") this.hints.push([statement, origin]);
        return undefined;
    }
  }

  save(): Savepoint {
    return { namespace: this.namespace, settings: this.settings, hints: this.hints.length };
  }

  /** A hint is a comment, which no ROLLBACK undoes. */
  restore({ namespace, settings, hints }: Savepoint): void {
    [this.namespace, this.settings, this.searchPath] = [namespace, settings, settings.searchPath];
    for (const [hint, origin] of this.hints.slice(hints)) this.define(hint, origin);
  }

  /** What a migration has SET for itself does not last. */
  reconnect(): void {
    this.end();
    this.use(this.settings.reconnected());
  }

  private define(statement: Statement, { text, source, span, step }: Origin): void {
    const { namespace, nowUs, variables } = this;
    const { timeZone } = this.settings.current;
    const key = [
      timeZone,
      text,
      source,
      span.line,
      step,
      nowUs,
      variables.key,
      statement.kind === "copy" && statement.data?.lines,
      statement.kind === "measurements" && statement.text,
    ];
    this.namespace = this.cache.after(namespace, key, () =>
      executed(namespace, statement, {
        source: `${source}:${span.line}`,
        text,
        nowUs,
        timeZone,
        parameter: variables.draw(0, 1, nowUs).parameter,
        describeQuery: queryDescriber(this.cache.catalogs),
      }),
    );
  }

  private set(statement: Of<"set">): Warning | undefined {
    const { name, value, scope } = statement;
    const settings = this.settings.with(statement);
    if (scope === "local" && !this.begin) {
      const text = "SET LOCAL has no effect outside a transaction block. Put BEGIN above it";
      return isModelled(name) || name === "search_path" ? { text } : undefined;
    }
    this.use(settings);
    return value === undefined ? undefined : settings.warningOn(name);
  }

  private use(settings: SessionSettings): void {
    const { namespace } = this;
    const { searchPath } = settings;
    if (searchPath !== this.searchPath)
      this.namespace = this.cache.after(namespace, ["SET", searchPath], () => withSearchPath(namespace, searchPath));
    [this.settings, this.searchPath] = [settings, searchPath];
  }

  /** A BEGIN inside a transaction and a COMMIT outside one do nothing. */
  private control(control: TransactionControl, origin: Origin): void {
    switch (control.kind) {
      case "begin":
        if (!this.begin) [this.begin, this.savepoints] = [origin, [this.save()]];
        return;
      case "commit":
      case "rollback":
        if (control.kind === "rollback" && this.savepoints[0]) this.restore(this.savepoints[0]);
        this.end();
        if (control.chain) this.control({ kind: "begin" }, origin);
        return;
      // A migration tool may have begun the transaction, so a savepoint needs no BEGIN in the file.
      case "savepoint":
        this.control({ kind: "begin" }, origin);
        this.savepoints.push({ ...this.save(), name: control.name });
        return;
      case "release":
        this.savepoints.length = this.positionOf(control.name);
        return;
      case "rollbackTo":
        this.savepoints.length = this.positionOf(control.name) + 1;
        this.restore(this.savepoints.at(-1)!);
    }
  }

  private end(): void {
    [this.begin, this.savepoints] = [undefined, []];
    this.use(this.settings.withoutLocal());
  }

  private positionOf(name: string): number {
    const position = this.savepoints.findLastIndex((savepoint) => savepoint.name === name);
    if (position < 0) throw new Unsupported(`savepoint "${name}" does not exist`);
    return position;
  }
}
