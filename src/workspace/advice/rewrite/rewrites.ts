/** Remedies that say the same query in other words. */
import type { Baseline, Candidate, Rewrite } from "../remedy";
import { notInAsNotExists } from "./not-in";
import { orAsUnion } from "./union";
import { distinctOnAsLateral } from "./lateral";
import { castOnValue } from "./cast";
import { callsInSubSelects } from "./sub-select";

const REWRITERS: ((text: string, baseline: Baseline) => Rewrite[])[] = [
  notInAsNotExists,
  orAsUnion,
  distinctOnAsLateral,
  castOnValue,
  callsInSubSelects,
];

/** For an EXECUTE it is the PREPARE that is rewritten. */
export function rewriteCandidates(baseline: Baseline): Candidate[] {
  const { runner, query } = baseline;
  const { text, span, source } = query.preparedAt ?? query;
  if (query.command !== undefined || source !== query.source) return [];
  return REWRITERS.flatMap((rewriter) => rewriter(text, baseline)).map(({ text: rewritten, price, ...named }) => ({
    ...named,
    sql: `${rewritten};`,
    edit: { start: span.start, end: span.end, text: rewritten, parameters: runner.parameters },
    scenario: { changes: [], [query.preparedAt ? "setup" : "query"]: rewritten },
    price: () => ({ price }),
  }));
}
