/**
 * The functions of pgbench's `\set` that SQL lacks. A random one is a quantile function: `share`, from 0 to 1, says where
 * in its distribution the draw falls. hash and permute scatter their input as pgbench's do, but to other values.
 */
import { shuffle } from "../../data/layout/permutation";
import { mix, normalQuantile, uniform } from "../../common/random";
import { firstWhere } from "../../common/search";
import { Unsupported } from "../../common/unsupported";

export interface PgbenchFunction {
  /** The least and the most arguments. */
  arity: readonly [number, number];
  isRandom?: true;
  returnsDouble?: true;
  apply(args: readonly number[], share: number): number;
}

/** The quantile function of a distribution: maps `share` to a position from 0 up to, but not including, `count`. */
type Offset = (count: number, share: number, parameter: number) => number;

function random(offset: Offset, parameter?: { isValid: (value: number) => boolean; range: string }): PgbenchFunction {
  const argumentCount = parameter ? 3 : 2;
  return {
    arity: [argumentCount, argumentCount],
    isRandom: true,
    apply([min = 0, max = 0, given = 0], share) {
      if (min > max) throw new Unsupported(`empty range given to random: ${min} is above ${max}`);
      if (parameter && !parameter.isValid(given))
        throw new Unsupported(`the distribution's parameter must be ${parameter.range}, not ${given}`);
      const [low, high] = [Math.trunc(min), Math.trunc(max)];
      return Math.min(high, low + Math.max(0, Math.floor(offset(high - low + 1, share, given))));
    },
  };
}

const exponential: Offset = (count, share, decay) => (-count * Math.log1p(share * Math.expm1(-decay))) / decay;

/** A normal distribution, cut off at `sigmas` on either side. */
const gaussian: Offset = (count, share, sigmas) => {
  const steps = 2 ** 30;
  const tail = firstWhere(1, steps / 2, (step) => normalQuantile(step / steps) >= -sigmas) / steps;
  return (count * (normalQuantile(tail + share * (1 - 2 * tail)) + sigmas)) / (2 * sigmas);
};

/** Beyond this many terms, an integral is as good as their sum. */
const EXACT_TERMS = 32;

/** The value of rank k has a weight of k to the power of minus `skew`. */
const zipfian: Offset = (count, share, skew) => {
  const weightUpTo = (rank: number): number => {
    let sum = 0;
    for (let each = 1; each <= Math.min(rank, EXACT_TERMS); each++) sum += each ** -skew;
    const [from, to] = [EXACT_TERMS + 0.5, Math.max(rank, EXACT_TERMS) + 0.5];
    return sum + (from ** (1 - skew) - to ** (1 - skew)) / (skew - 1);
  };
  const weight = share * weightUpTo(count);
  return firstWhere(0, count - 1, (offset) => weightUpTo(offset + 1) >= weight);
};

/** A signed hash with as many bits as a double holds exactly. */
const hash: PgbenchFunction = {
  arity: [1, 2],
  apply: ([input = 0, seed = 0]) => (mix(seed, input) - 2 ** 31) * 2 ** 20 + Math.floor(uniform(seed, input) * 2 ** 20),
};

const permute: PgbenchFunction = {
  arity: [2, 3],
  apply([input = 0, size = 0, seed = 0]) {
    const count = Math.trunc(size);
    if (count < 1) throw new Unsupported("the size given to permute must be greater than zero");
    return shuffle(mix(1, seed), count, ((Math.trunc(input) % count) + count) % count, 1);
  },
};

export const PGBENCH_FUNCTIONS: ReadonlyMap<string, PgbenchFunction> = new Map(
  Object.entries({
    random: random((count, share) => count * share),
    random_exponential: random(exponential, { isValid: (decay) => decay > 0, range: "greater than zero" }),
    random_gaussian: random(gaussian, { isValid: (sigmas) => sigmas >= 2, range: "at least 2" }),
    random_zipfian: random(zipfian, { isValid: (skew) => skew >= 1.001 && skew <= 1000, range: "from 1.001 to 1000" }),
    hash,
    hash_murmur2: hash,
    hash_fnv1a: hash,
    permute,
    int: { arity: [1, 1], apply: ([value = 0]) => Math.round(value) },
    double: { arity: [1, 1], returnsDouble: true, apply: ([value = 0]) => value },
    debug: { arity: [1, 1], apply: ([value = 0]) => value },
  } satisfies Record<string, PgbenchFunction>),
);
