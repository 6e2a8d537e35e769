/**
 * Most of a snapshot is statistics and observations, and a query needs those of a few tables. So they are put aside by
 * table, and read when that table is first asked for.
 */
import { groupBy } from "../../common/group-by";
import { attempt, Unsupported } from "../../common/unsupported";
import type { Located, Measurements, RelationName, Statement } from "../../sql/syntax";
import type { Namespace } from "../namespace";

/** The start of an observation, as an import writes it. Any other is read at once. */
const SUBJECT = /^\w+ \{"schema":"([^"\\]*)","table":"([^"\\]*)"/;

/** Each run of statistics and observations becomes one statement. */
export function groupMeasurements(statements: readonly Located[], source: string, text: string): Located[] {
  const grouped: Located[] = [];
  for (const located of statements) {
    const { statement, span } = located;
    const relation = subjectOf(statement);
    const last = grouped.at(-1)?.statement;
    const part = relation && { relation, statement, source: `${source}:${span.line}` };
    if (part && last?.kind === "measurements") last.parts.push(part);
    else grouped.push(part ? { ...located, statement: { kind: "measurements", text, parts: [part] } } : located);
  }
  return grouped;
}

function subjectOf(statement: Statement): RelationName | undefined {
  if (statement.kind === "statistics") return statement.relation;
  const [, schema, name] = (statement.kind === "hint" && SUBJECT.exec(statement.text)) || [];
  return name === undefined ? undefined : { schema, name };
}

/** A table whose measurements are faulty is not predicted, and the reason names the line. */
export function withMeasurements(
  namespace: Namespace,
  { parts }: Measurements,
  execute: (before: Namespace, statement: Statement, source: string) => Namespace,
): Namespace {
  const oidOf = ({ relation, statement }: Measurements["parts"][number]): number | undefined =>
    statement.kind === "hint"
      ? namespace.require(relation).oid
      : (namespace.find(relation) ?? namespace.findIndex(relation)?.table)?.oid;
  let result = namespace;
  for (const [oid, own] of groupBy(parts, oidOf))
    if (oid !== undefined)
      result = result.deferred(oid, () => {
        let current = namespace;
        for (const { statement, source } of own) {
          const next = attempt(() => execute(current, statement, source));
          if (next instanceof Unsupported) return { ...namespace.get(oid)!, unmodelled: `${source}: ${next.message}` };
          current = next;
        }
        return current.get(oid)!;
      });
  return result;
}
