/** Bitmaps for an OR whose every arm an index can serve: generate_bitmap_or_paths in PostgreSQL 18's indxpath.c. */
import { accessMethodOf } from "../../access/methods";
import { operands, type Expression } from "../../expression/expression";
import { junction } from "../../expression/logic";
import { expressionKey } from "../../expression/tree";
import { sum } from "../cost";
import { hasOwnColumns, includes } from "../../expression/lists";
import { impliesAll } from "../implication";
import { expressionsOf } from "../pathkeys";
import { chooseAnd, combine, indexBitmap, type BitmapPath } from "./bitmap";
import { matchClauses, searchIndex } from "./index-search";
import type { ScanRel } from "./scan-rel";
import { resolveServer } from "../../settings/settings";

/** `outer` are conditions that hold as well, and may narrow an arm's search. */
export function orBitmaps(relation: ScanRel, clauses: Expression[], outer: Expression[] = []): BitmapPath[] {
  const all = [...clauses, ...outer];
  return clauses.flatMap((clause) => {
    if (clause.kind !== "or") return [];
    const others = all.filter((other) => other !== clause);
    const arms = similarArms(relation, clause.args).map((group) =>
      group.length > 1 ? groupBitmaps(relation, group, others) : armBitmap(relation, group[0]!, all),
    );
    if (arms.some((bitmaps) => bitmaps.length === 0)) return [];
    const inputs = arms.flat();
    return inputs.length > 1 ? [combine(relation, "BitmapOr", inputs)] : inputs;
  });
}

/** group_similar_or_args: groups the arms that apply the same operator to the same index key. */
function similarArms({ table, settings }: ScanRel, arms: Expression[]): Expression[][] {
  if (!resolveServer(settings).searchesOrAsArray) return arms.map((arm) => [arm]);
  const keys = table.indexes.flatMap((index) => expressionsOf(index.keys));
  const groups = new Map<string | number, Expression[]>();
  for (const [position, arm] of arms.entries()) {
    let kind: string | number = position;
    if (arm.kind === "comparison" || arm.kind === "call") {
      const [left, right] = operands(arm);
      const operator = arm.kind === "call" ? arm.name : arm.operator;
      if (left && right && !hasOwnColumns(right) && includes(keys, left)) kind = operator + expressionKey(left);
    }
    groups.set(kind, [...(groups.get(kind) ?? []), arm]);
  }
  return [...groups.values()];
}

/**
 * make_bitmap_paths_for_or_group: one search with an array of the arms' values, or one for each arm if that is cheaper.
 */
function groupBitmaps(relation: ScanRel, arms: Expression[], outer: Expression[]): BitmapPath[] {
  const joint = armBitmap(relation, junction("or", arms), outer);
  if (joint.length > 0 && outer.length === 0) return joint;
  const split = arms.flatMap((arm) => armBitmap(relation, arm, outer));
  if (split.length < arms.length) return joint;
  return joint[0] && joint[0].cost < sum(split.map(({ cost }) => cost)) ? joint : split;
}

/** The best bitmap for an arm, or none. */
function armBitmap(relation: ScanRel, arm: Expression, outer: Expression[]): BitmapPath[] {
  const bitmaps =
    arm.kind === "and"
      ? [...indexBitmaps(relation, arm.args, outer), ...orBitmaps(relation, arm.args, outer)]
      : indexBitmaps(relation, [arm], outer);
  return bitmaps.length > 0 ? [chooseAnd(relation, bitmaps)] : [];
}

/** build_paths_for_OR: the arm itself must contribute a key, or the proof of a partial index's predicate. */
function indexBitmaps(relation: ScanRel, clauses: Expression[], outer: Expression[]): BitmapPath[] {
  const all = [...clauses, ...outer];
  return relation.table.indexes.flatMap((index) => {
    if (!accessMethodOf(index).getBitmap) return [];
    const usableAnyway = impliesAll(relation.clauses, index.predicate) || impliesAll(outer, index.predicate);
    const useful = usableAnyway ? matchClauses(index, clauses).length > 0 : impliesAll(all, index.predicate);
    return useful ? [indexBitmap(relation, searchIndex(relation, index, matchClauses(index, all)))] : [];
  });
}
