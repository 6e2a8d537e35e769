/** Simplifies conditions before they are costed, after PostgreSQL 18's prepqual.c and initsplan.c. */
import type { Table } from "../schema/catalog";
import { nullTest } from "../expression/comparison";
import type { Expression } from "../expression/expression";
import { conjuncts, junction, negate } from "../expression/logic";
import { constant, isConstant, isNull } from "../expression/nodes";
import { BOOL } from "../types/types";
import { countWork } from "../common/work";
import { equal, includes, isEquality, unique } from "../expression/lists";

/** The planner's own work for one clause, in the units of countWork. */
const CLAUSE_WORK = 20;

/** canonicalize_qual. Also turns `x = x` into `x IS NOT NULL`. */
export function simplified(conditions: Expression[]): Expression[] {
  return conjuncts(canonical(junction("and", conditions))).map((each) =>
    isEquality(each) && equal(...each.args) ? negate(nullTest(each.args[0])) : each,
  );
}

/** find_duplicate_ors: factors out what all arms of an OR share. In WHERE, NULL can be treated as false. */
function canonical(condition: Expression): Expression {
  countWork(CLAUSE_WORK);
  if (isNull(condition)) return constant(BOOL, false);
  if (condition.kind !== "and" && condition.kind !== "or") return condition;
  const flat = junction(condition.kind, condition.args.map(canonical));
  if (flat.kind !== "or") return flat;
  const arms = flat.args.map(conjuncts);
  const shortest = arms.reduce((a, b) => (b.length < a.length ? b : a));
  const common = unique(shortest).filter((clause) => arms.every((arm) => includes(arm, clause)));
  if (common.length === 0) return flat;
  const rest = arms.map((arm) =>
    junction(
      "and",
      arm.filter((clause) => !includes(common, clause)),
    ),
  );
  return junction("and", [...common, junction("or", rest)]);
}

/** restriction_is_always_true and restriction_is_always_false. Undefined if neither holds. */
export function knownTruth(clause: Expression, table: Table): boolean | undefined {
  if (isConstant(clause)) return clause.value === true;
  if (clause.kind === "nullTest") return isNotNullColumn(clause.args[0], table) ? clause.negated : undefined;
  if (clause.kind !== "or") return undefined;
  const truths = clause.args.map((arm) => knownTruth(arm, table));
  if (truths.includes(true)) return true;
  return truths.includes(undefined) ? undefined : false;
}

export function isNotNullColumn(expression: Expression, table: Table): boolean {
  return (
    expression.kind === "column" &&
    expression.relation === undefined &&
    table.attributes.some(({ name, notNull }) => notNull && name === expression.name)
  );
}
