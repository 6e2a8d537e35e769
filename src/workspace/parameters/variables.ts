/**
 * The variables that `\set` defines in psql and pgbench scripts. Each is kept as an unevaluated term, so that every run
 * of a query can draw new random values.
 */
import type { Assumption } from "../../common/assumption";
import { findTable, type Catalog } from "../../schema/catalog";
import { shuffle } from "../../data/layout/permutation";
import { mix, seedOf, uniform } from "../../common/random";
import { bind } from "../../expression/bind";
import { compile } from "../../expression/evaluate";
import type { Expression, Value } from "../../expression/expression";
import { isNumber, typeCategory } from "../../types/types";
import type { Term } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { PGBENCH_FUNCTIONS } from "./pgbench";

interface Variable {
  name: string;
  term: Term;
  source: string;
  /** Those that were set before it, which its term may use. */
  earlier: ReadonlyMap<string, Variable>;
}

export class Variables {
  /** `key` is equal only for the same assignments. */
  constructor(
    private readonly latest: ReadonlyMap<string, Variable> = new Map(),
    readonly key = "",
  ) {}

  with(name: string, term: Term, source: string): Variables {
    const latest = new Map(this.latest).set(name, { name, term, source, earlier: this.latest });
    return new Variables(latest, this.key + JSON.stringify([name, term]));
  }

  has(name: string): boolean {
    return this.latest.has(name);
  }

  /**
   * The values for run number `run` of `runs`. Over all the runs, each call of random() falls once in each of `runs`
   * equal slices of its range. So a few runs give a steady mean.
   */
  draw(run: number, runs: number, nowUs: number, catalog?: Catalog): Draw {
    const shareOf = (seed: number): number => (shuffle(seed, runs, run, 1) + uniform(mix(seed, runs), run)) / runs;
    return new Draw(this.latest, shareOf, nowUs, catalog);
  }
}

/** One value for each variable, worked out when it is first asked for. */
export class Draw {
  /** The random variables that have been asked for, and their values. */
  readonly random = new Map<string, Assumption>();
  /** The variables that pgbench would have set, such as :scale, and the values assumed for them. */
  readonly assumed = new Map<string, Assumption>();
  private readonly values = new Map<Variable, Term>();

  constructor(
    private readonly variables: ReadonlyMap<string, Variable>,
    private readonly shareOf: (seed: number) => number,
    private readonly nowUs: number,
    private readonly catalog: Catalog | undefined,
  ) {}

  readonly parameter = (name: string): Term | undefined => this.lookUp(this.variables, name);

  private lookUp(variables: ReadonlyMap<string, Variable>, name: string): Term | undefined {
    const variable = variables.get(name);
    if (variable && !this.values.has(variable)) this.values.set(variable, this.valueOf(variable));
    return variable && this.values.get(variable);
  }

  /** Substitutes the earlier variables and evaluates pgbench's functions. A numeric result is folded to a constant. */
  private valueOf({ name, term, source, earlier }: Variable): Term {
    let randomCalls = 0;
    const resolved = (part: Term): Term => {
      if (part.kind === "parameter") return this.lookUp(earlier, part.name) ?? this.automatic(part.name) ?? part;
      const builtin = part.kind === "function" ? PGBENCH_FUNCTIONS.get(part.name) : undefined;
      if (!builtin || part.kind !== "function") return mapOperands(part, resolved);
      if (part.args.length < builtin.arity[0] || part.args.length > builtin.arity[1])
        throw new Unsupported(`\\set ${name} gives ${part.name} the wrong number of arguments`);
      const args = part.args.map((arg) => Number(this.evaluate(resolved(arg), name)));
      if (!args.every(Number.isFinite)) throw new Unsupported(`\\set ${name} must give ${part.name} numbers`);
      const share = builtin.isRandom ? this.shareOf(seedOf(name) + randomCalls++) : 0;
      return number(builtin.apply(args, share), builtin.returnsDouble);
    };
    const whole = resolved(term);
    const { type } = this.bind(widened(whole));
    const value = isNumber(type) ? number(this.evaluate(whole, name), typeCategory(type) !== "integer") : whole;
    const shown = value.kind === "number" ? `${value.text}, ` : "";
    if (randomCalls > 0) this.random.set(name, { text: `:${name} is ${shown}one random draw.`, source });
    return value;
  }

  private bind(term: Term): Expression {
    return bind(term, { column: () => undefined, enumType: () => undefined, nowUs: this.nowUs });
  }

  private evaluate(term: Term, name: string): Value {
    const compute = compile(this.bind(widened(term)), () => undefined);
    if (!compute) throw new Unsupported(`\\set ${name} can use only arithmetic and pgbench's functions`);
    return compute(0);
  }

  /** What pgbench sets by itself. */
  private automatic(name: string): Term | undefined {
    if (["client_id", "default_seed", "random_seed"].includes(name)) return number(0);
    if (name !== "scale") return undefined;
    const branches = branchesOf(this.catalog);
    const cause = branches === undefined ? "as when pgbench has no -s" : "the rows of pgbench_branches";
    this.assumed.set(name, {
      text: `:scale is ${branches ?? 1}, ${cause}. \\set scale changes it.`,
      source: "pgbench",
    });
    return number(branches ?? 1);
  }
}

/** A double keeps its point, or dividing it would drop the remainder. */
function number(value: Value, isDouble = false): Term {
  if (value === null) return { kind: "null" };
  const text = String(value);
  return { kind: "number", text: isDouble && /^-?\d+$/.test(text) ? `${text}.0` : text };
}

/** pgbench's integers are all 64 bits wide. An integer beside a date or a text is psql's, and stays as it is. */
function widened(term: Term): Term {
  const inner = mapOperands(term, widened);
  if (inner.kind !== "operator") return inner;
  const [first, ...rest] = inner.args;
  const isInteger = (operand?: Term): boolean => operand?.kind === "number" && /^-?\d{1,10}$/.test(operand.text);
  if (!first || !inner.args.every(isInteger)) return inner;
  return {
    ...inner,
    args: [{ kind: "cast", type: { name: "int8", modifiers: [], array: false }, operand: first }, ...rest],
  };
}

function mapOperands(term: Term, change: (operand: Term) => Term): Term {
  if (term.kind === "operator" || term.kind === "function") return { ...term, args: term.args.map(change) };
  if (term.kind === "cast") return { ...term, operand: change(term.operand) };
  if (term.kind !== "case") return term;
  const branches = term.branches.map(({ when, then }) => ({ when: change(when), then: change(then) }));
  return { ...term, branches, otherwise: term.otherwise && change(term.otherwise) };
}

/** pgbench takes its scale from the rows of this table. */
function branchesOf(catalog: Catalog | undefined): number | undefined {
  const table = catalog && findTable(catalog, { name: "pgbench_branches" });
  return table?.sizeAssumed ? undefined : table?.data.heap.rows;
}
