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
 *     case when i > 9000 then … when …     each branch on its own rows               choice.ts
 *     'user' || k || '_' || md5(i)         the prefix's order, then the suffix's
 *     anything else                        a sample's distribution, scattered
 */
import { columnFromRanks, constantColumn, listedColumn, plainTraits, ranksOf, type Column } from "../layout/column";
import { deparse } from "../../expression/deparse";
import { operands, type Expression, type Value } from "../../expression/expression";
import { walker } from "../../expression/tree";
import { scattered } from "../layout/permutation";
import { drawRows, quantileOfSample } from "../layout/sample";
import { memoizeLast } from "../../common/lazy";
import { byBranches, randomChoice } from "./choice";
import { Formula, type Derivation } from "./formula";
import { generated } from "./generators";
import { withNoise } from "./noise";
import { inFewRuns, monotonic, periodic } from "./runs";
import { uniform } from "../../common/random";

/** Throws Unsupported for an expression whose values cannot be known. */
export function derive(expression: Expression, derivation: Derivation): Column {
  return walker<Column>((node, walk) => {
    const known = derivation.known(node);
    if (known) return known;
    if (node.kind === "constant") return constantColumn(plainTraits(node.type), derivation.rows, node.value);
    // A user's function has the values of its result.
    if (node.kind === "call" && node.definition && node.args.length > node.definition.arity)
      return walk(node.args.at(-1)!);
    if (node.kind === "call" && !node.apply) return generated(node, derivation, walk);
    const formula = new Formula(node, operands(node).map(walk), derivation);
    return formula.varying.length > 1 ? rememberingLast(layoutOf(formula)) : layoutOf(formula);
  })(expression);
}

function layoutOf(formula: Formula): Column {
  if (formula.varying.length === 0) return constantColumn(formula.traits, formula.rows, formula.valueAt(0));
  return (
    monotonic(formula) ??
    periodic(formula) ??
    withNoise(formula) ??
    inFewRuns(formula) ??
    randomChoice(formula) ??
    byBranches(formula) ??
    withRandomSuffix(formula) ??
    resampled(formula)
  );
}

/** Where each of a chain of operations names the one before twice, a value would otherwise take exponential time. */
function rememberingLast(column: Column): Column {
  return { ...column, valueAt: memoizeLast(column.valueAt), quantile: memoizeLast(column.quantile) };
}

/** The rows of one prefix get suffixes in ascending order. Drawn at random, any row might have had them. */
function withRandomSuffix({ expression, parts: [prefix, suffix], traits, rows }: Formula): Column | undefined {
  if (expression.kind !== "call" || expression.name !== "||" || !prefix || !suffix?.random || prefix.random)
    return undefined;
  const isText = ({ quantile }: Column): boolean => typeof quantile(rows - 1) === "string";
  // A prefix that ends in a letter or a digit may be the start of another.
  if (!isText(prefix) || !isText(suffix) || /\p{L}$|\d$/u.test(String(prefix.quantile(0)))) return undefined;
  const quantile = (rank: number): Value => {
    const start = prefix.quantile(rank);
    const { from, to } = ranksOf(prefix, start);
    return expression.apply!(
      start,
      suffix.quantile(Math.floor((rows * (rank - from + uniform(from, rank))) / (to - from))),
    );
  };
  return columnFromRanks(traits, rows, quantile, prefix.order);
}

const SAMPLE_ROWS = 8192;

/** The last resort: keeps the distribution of a sample of the values, and scatters them over the table. */
function resampled({ rows, traits, valueAt, expression, derivation }: Formula): Column {
  const sample = drawRows(rows, SAMPLE_ROWS).map(valueAt);
  if (rows === sample.length) return listedColumn(traits, sample);
  const text = `The order of ${deparse(expression)} could not be worked out, so its values are taken to lie scattered.`;
  const assumptions = traits.random ? traits.assumptions : [...traits.assumptions, { text, source: derivation.source }];
  const fidelity = traits.fidelity === "derived" ? "stand-in" : traits.fidelity;
  const quantile = quantileOfSample(traits.type, sample, rows);
  const order = scattered(rows, derivation.nextSeed());
  return columnFromRanks({ ...traits, random: true, fidelity, assumptions }, rows, quantile, order);
}
