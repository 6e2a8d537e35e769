/** What reading a script can keep for the next reading, so that an edit costs only what it changed. */
import { groupMeasurements } from "../../sources/snapshot/measurements";
import { LeafCache } from "../../access/btree/scan/leaf-cache";
import { keep } from "../../common/lru";
import { RowSetCache } from "../../executor/rows/row-set-cache";
import { Catalogs } from "../../sources/catalog";
import { Namespace } from "../../sources/namespace";
import { isSnapshot, snapshotFault } from "../../sources/snapshot/frame";
import { momentOf } from "../../sources/snapshot/moment";
import { parseScript, parseStatement, type Parsed } from "../../sql/parse";
import type { EmbeddedSql, Located } from "../../sql/syntax";
import { tokens } from "../../sql/text/tokens";
import { parseEmbedded } from "../../sql/embedded";

const MAX_FILES = 10_000;
/** Documents that add their own DDL to one schema. */
const MAX_BRANCHES = 4;

/** All that a statement's effect depends on. */
type Step = readonly unknown[];

/** What a decoder puts in the place of bytes that are not UTF-8. */
const REPLACEMENT = "\ufffd";

/** All that follows from a file's text alone. Even a search through a large dump is too slow to repeat for each edit. */
interface ParsedFile {
  text: string;
  isProgram: boolean;
  /** Why it cannot be used, if it is a damaged snapshot. It then has no statements. */
  fault: string | undefined;
  snapshot: { atUs: number | undefined } | undefined;
  statements: Located[];
  /** The first statement with bytes that are not UTF-8. */
  garbled: Located | undefined;
  byText: Map<string, Parsed>;
}

export class ScriptCache {
  readonly start = new Namespace();
  readonly catalogs = new Catalogs();
  readonly rowSets = new RowSetCache();
  readonly leaves = new LeafCache();
  /** Each statement's time is worked out once, however many before it in its transaction hold locks. */
  readonly ownTimesMs = new WeakMap<object, number>();
  private readonly files = new Map<string, ParsedFile>();
  private readonly steps = new WeakMap<Namespace, { step: Step; next: Namespace }[]>();

  /** A statement that the file's last version had is not parsed again. */
  parsed({ name, text, embedded }: { name: string; text: string; embedded?: readonly EmbeddedSql[] }): ParsedFile {
    const old = this.files.get(name);
    if (old?.text === text && old.isProgram === !!embedded) return old;
    const byText = new Map<string, Parsed>();
    const parse = (sql: string): Parsed =>
      byText.get(sql) ?? byText.set(sql, old?.byText.get(sql) ?? parseStatement(sql)).get(sql)!;
    const isFramed = !embedded && isSnapshot(text);
    const fault = isFramed ? snapshotFault(text) : undefined;
    const snapshot = isFramed ? { atUs: momentOf(text) } : undefined;
    const statements = embedded ? parseEmbedded(embedded, parse) : parseScript(fault === undefined ? text : "", parse);
    const file = {
      text,
      isProgram: !!embedded,
      fault,
      snapshot,
      statements: isFramed ? groupMeasurements(statements, name, text) : statements,
      garbled: statements.find(isGarbled),
      byText,
    };
    keep(this.files, name, file, MAX_FILES);
    return file;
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

/** In a comment, such bytes do no harm. */
function isGarbled({ statement, text }: Located): boolean {
  if (statement.kind === "ignored" || statement.kind === "statistics" || !text.includes(REPLACEMENT)) return false;
  return Array.from(tokens(text)).some(
    ({ kind, start, end }) => kind !== "comment" && text.slice(start, end).includes(REPLACEMENT),
  );
}
