/**
 * Turns outer joins into inner or anti joins, and removes useless ones: reduce_outer_joins in PostgreSQL 18's
 * prepjointree.c, and remove_useless_joins in analyzejoins.c.
 */
import { nullTest } from "../../expression/comparison";
import type { Expression } from "../../expression/expression";
import { negate } from "../../expression/logic";
import { collect, includes } from "../../expression/lists";
import { implies } from "../implication";
import {
  conditionsIn,
  lateralColumnsOf,
  rangesOf,
  type FromList,
  type JoinNode,
  type JoinTree,
  type Query,
} from "./query";
import { isUniqueFor } from "./uniqueness";

export function withJoinsReduced(query: Query): Query {
  const from = reduced(query.from, []) as FromList;
  return withoutUselessJoins({ ...query, from });
}

/**
 * reduce_outer_joins_pass2. `above` are the conditions that the tree's rows must go on to pass: one that rejects NULLs
 * makes the NULL-extended rows useless.
 */
function reduced(tree: JoinTree, above: readonly Expression[]): JoinTree {
  if (tree.kind === "from") {
    const items = tree.items.map((item) => reduced(item, [...above, ...tree.where]));
    return {
      ...tree,
      items,
      where: tree.where.filter(
        (condition) => !items.flatMap(antiJoinsIn).some((join) => isAntiJoinTest(condition, join)),
      ),
    };
  }
  if (tree.kind !== "join") return tree;
  const [rejectsNullLeft, rejectsNullRight] = [tree.left, tree.right].map((side) =>
    above.some((condition) => rejectsNulls(condition, side)),
  );
  let join = tree;
  if (join.type === "Full" && (rejectsNullLeft || rejectsNullRight))
    join = rejectsNullLeft ? { ...join, type: "Left" } : { ...join, type: "Left", left: join.right, right: join.left };
  if (join.type === "Left" && (tree.type === "Full" ? rejectsNullLeft && rejectsNullRight : rejectsNullRight))
    join = { ...join, type: "Inner" };
  if (join.type === "Left" && above.some((condition) => isAntiJoinTest(condition, join)))
    join = { ...join, type: "Anti" };
  const { type, left, right, on } = join;
  switch (type) {
    case "Inner":
    case "Semi":
      return { ...join, left: reduced(left, [...above, ...on]), right: reduced(right, [...above, ...on]) };
    case "Left":
    case "Anti":
      return { ...join, left: reduced(left, above), right: reduced(right, on) };
    case "Full":
      return { ...join, left: reduced(left, []), right: reduced(right, []) };
  }
}

function antiJoinsIn(tree: JoinTree): JoinNode[] {
  if (tree.kind === "from") return tree.items.flatMap(antiJoinsIn);
  return tree.kind === "join"
    ? [...(tree.type === "Anti" ? [tree] : []), ...antiJoinsIn(tree.left), ...antiJoinsIn(tree.right)]
    : [];
}

function columnsFrom(tree: JoinTree, expressions: readonly Expression[]): Expression[] {
  const aliases = new Set(rangesOf(tree).map(({ alias }) => alias));
  return collect("column", expressions).filter(({ relation }) => aliases.has(relation!));
}

function rejectsNulls(condition: Expression, side: JoinTree): boolean {
  return columnsFrom(side, [condition]).some((column) => implies([condition], negate(nullTest(column))));
}

/**
 * Whether the condition is IS NULL on a column that no matched row has a NULL in, which makes the join an anti join.
 */
function isAntiJoinTest(condition: Expression, { right, on }: JoinNode): boolean {
  if (condition.kind !== "nullTest" || condition.negated) return false;
  return includes(columnsFrom(right, on), condition.args[0]) && implies(on, negate(condition));
}

/** Removes each left join that finds at most one row, if none of its columns is used. */
function withoutUselessJoins(query: Query): Query {
  const others = [...query.targets, ...query.having, ...rangesOf(query.from).flatMap(lateralColumnsOf)];
  const conditions = conditionsIn(query.from);
  const isUseless = ({ type, right, on }: JoinNode): boolean => {
    const [range, ...more] = rangesOf(right);
    if (type !== "Left" || !range || more.length > 0) return false;
    // MERGE needs its target's rows, though it may use none of their columns.
    if (range.kind === "table" && range.locks) return false;
    const own = [...on, ...conditionsIn(right)];
    return (
      columnsFrom(right, [...others, ...conditions.filter((each) => !own.includes(each))]).length === 0 &&
      isUniqueFor(range, own)
    );
  };
  const pruned = (tree: JoinTree): JoinTree => {
    if (tree.kind === "from") return { ...tree, items: tree.items.map(pruned) };
    if (tree.kind !== "join") return tree;
    return isUseless(tree) ? pruned(tree.left) : { ...tree, left: pruned(tree.left), right: pruned(tree.right) };
  };
  const from = pruned(query.from) as FromList;
  return rangesOf(from).length < rangesOf(query.from).length ? withoutUselessJoins({ ...query, from }) : query;
}
