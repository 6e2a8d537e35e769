/** The rows of a join. They are the same whichever method the plan uses. */
import { lazy } from "../../../common/lazy";
import type { Expression } from "../../../expression/expression";
import type { Join, JoinType, Plan } from "../../../planner/plan";
import { aliasesIn, aliasesOf, outerAliasesOf, scopeOf } from "../../../planner/plan-walk";
import { Concatenation } from "../../rows/concatenation";
import type { Evaluator } from "../../rows/evaluator";
import { Expansion, type Expand } from "../../rows/expansion";
import { matcher } from "../../rows/matcher";
import type { Lookup, Rows } from "../../rows/rows";
import { isWhole, type Tuple } from "../../rows/tuple";

/** The join types that can be told from the outer row alone. The others are these, seen from the inner side. */
type OuterDriven = "Inner" | "Left" | "Semi" | "Anti";

const MIRRORED: Partial<Record<JoinType, OuterDriven>> = { Right: "Left", "Right Semi": "Semi", "Right Anti": "Anti" };

/** A sample in which fewer rows than this find a match is too noisy to count by. */
const FEW_MATCHES = 1000;

interface Input {
  plan: Plan;
  rows: Rows;
}

/** What a join gives for an outer row that has so many matches. */
export function outputsFor(type: JoinType, matches: number): number {
  if (type === "Semi" || type === "Anti") return Number(matches > 0 === (type === "Semi"));
  return type === "Inner" ? matches : Math.max(1, matches);
}

function inputsOf({ outer, inner }: Join, rowsOf: (plan: Plan) => Rows): [Input, Input] {
  return [
    { plan: outer, rows: rowsOf(outer) },
    { plan: inner, rows: rowsOf(inner) },
  ];
}

export function outerDrivenRows(evaluator: Evaluator, plan: Join, rowsOf: (plan: Plan) => Rows): JoinRows {
  return new JoinRows(evaluator, plan, plan.joinType as OuterDriven, ...inputsOf(plan, rowsOf));
}

export function joinRows(evaluator: Evaluator, plan: Join, rowsOf: (plan: Plan) => Rows): Rows {
  const [outer, inner] = inputsOf(plan, rowsOf);
  const mirrored = MIRRORED[plan.joinType];
  if (mirrored) return new JoinRows(evaluator, plan, mirrored, inner, outer);
  if (plan.joinType !== "Full") return outerDrivenRows(evaluator, plan, rowsOf);
  const halves = [
    new JoinRows(evaluator, plan, "Left", outer, inner),
    new JoinRows(evaluator, plan, "Anti", inner, outer),
  ];
  return new Concatenation(halves, evaluator.slotOf(`full join of ${[...aliasesIn(plan)].join()}`));
}

export class JoinRows extends Expansion {
  /** The inner rows that match an outer one, and what the join makes of them. */
  readonly matches: Expand;
  readonly outputsOf: (tuple: Tuple, found: readonly Tuple[]) => readonly Tuple[];
  /** An inner join can as well be worked out from its other side, unless that has parameters. */
  private readonly reversed: () => JoinRows | undefined;

  constructor(evaluator: Evaluator, plan: Join, type: OuterDriven, outer: Input, inner: Input, reversible = true) {
    super(outer.rows, (tuple, limit) => this.outputsOf(tuple, this.matches(tuple, limit)), evaluator.effort);
    const passes = evaluator.test(plan.filter, "");
    this.matches = matchesOf(evaluator, plan, outer, inner);
    this.outputsOf = (tuple, found) => {
      const made =
        type === "Inner" || (type === "Left" && found.length > 0)
          ? found
          : outputsFor(type, found.length)
            ? [tuple]
            : [];
      return plan.filter.length === 0 ? made : made.filter(passes);
    };
    const isFree = [...outerAliasesOf(inner.plan)].every((alias) => !aliasesIn(outer.plan).has(alias));
    this.reversed = lazy(() =>
      reversible && type === "Inner" && isFree ? new JoinRows(evaluator, plan, type, inner, outer, false) : undefined,
    );
  }

  override lookup(key: Expression): Lookup | undefined {
    return super.lookup(key) ?? this.reversed()?.lookup(key);
  }

  protected override draw(outer: Tuple, limit: number): readonly Tuple[] {
    const tuples = super.draw(outer, limit);
    const isNoisy = tuples.length < Math.min(FEW_MATCHES, limit / 4) && !isWhole(this.input.sample(outer, limit));
    const other = isNoisy ? this.reversed()?.sample(outer, limit) : undefined;
    return other && other.length > tuples.length ? other : tuples;
  }
}

function matchesOf(evaluator: Evaluator, plan: Join, outer: Input, inner: Input): Expand {
  const own = aliasesIn(inner.plan);
  const sideOf = (side: Expression): string =>
    [...new Set([...aliasesOf(side, "")].map((alias) => own.has(alias)))].join();
  const pairs: { key: Expression; probe: Expression }[] = [];
  const others = [...plan.keys.map(({ clause }) => clause), ...plan.joinFilter].filter((clause) => {
    const sides = clause.kind === "comparison" && clause.operator === "=" ? clause.args : [];
    const [key, probe] = ["true", "false"].map((isInner) => sides.find((side) => sideOf(side) === isInner));
    return !(key && probe && pairs.push({ key, probe }));
  });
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
