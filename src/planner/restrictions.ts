/** From WHERE to the conditions on a table, after PostgreSQL 18's prepqual.c, initsplan.c and equivclass.c. */
import type { Table } from "../catalog/catalog";
import { compare, nullTest } from "../expression/comparison";
import type { Expression } from "../expression/expression";
import { conjuncts, junction, negate } from "../expression/logic";
import { constant, isConstant, isNull } from "../expression/nodes";
import { isVolatile } from "../expression/tree";
import { BOOL } from "../expression/types";
import { equal, includes, unique } from "./expressions";
import { isNotNullColumn } from "./query";

export interface Restrictions {
  clauses: Expression[];
  /** Sets of expressions that are equal in every row that passes. */
  equivalences: Expression[][];
  /** No row can pass. */
  empty: boolean;
}

export function restrict(where: Expression[], table: Table): Restrictions {
  const conditions = conjuncts(canonical(junction("and", where))).map(reflexiveAsNullTest);
  const equivalences = conditions.filter(isEquivalence).reduce(merge, []);
  const clauses = [
    ...conditions.filter((condition) => !isEquivalence(condition)),
    ...equivalences.flatMap(equalities),
  ].filter((clause) => knownTruth(clause, table) !== true);
  return { clauses, equivalences, empty: clauses.some((clause) => knownTruth(clause, table) === false) };
}

/** Takes what every arm of an OR has in common out of it. At this level NULL is as good as false. */
function canonical(condition: Expression): Expression {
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

function isEquivalence(clause: Expression): clause is Expression & { kind: "comparison" } {
  return clause.kind === "comparison" && clause.operator === "=" && !isVolatile(clause);
}

function reflexiveAsNullTest(clause: Expression): Expression {
  return isEquivalence(clause) && equal(...clause.args) ? negate(nullTest(clause.args[0])) : clause;
}

function merge(classes: Expression[][], { args }: { args: Expression[] }): Expression[][] {
  const [first, second] = classes.filter((members) => args.some((arg) => includes(members, arg)));
  if (!first) return [...classes, args];
  const merged = unique([...first, ...(second ?? []), ...args]);
  return classes.filter((members) => members !== second).map((members) => (members === first ? merged : members));
}

/** Each member equals the constant if there is one, or else the member before it. */
function equalities(members: Expression[]): Expression[] {
  const value = members.find(isConstant);
  if (!value) return members.slice(1).map((member, i) => compare("=", members[i]!, member));
  return members
    .filter((member) => member !== value)
    .map((member) =>
      isConstant(member)
        ? compare("=", member, value)
        : { kind: "comparison", type: BOOL, operator: "=", args: [member, value] },
    );
}

/** What constants and NOT NULL constraints decide. */
function knownTruth(clause: Expression, table: Table): boolean | undefined {
  if (isConstant(clause)) return clause.value === true;
  if (clause.kind === "nullTest") return isNotNullColumn(clause.args[0], table) ? clause.negated : undefined;
  if (clause.kind !== "or") return undefined;
  const truths = clause.args.map((arm) => knownTruth(arm, table));
  return truths.includes(true) ? true : truths.includes(undefined) ? undefined : false;
}
