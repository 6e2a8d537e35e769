/** The rows of a join. They are the same whichever method the plan uses. */
import { lazy } from "../../../common/lazy";
import type { Expression } from "../../../expression/expression";
import type { Join, JoinType, Plan } from "../../../planner/plan";
import { aliasesIn, aliasesOf, outerAliasesOf, scopeOf } from "../../../planner/plan-walk";
import { Concatenation } from "../../rows/concatenation";
import type { PlanRows } from "../../rows/plan-rows";
import type { Evaluator } from "../../expressions/evaluator";
import { FlatMapRows, type Expand } from "../../rows/flat-map";
import { matcher } from "../../rows/matcher";
import type { Lookup, Rows } from "../../rows/rows";
import { isExact, type Tuple } from "../../rows/tuple";

/** The join types whose result follows from each outer row and its matches. Right joins swap the sides. */
type OuterDriven = "Inner" | "Left" | "Semi" | "Anti";

/** A sample in which fewer rows than this find a match is too noisy to count by. */
const FEW_MATCHES = 1000;

interface Input {
  plan: Plan;
  rows: Rows;
}

/** How many rows a join returns for an outer row that has this many matches. */
export function outputsFor(type: JoinType, matches: number): number {
  if (type === "Semi" || type === "Anti") return Number(matches > 0 === (type === "Semi"));
  return type === "Inner" ? matches : Math.max(1, matches);
}

function inputsOf({ outer, inner }: Join, { rowsOf }: PlanRows): [Input, Input] {
  return [
    { plan: outer, rows: rowsOf(outer) },
    { plan: inner, rows: rowsOf(inner) },
  ];
}

/** For a join that is neither a right join nor a full one, as a nested loop never is. */
export function outerDrivenRows(plan: Join, planRows: PlanRows): JoinRows {
  return new JoinRows(planRows.evaluator, plan, plan.joinType as OuterDriven, ...inputsOf(plan, planRows));
}

export function joinRows(plan: Join, planRows: PlanRows): Rows {
  const { evaluator } = planRows;
  const [outer, inner] = inputsOf(plan, planRows);
  const byOuter = (type: OuterDriven): Rows => new JoinRows(evaluator, plan, type, outer, inner);
  const byInner = (type: OuterDriven): Rows => new JoinRows(evaluator, plan, type, inner, outer);
  switch (plan.joinType) {
    case "Inner":
    case "Left":
    case "Semi":
    case "Anti":
      return byOuter(plan.joinType);
    case "Right":
      return byInner("Left");
    case "Right Semi":
      return byInner("Semi");
    case "Right Anti":
      return byInner("Anti");
    case "Full": {
      const halves = [byOuter("Left"), byInner("Anti")];
      return new Concatenation(halves, evaluator.slotOf(`full join of ${[...aliasesIn(plan)].join()}`));
    }
  }
}

export class JoinRows extends FlatMapRows {
  /** The inner rows that match an outer one. */
  readonly matches: Expand;
  /** The rows that the join returns for an outer row and its matches. */
  readonly outputsOf: (tuple: Tuple, found: readonly Tuple[]) => readonly Tuple[];
  /** The same inner join with its sides swapped, if the inner side has no parameters. It may give a better sample. */
  private readonly reversed: () => JoinRows | undefined;

  constructor(evaluator: Evaluator, plan: Join, type: OuterDriven, outer: Input, inner: Input, reversible = true) {
    super(outer.rows, (tuple, limit) => this.outputsOf(tuple, this.matches(tuple, limit)), evaluator.effort);
    const passes = evaluator.test(plan.filter, "");
    this.matches = matchesOf(evaluator, plan, outer, inner);
    const outerAlone = (tuple: Tuple, matches: number): Tuple[] => (outputsFor(type, matches) > 0 ? [tuple] : []);
    this.outputsOf = (tuple, found) => {
      const returnsPairs = type === "Inner" || (type === "Left" && found.length > 0);
      const made = returnsPairs ? found : outerAlone(tuple, found.length);
      return plan.filter.length === 0 ? made : made.filter(passes);
    };
    const isIndependent = [...outerAliasesOf(inner.plan)].every((alias) => !aliasesIn(outer.plan).has(alias));
    this.reversed = lazy(() =>
      reversible && type === "Inner" && isIndependent
        ? new JoinRows(evaluator, plan, type, inner, outer, false)
        : undefined,
    );
  }

  override lookup(key: Expression): Lookup | undefined {
    return super.lookup(key) ?? this.reversed()?.lookup(key);
  }

  protected override draw(outer: Tuple, limit: number): readonly Tuple[] {
    const tuples = super.draw(outer, limit);
    const isNoisy = tuples.length < Math.min(FEW_MATCHES, limit / 4) && !isExact(this.input.sample(outer, limit));
    const other = isNoisy ? this.reversed()?.sample(outer, limit) : undefined;
    return other && other.length > tuples.length ? other : tuples;
  }
}

/** Equalities between the two sides are looked up, and the other join conditions are tested on what that finds. */
function matchesOf(evaluator: Evaluator, plan: Join, outer: Input, inner: Input): Expand {
  const own = aliasesIn(inner.plan);
  const usesOnly = (side: "inner" | "outer", operand: Expression): boolean => {
    const aliases = [...aliasesOf(operand, "")];
    return aliases.length > 0 && aliases.every((alias) => own.has(alias) === (side === "inner"));
  };
  const pairs: { key: Expression; probe: Expression }[] = [];
  const others: Expression[] = [];
  for (const clause of [...plan.keys.map((key) => key.clause), ...plan.joinFilter]) {
    const operands = clause.kind === "comparison" && clause.operator === "=" ? clause.args : [];
    const key = operands.find((operand) => usesOnly("inner", operand));
    const probe = operands.find((operand) => usesOnly("outer", operand));
    if (key && probe) pairs.push({ key, probe });
    else others.push(clause);
  }
  const side = {
    rows: inner.rows,
    scope: scopeOf(inner.plan),
    keys: pairs.map(({ key }) => key),
    independent: outerAliasesOf(inner.plan).size === 0,
  };
  const probing = { scope: scopeOf(outer.plan), keys: pairs.map(({ probe }) => probe), rows: outer.plan.rows };
  const candidates = matcher(evaluator, side, probing);
  const share = pairs.length > 0 || !side.independent ? undefined : plan.rows / (plan.outer.rows * plan.inner.rows);
  const passes = evaluator.test(others, "", share);
  return others.length === 0 ? candidates : (tuple, limit) => candidates(tuple, limit).filter(passes);
}
