/** An OR across tables or indexes, as one SELECT for each arm. Each leaves out the rows of the arms before it, so none is lost or doubled. */
import type { Baseline, Rewrite } from "../remedy";
import {
  applyReplacements,
  clausesOf,
  operandsOf,
  rangeOf,
  spelled,
  textOf,
  withReplaced,
  wordsIn,
  type Clause,
  type Replacement,
  type Word,
} from "./text";
import { plansIn } from "../../../planner/plan-walk";
import type { SortBy } from "../../../sql/query-syntax";
import type { Select } from "../../../sql/syntax";
import { quoteIdentifier } from "../../../expression/identifier";

const MAX_ARMS = 4;

export function orAsUnion(text: string, baseline: Baseline): Rewrite[] {
  const { select } = baseline;
  // Placeholders that are numbered by their place cannot be repeated.
  if (select.combines ?? select.modifies ?? wordsIn(text).find(({ word }) => word === "?" || word === "%")) return [];
  const clauses = clausesOf(text);
  return [...inWhere(text, clauses, baseline), ...inJoins(text, clauses.get("from")?.body ?? [])].map((rewritten) => ({
    kind: "UNION",
    title: "Write UNION ALL in place of OR",
    text: rewritten,
    price: "A longer query. The rows are the same, but without ORDER BY they come in another order.",
  }));
}

/** For each OR among the conditions that AND joins: the SELECTs that `selectWith` makes of its arms. */
function unions(text: string, condition: readonly Word[], selectWith: (arm: Replacement) => string): string[] {
  return operandsOf(condition, "and").flatMap((conjunct) => {
    const arms = operandsOf(conjunct, "or").map((arm) => `(${textOf(text, arm)})`);
    if (arms.length < 2 || arms.length > MAX_ARMS) return [];
    const own = arms.map((arm, at) =>
      [arm, ...arms.slice(0, at).map((earlier) => `${earlier} IS NOT TRUE`)].join(" AND "),
    );
    return own.map((arm) => selectWith({ ...rangeOf(conjunct), text: arm })).join("\nUNION ALL\n");
  });
}

/** These nodes work on the rows of all the arms together. */
const OVER_ALL_ROWS = /^(Aggregate|WindowAgg|LockRows)$/;

function inWhere(text: string, clauses: Map<string, Clause>, { select, plan }: Baseline): string[] {
  const [first, where, order] = ["select", "where", "order"].map((name) => clauses.get(name));
  const orderBy = select.orderBy.map((key) => outputOrder(key, select));
  const isPlain = !select.distinct && !select.distinctOn && select.groupBy.length === 0;
  if (
    !first ||
    !where ||
    !isPlain ||
    orderBy.includes(undefined) ||
    plansIn(plan).some(({ type }) => OVER_ALL_ROWS.test(type))
  )
    return [];
  const whole = { start: first.start, end: where.end };
  const ordering = order ? [{ ...order, text: `ORDER BY ${orderBy.join(", ")}` }] : [];
  return unions(text, where.body, (arm) => withReplaced(text, whole, arm)).map((union) =>
    applyReplacements(text, [{ ...whole, text: union }, ...ordering]),
  );
}

/** A UNION can be ordered only by the names of its output. */
function outputOrder({ term, descending, nullsFirst }: SortBy, { targets }: Select): string | undefined {
  if (term.kind !== "name") return undefined;
  const target = targets.find(({ name, term: own }) => {
    if (own.kind === "star") return (own.relation ?? term.relation) === term.relation;
    return term.relation === undefined ? name === term.name : JSON.stringify(own) === JSON.stringify(term);
  });
  const nulls = nullsFirst === descending ? "" : ` NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
  return (
    target &&
    quoteIdentifier(target.term.kind === "star" ? term.name : target.name) + (descending ? " DESC" : "") + nulls
  );
}

const NEXT_JOIN = /^(,|join|left|right|full|inner|cross|natural)$/;

/** `JOIN t ON a OR b` becomes a join with a LATERAL subquery, which runs for each outer row. */
function inJoins(text: string, from: readonly Word[]): string[] {
  return from.flatMap(({ word, depth }, at) => {
    const isLateralAllowed = !/\b(right|full)\b/.test(spelled(from.slice(Math.max(0, at - 2), at)));
    if (word !== "join" || depth > 0 || !isLateralAllowed) return [];
    const rest = from.slice(at + 1);
    const end = rest.findIndex(
      (each, next) => each.depth === 0 && NEXT_JOIN.test(each.word) && rest[next + 1]?.word !== "(",
    );
    const join = end < 0 ? rest : rest.slice(0, end);
    const on = join.findIndex((each) => each.word === "on");
    const [table, condition] = [join.slice(0, Math.max(0, on)), join.slice(on + 1)];
    if (table.length === 0 || table.some((each) => each.word === "(")) return [];
    const selectWith = (arm: Replacement): string =>
      `SELECT * FROM ${textOf(text, table)} WHERE ${withReplaced(text, rangeOf(condition), arm)}`;
    return unions(text, condition, selectWith).map((union) =>
      applyReplacements(text, [
        { ...rangeOf(join), text: `LATERAL (${union}) ${textOf(text, table.slice(-1))} ON true` },
      ]),
    );
  });
}
