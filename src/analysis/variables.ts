/** The `\set` variables of psql and pgbench, and their random draws. */
import type { Assumption } from "../catalog/catalog";
import { mix, seedOf, uniform } from "../catalog/layout/random";
import { shuffle } from "../catalog/layout/permutation";
import { bind } from "../expression/bind";
import { compile } from "../expression/evaluate";
import type { Expression } from "../expression/expression";
import { isVolatile } from "../expression/tree";
import { isNumber } from "../expression/types";
import type { Term } from "../sql/syntax";
import { Unsupported } from "../sql/unsupported";

interface Variable {
  name: string;
  term: Term;
  source: string;
  /** Those that were set before it, which its term may use. */
  earlier: Variables;
}

export interface Draw {
  parameter: (name: string) => Term | undefined;
  /** The random variables that have been asked for, and their values. */
  random: Map<string, Assumption>;
}

export class Variables {
  constructor(private readonly latest: ReadonlyMap<string, Variable> = new Map()) {}

  with(name: string, term: Term, source: string): Variables {
    return new Variables(new Map(this.latest).set(name, { name, term, source, earlier: this }));
  }

  /** Each variable takes one value from each of `runs` equal slices of its range, so a few runs give a steady mean. */
  draw(run: number, runs: number, nowUs: number): Draw {
    const random = new Map<string, Assumption>();
    const values = new Map<Variable, Term>();
    const lookUp =
      (variables: Variables) =>
      (name: string): Term | undefined => {
        const variable = variables.latest.get(name);
        if (variable && !values.has(variable)) values.set(variable, valueOf(variable));
        return variable && values.get(variable);
      };
    const valueOf = ({ name, term, source, earlier }: Variable): Term => {
      const expression = bind(term, {
        column: () => undefined,
        enumType: () => undefined,
        parameter: lookUp(earlier),
        nowUs,
      });
      if (!isNumber(expression.type)) return term;
      const seed = seedOf(name);
      const text = String(evaluate(expression, (shuffle(seed, runs, run, 1) + uniform(mix(seed, runs), run)) / runs));
      if (isVolatile(expression)) random.set(name, { text: `:${name} is ${text}, one random draw.`, source });
      return { kind: "number", text };
    };
    return { parameter: lookUp(this), random };
  }
}

/** `share`, from 0 to 1, says where in its range random(min, max) falls. */
function evaluate(expression: Expression, share: number): unknown {
  const compute = compile(expression, (part) => {
    if (part.kind !== "call" || part.name !== "random" || part.args.length !== 2) return undefined;
    const [min, max] = part.args.map((bound) => Number(evaluate(bound, share))) as [number, number];
    if (min > max) throw new Unsupported(`empty range given to random: ${min} is above ${max}`);
    return () => min + Math.floor(share * (max - min + 1));
  });
  if (!compute) throw new Unsupported("a \\set variable can use only arithmetic and random(min, max)");
  return compute(0);
}
