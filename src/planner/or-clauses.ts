/**
 * Finds conditions on one relation inside an OR that spans several, so that its scan can test them:
 * extract_restriction_or_clauses in orclauses.c.
 */
import type { Expression } from "../expression/expression";
import { isVolatile } from "../expression/tree";
import { BOOL } from "../types/types";
import type { Relids } from "./conditions";
import type { PlannerInfo } from "./planner-info";

/** consider_new_or_clause drops a condition that keeps more of the rows than this. */
const MAX_USEFUL_SELECTIVITY = 0.9;

export function extractRestrictionOrClauses(root: PlannerInfo): void {
  const { conditions } = root;
  if (!conditions.clauses.some(({ expression }) => expression.kind === "or")) return;
  for (const relid of root.ranges.map(root.relidsOf))
    for (const joinClause of conditions.movableTo(relid, ~relid)) {
      const expression = joinClause.expression.kind === "or" && impliedFor(root, relid, joinClause.expression);
      const share = expression ? root.selectivityOf(expression) : 1;
      if (!expression || share > MAX_USEFUL_SELECTIVITY) continue;
      conditions.clauses.push({ expression, relids: relid, source: expression });
      if (share > 0) joinClause.extractedSelectivity = share * (joinClause.extractedSelectivity ?? 1);
    }
}

/** What a condition implies of one relation. An OR implies something only if each of its arms does. */
function impliedFor(root: PlannerInfo, relid: Relids, condition: Expression): Expression | undefined {
  if (condition.kind !== "and" && condition.kind !== "or")
    return root.relidsOf(condition) === relid && !isVolatile(condition) ? condition : undefined;
  const { kind } = condition;
  const parts = condition.args.flatMap((part) => impliedFor(root, relid, part) ?? []);
  if (kind === "or" && parts.length < condition.args.length) return undefined;
  const args = parts.flatMap((part) => (part.kind === kind ? part.args : [part]));
  return args.length > 1 ? { kind, type: BOOL, args } : args[0];
}
