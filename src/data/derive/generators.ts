/**
 * Describes the columns that random(), uuid functions, hashes and sequences give in a load. Their values are not
 * computed row by row. Each gets the right distribution, and its usual place in the heap: scattered, or ascending for a
 * sequence and uuidv7().
 */
import { textMarker } from "../../types/collation";
import { numberLine } from "../../types/number-line";
import { operands, type Call, type Expression, type Value } from "../../expression/expression";
import { typeCategory } from "../../types/types";
import { Unsupported } from "../../common/unsupported";
import {
  columnFromRanks,
  combinedTraits,
  constantColumn,
  countDistinct,
  equalGroups,
  isConstant,
  nonNullRows,
  plainTraits,
  type Column,
} from "../layout/column";
import { compose, IDENTITY, scattered, scatteredRuns } from "../layout/permutation";
import { normalQuantile, seedOf, sortedUniform, uniform } from "../../common/random";
import { hexAt, uuidAt } from "../layout/stand-in";
import type { Derivation } from "./formula";
import { unmarked } from "../../types/marked";

/** From a share of the rows, between 0 and 1, to the value that so many rows lie below. */
type Quantile = (share: number) => Value;

const bytes =
  (count: number): Quantile =>
  (share) =>
    `\\x${hexAt(share, 2 * count)}`;
const int4: Quantile = (share) => Math.floor((share - 0.5) * 2 ** 32);

const HASHES: ReadonlyMap<string, Quantile> = new Map([
  ["md5", (share) => hexAt(share, 32)],
  ["sha224", bytes(28)],
  ["sha256", bytes(32)],
  ["sha384", bytes(48)],
  ["sha512", bytes(64)],
  ["hashint4", int4],
  ["hashint8", int4],
  ["hashtext", int4],
]);

/** A table ends before 2^41 rows, so every row can have a time-ordered uuid of its own. */
const UUID_V7_ROWS = 2 ** 47;

/** Throws Unsupported for a function that is not known here. */
export function generated(call: Call, derivation: Derivation, derive: (operand: Expression) => Column): Column {
  const { rows, rowsBefore } = derivation;
  const traits = plainTraits(call.type);
  const hash = HASHES.get(call.name);
  if (hash) {
    const mark = textMarker(call.type);
    const quantile: Quantile = call.name === "md5" ? (share) => mark(String(hash(share))) : hash;
    return hashColumn(call, quantile, derive(hashArgument(call.args[0]!)));
  }
  if (call.name === "row_number") return columnFromRanks(traits, rows, (row) => row + 1, IDENTITY);
  if (call.name === "nextval") return columnFromRanks(traits, rows, (row) => rowsBefore + row + 1, IDENTITY);
  if (call.name === "uuidv7")
    return columnFromRanks(
      { ...traits, fidelity: "stand-in" },
      rows,
      (row) => uuidAt((rowsBefore + row) / UUID_V7_ROWS),
      IDENTITY,
    );

  const quantile = distributionOf(call);
  const seed = derivation.nextSeed();
  const fidelity = typeof quantile(0.5) === "string" ? "stand-in" : "derived";
  const drawn = (rank: number): Value => quantile(sortedUniform(seed, rows, rank));
  return columnFromRanks({ ...traits, random: true, fidelity }, rows, drawn, scattered(rows, seed));
}

function distributionOf({ name, args, type }: Call): Quantile {
  const constants = (): Value[] =>
    args.map((argument) => {
      if (argument.kind === "constant" && argument.value !== null) return argument.value;
      throw new Unsupported(`${name}() is understood only with constant arguments`);
    });
  switch (name) {
    case "random": {
      const bounds = constants();
      const { positionOf, valueAt } = numberLine(type, bounds[0] ?? 0);
      const [min = 0, max = 1] = bounds.map(positionOf);
      if (typeCategory(type) === "fractional") return (share) => valueAt(min + share * (max - min));
      return (share) => valueAt(min + Math.floor(share * (max - min + 1)));
    }
    case "random_normal": {
      const [mean = 0, deviation = 1] = constants().map(Number);
      return (share) => mean + Math.abs(deviation) * normalQuantile(share);
    }
    case "gen_random_bytes":
      return bytes(Number(constants()[0] ?? 0));
    case "gen_random_uuid":
    case "uuid_generate_v4":
    case "uuidv4":
      return uuidAt;
    default:
      throw new Unsupported(`${name}() is not understood`);
  }
}

/** Looks through casts to text and concatenation with constants, which do not change which rows share a hash. */
function hashArgument(expression: Expression): Expression {
  const varying = operands(expression).filter((operand) => operand.kind !== "constant");
  const keepsEquality = expression.kind === "call" && ["cast", "||", "concat"].includes(expression.name);
  const textual = ["text", "other"].includes(typeCategory(expression.type));
  return keepsEquality && textual && varying.length === 1 ? hashArgument(varying[0]!) : expression;
}

function affixesOf(expression: Expression): string {
  if (expression.kind === "constant") return unmarked(expression.value);
  return hashArgument(expression) === expression ? "" : operands(expression).map(affixesOf).join("");
}

/** Equal arguments have equal hashes, so each group of equal values keeps its rows and gets a random rank. */
function hashColumn({ name, type, args }: Call, quantile: Quantile, source: Column): Column {
  const { rows } = source;
  const inherited = combinedTraits(type, [source]);
  const traits = { ...inherited, fidelity: inherited.fidelity === "guess" ? "guess" : "stand-in" } as const;
  // md5('a' || i) and md5('b' || i) have nothing to do with each other.
  const seed = seedOf(name + affixesOf(args[0]!));
  if (isConstant(source)) {
    const value = source.quantile(0);
    return constantColumn(traits, rows, value === null ? null : quantile(uniform(seed, seedOf(String(value)))));
  }
  const values = nonNullRows(source);
  const run = equalGroups(source) ?? { length: Math.round(values / countDistinct(source)), phase: 0 };
  const groupOf = (rank: number): number => Math.floor((rank - run.phase) / run.length) + 1;
  const groups = groupOf(values - 1) + 1;
  const hashAt = (rank: number): Value => (rank < values ? quantile((groupOf(rank) + 0.5) / groups) : null);
  const order = compose(source.order, scatteredRuns(values, run, seed));
  return columnFromRanks({ ...traits, random: source.random || run.length === 1 }, rows, hashAt, order);
}
