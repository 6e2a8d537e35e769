/** Follows the statements of a DO block, for what they do to the catalog. No variable is followed. */
import { guardValue } from "../../sources/script/ddl/guards";
import { SettingError } from "../../settings/error";
import type { Statement, Step } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import type { Origin, Session } from "./session";

const ROW_CHANGES: readonly Statement["kind"][] = ["select", "insert", "write", "refresh", "vacuum"];

/** Gives a sentence for each thing that it could not follow. Throws Unsupported if the block fails, and undoes it. */
export function runDoBlock(body: readonly Step[], session: Session, origin: Origin): string[] {
  const runner = new Runner(session, origin);
  const failure = runner.attempt(() => runner.run(body));
  if (failure instanceof Error) throw new Unsupported(`${failure.message}; the DO block is skipped`);
  return [...runner.notes];
}

/** Whether the block goes on after some steps. */
type Flow = "next" | "return";

class Runner {
  readonly notes = new Set<string>();
  private statements = 0;
  /** Of those, the ones that changed a definition. */
  private definitions = 0;

  constructor(
    private readonly session: Session,
    private readonly origin: Origin,
  ) {}

  run(steps: readonly Step[]): Flow {
    return steps.some((step) => this.step(step) === "return") ? "return" : "next";
  }

  /** A subtransaction: what fails leaves no trace. */
  attempt(run: () => Flow): Flow | Error {
    const [savepoint, { definitions }] = [this.session.save(), this];
    try {
      return run();
    } catch (error) {
      if (!(error instanceof Unsupported || error instanceof SettingError)) throw error;
      this.session.restore(savepoint);
      this.definitions = definitions;
      return error;
    }
  }

  private step(step: Step): Flow {
    switch (step.kind) {
      case "sql":
        this.statement(step.statement);
        return "next";
      case "if":
        return this.choose(step);
      case "block": {
        if (!step.handler) return this.run(step.body);
        const flow = this.attempt(() => this.run(step.body));
        return flow instanceof Error ? this.run(step.handler) : flow;
      }
      case "loop":
        this.guess("A loop in this DO block is taken to run once", step.body.filter(isDefinition));
        return "next";
      case "computed":
        if (step.isDdl) this.notes.add("This DO block puts DDL together as it runs, and that DDL is not followed");
        return "next";
      case "raise":
        throw new Unsupported("it raises an exception");
      case "return":
        return "return";
      case "assign":
      case "returnQuery":
      case "exit":
        return "next";
    }
  }

  private statement(statement: Statement): void {
    if (statement.kind === "syntaxError") throw new Unsupported(statement.message);
    if (statement.kind === "do") return void this.run(statement.body);
    const { session } = this;
    const before = session.namespace;
    // Outside a block, a second definition replaces the first. Here the error is what a guard or a handler waits for.
    if (redefines(statement, session)) throw new Unsupported("it creates what already exists");
    session.run(statement, { ...this.origin, step: this.statements++ });
    if (session.namespace !== before && !ROW_CHANGES.includes(statement.kind)) this.definitions++;
  }

  /** A condition mostly guards against an error, so where it is not known, the first branch that works is taken. */
  private choose({ condition, then, otherwise }: Extract<Step, { kind: "if" }>): Flow {
    const value = guardValue(condition, this.session.namespace);
    if (value !== undefined) return this.run(value ? then : otherwise);
    const works = this.guess("A condition in this DO block cannot be evaluated, and is taken to hold", then);
    return works ? "next" : this.run(otherwise);
  }

  /** Runs steps that a server may not run, and says so if that matters. False if they fail or leave the block. */
  private guess(note: string, steps: readonly Step[]): boolean {
    const { definitions } = this;
    const flow = this.attempt(() => this.run(steps));
    if (this.definitions > definitions) this.notes.add(note);
    return flow === "next";
  }
}

/** How many rows a loop changes is not known, so its writes are left out. */
function isDefinition(step: Step): boolean {
  return step.kind !== "sql" || !ROW_CHANGES.includes(step.statement.kind);
}

function redefines(statement: Statement, { namespace }: Session): boolean {
  switch (statement.kind) {
    case "createTable":
    case "createTableAs":
      return !statement.ifNotExists && namespace.isTaken(namespace.schemaFor(statement.table), statement.table.name);
    case "createEnum":
    case "createDomain":
      return namespace.parts.types.get(statement.name) !== undefined;
    case "alter":
      return statement.alterations.some(
        (each) => each.kind === "addKey" && namespace.findIndex({ ...statement.relation, name: each.key.name ?? "" }),
      );
    default:
      return false;
  }
}
