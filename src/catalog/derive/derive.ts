/**
 * Finds a column's distribution and layout from its expression, without generating its rows.
 *
 * Any expression can be evaluated for one row; the hard part is the order of its values. Each operation is probed at a
 * few hundred rows, bottom up, and takes the first layout that explains it:
 *
 *     i / 32 + 1, (random() * 100)::int    keeps or reverses an operand's order      runs.ts
 *     i % 1000, extract(hour from at)      repeats with a period                     runs.ts
 *     i + 20000 * random()                 an order, with noise                      noise.ts
 *     'user' || i, (array['b', 'a'])[k]    rises in a few runs, which are merged     runs.ts
 *     case when random() < 0.1 then …      a random choice among columns             choice.ts
 *     anything else                        a sample's distribution, scattered
 */
import { deparse } from "../../expression/deparse";
import { operands, type Expression } from "../../expression/expression";
import { constantColumn, laidOut, listedColumn, plainTraits, type Column } from "../layout/column";
import { scattered } from "../layout/permutation";
import { drawRows, quantileOfSample } from "../layout/sample";
import { randomChoice } from "./choice";
import { Formula, type Derivation } from "./formula";
import { generated } from "./generators";
import { withNoise } from "./noise";
import { inFewRuns, monotonic, periodic } from "./runs";

/** Throws Unsupported for an expression whose values cannot be known. */
export function derive(expression: Expression, derivation: Derivation): Column {
  const known = derivation.known(expression);
  if (known) return known;
  if (expression.kind === "constant")
    return constantColumn(plainTraits(expression.type), derivation.rows, expression.value);
  if (expression.kind === "call" && !expression.apply)
    return generated(expression, derivation, (operand) => derive(operand, derivation));

  const parts = operands(expression).map((operand) => derive(operand, derivation));
  const formula = new Formula(expression, parts, derivation);
  if (formula.varying.length === 0) return constantColumn(formula.traits, formula.rows, formula.valueAt(0));
  return (
    monotonic(formula) ??
    periodic(formula) ??
    withNoise(formula) ??
    inFewRuns(formula) ??
    randomChoice(formula) ??
    resampled(formula)
  );
}

const SAMPLE_ROWS = 8192;

function resampled({ rows, traits, valueAt, expression, derivation }: Formula): Column {
  const sample = drawRows(rows, SAMPLE_ROWS).map(valueAt);
  if (rows === sample.length) return listedColumn(traits, sample);
  const text = `The order of ${deparse(expression)} could not be worked out, so its values are taken to lie scattered.`;
  const assumptions = traits.random ? traits.assumptions : [...traits.assumptions, { text, source: derivation.source }];
  const fidelity = traits.fidelity === "derived" ? "stand-in" : traits.fidelity;
  const quantile = quantileOfSample(traits.type, sample, rows);
  const order = scattered(rows, derivation.nextSeed());
  return laidOut({ ...traits, random: true, fidelity, assumptions }, rows, quantile, order);
}
