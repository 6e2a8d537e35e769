/** What reading a script can keep for the next reading, so that an edit costs only what it changed. */
import { keep } from "../../common/lru";
import { RowSetCache } from "../../executor/rows/row-set-cache";
import { Catalogs } from "../../sources/catalog";
import { Namespace } from "../../sources/namespace";
import { parseScript, parseStatement, type Parsed } from "../../sql/parse";
import type { Located } from "../../sql/syntax";

const MAX_FILES = 10_000;
/** Documents that add their own DDL to one schema. */
const MAX_BRANCHES = 4;

/** All that a statement's effect depends on. */
type Step = readonly unknown[];

interface File {
  text: string;
  statements: Located[];
  parsed: Map<string, Parsed>;
}

export class ScriptCache {
  readonly start = new Namespace();
  readonly catalogs = new Catalogs();
  readonly rowSets = new RowSetCache();
  private readonly files = new Map<string, File>();
  private readonly steps = new WeakMap<Namespace, { step: Step; next: Namespace }[]>();

  statementsOf({ name, text }: { name: string; text: string }): Located[] {
    const old = this.files.get(name);
    if (old?.text === text) return old.statements;
    const parsed: File["parsed"] = new Map();
    const statements = parseScript(
      text,
      (sql) => parsed.get(sql) ?? parsed.set(sql, old?.parsed.get(sql) ?? parseStatement(sql)).get(sql)!,
    );
    keep(this.files, name, { text, statements, parsed }, MAX_FILES);
    return statements;
  }

  /** The same step from the same state gives the very same state, and with it every table already described. */
  after(namespace: Namespace, step: Step, take: () => Namespace): Namespace {
    const known = this.steps.get(namespace) ?? [];
    const same = known.find((each) => each.step.every((part, at) => part === step[at]));
    if (same) return same.next;
    const next = take();
    if (next !== namespace) this.steps.set(namespace, [{ step, next }, ...known.slice(0, MAX_BRANCHES - 1)]);
    return next;
  }
}
