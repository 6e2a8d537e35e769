/** The statements of a workload, and how often each runs. */
import { groupBy } from "../../common/group-by";
import { sum } from "../../planner/cost";
import { fingerprint } from "../../sql/text/fingerprint";
import type { Query } from "../script/query";

export interface MixStatement {
  name: string;
  place: string;
  /** The same statement with other values, as a log has them. */
  variants: Query[];
  calls: number;
}

/** A query from a log or from pg_stat_statements takes the place, and the name, of the same one in the files. */
export function mixOf(queries: readonly Query[]): MixStatement[] {
  const isLogged = ({ source, input }: Query): boolean =>
    input.sources.some(({ name, isLog }) => isLog && name === source);
  const logged = groupBy(queries.filter(isLogged), ({ text }) => fingerprint(text));
  // DDL, and rows that are written out, only set the scene unless their calls are given.
  const own = queries.filter(
    (query) => !isLogged(query) && (query.calls !== undefined || !(query.utility ?? query.isLoad)),
  );
  const written = new Map(logged.size > 0 ? own.map((query) => [fingerprint(query.text), query]) : []);
  return [
    ...own
      .filter(({ text }) => logged.size === 0 || !logged.has(fingerprint(text)))
      .map((query) => statementOf([query])),
    ...[...logged].map(([key, variants]) => statementOf(variants, written.get(key))),
  ].filter(({ calls }) => calls > 0);
}

function statementOf(variants: Query[], { name, source, span }: Query = variants[0]!): MixStatement {
  const place = `${source}:${span.line}`;
  const callsOf = ({ calls = 1, source: file, input }: Query): number =>
    calls * (input.sources.find((each) => each.name === file)?.weight ?? 1);
  return { name: name ?? place, place, variants, calls: sum(variants.map(callsOf)) };
}

/** The statements of a pgbench script run together, on the same random values. Any other runs alone. */
export function transactionsOf<Statement extends MixStatement>(mix: readonly Statement[]): Statement[][] {
  const keyOf = (statement: Statement): unknown => {
    const [{ source, variables, input }] = statement.variants as [Query];
    const isScript = variables.key !== "" && !input.sources.some(({ name, embedded }) => embedded && name === source);
    return isScript ? `${statement.calls} ${source}` : statement;
  };
  return [...groupBy(mix, keyOf).values()];
}
