/**
 * Attaches each `-- scanlens:` comment to the table that it describes, whether that is created before the comment or
 * after. A hint that fits no table or column is kept with its problem, to be reported at the end of the script.
 */
import type { Of, RelationName } from "../../sql/syntax";
import { attempt, Unsupported } from "../../common/unsupported";
import { parseHint, withHint, type Hint } from "./hints";
import type { TableDefinition } from "../definition";
import { Namespace, type HintProblem } from "../namespace";

/** Throws Unsupported for a hint that is malformed. */
export function withHintAdded(namespace: Namespace, { version, text }: Of<"hint">, source: string): Namespace {
  const hint = parseHint(version, text, source);
  const table = attempt(() => namespace.require(targetOf(hint)));
  if (table instanceof Unsupported)
    return withProblem(namespace, hint, { message: table.message, severity: "warning" });
  return applyHint(namespace, table.oid, hint);
}

/** Adds a new table, and applies the earlier hints that name it. */
export function withTable(namespace: Namespace, table: TableDefinition): Namespace {
  const isAbout = (hint: Hint): boolean => {
    const { name, schema = table.schema } = targetOf(hint);
    return name === table.name && schema === table.schema;
  };
  const hints = [...namespace.parts.hints.keys()].filter(isAbout);
  return hints.reduce((result, hint) => applyHint(result, table.oid, hint), namespace.put(table));
}

function applyHint(namespace: Namespace, oid: number, hint: Hint): Namespace {
  const table = namespace.get(oid)!;
  const hints = attempt(() => withHint(table.hints, hint, table.attributes));
  if (hints instanceof Unsupported) return withProblem(namespace, hint, { message: hints.message, severity: "error" });
  const hinted = namespace.put({ ...table, hints });
  const result = hinted.family(hinted.get(oid)!).reduce((all, each) => {
    const after = withMaintenanceOverridden(each, hint);
    return after === each ? all : all.put(after);
  }, hinted);
  return withProblem(result, hint, undefined);
}

/** A hint overrides what a VACUUM or CLUSTER above it did. */
function withMaintenanceOverridden(table: TableDefinition, { options, path }: Hint): TableDefinition {
  const { clustering, history } = table;
  if (options.has("all_visible")) return { ...table, visibilitySteps: [history.length] };
  if (!options.has("layout") || !clustering) return table;
  return { ...table, clustering: { ...clustering, rearranged: [...clustering.rearranged, path.at(-1)!] } };
}

function withProblem(namespace: Namespace, hint: Hint, problem: HintProblem | undefined): Namespace {
  return namespace.with({ hints: new Map(namespace.parts.hints).set(hint, problem) });
}

function targetOf({ path, isForColumn }: Hint): RelationName {
  const [name, schema] = (isForColumn ? path.slice(0, -1) : path).toReversed();
  return { name: name!, ...(schema !== undefined && { schema }) };
}
