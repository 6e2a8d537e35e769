/** What the statements of a remedy cost themselves, by predicting them. */
import { Cancelled } from "../../common/work";
import { formatBytes, formatCounted, formatTime } from "../../report/format";
import type { Prediction } from "../../report/prediction";
import type { RelationName, Select } from "../../sql/syntax";
import { predict, type Options } from "../predict";
import { copyOf, NO_QUERY } from "../script/changes";
import { readScript } from "../script/script";
import { type Query } from "../script/query";

const NEW_ROWS = 1000;

/** Sentences on the index that `after` has and `before` lacks: its build, and its share of later inserts. */
export function indexCosts(
  before: Query,
  after: Query,
  relation: RelationName,
  isConcurrent: boolean,
  options: Options,
): string[] {
  const utility = { tag: "CREATE INDEX", isConcurrent, actions: [{ relation, lock: "ShareLock" as const }] };
  const build = predicted({ ...before, utility, after: after.catalog }, NO_QUERY, options);
  const names = build?.writes?.relations.filter(({ kind }) => kind === "index").map(({ name }) => name) ?? [];
  const load = predicted({ ...after, utility: undefined }, copyOf(relation, NEW_ROWS), options);
  const own = load?.writes?.relations.find(({ name }) => names.includes(name));
  return [
    ...(build ? [`Building it takes ${formatTime(build.summary.timeMs)}.`] : []),
    ...(own
      ? [
          `For ${formatCounted(NEW_ROWS, "new row")} it dirties ${formatCounted(own.dirtied, "page")} and adds ${formatBytes(own.walBytes)} of WAL.`,
        ]
      : []),
  ];
}

/** Of the DDL that follows this statement. */
export function nextStatementMs({ input, ordinal }: Query, options: Options): number {
  const next = readScript(input.sources, input.environment, input.cache).changes.find((each) => each.ordinal > ordinal);
  return (next && predicted(next, NO_QUERY, options)?.summary.timeMs) ?? 0;
}

function predicted(query: Query, select: Select, options: Options): Prediction | undefined {
  const alone = { ...query, statement: { kind: "select" as const, select }, transaction: [] };
  const outcome = predict(alone, { ...options, previewPatch: false, alternatives: false });
  if (outcome.kind === "cancelled") throw new Cancelled();
  return outcome.kind === "predicted" ? outcome.prediction : undefined;
}
