/** A placement as a list of integers, with its splits in preorder. docs/snapshot-format.md defines the list. */
import { Unsupported } from "../../common/unsupported";
import { ALWAYS, TYPICAL, type Direction, type Joint, type Placement, type Rule, type Split } from "./placement";

/** A level's shares are kept in thousandths. */
const PER_MILLE = 1000;
const NOISE_STEPS = 5;
/** Deeper than any placement that an import writes, and shallow enough for the stack. */
const MAX_DEPTH = 256;

export function placementNumbers({ root, levels, follows, joint }: Placement): number[] {
  const numbers = [follows ? directionNumber(follows) : 0, levels.length];
  for (const { order, overlap, mixing } of levels)
    numbers.push(...[order, overlap, mixing].map((share) => Math.round(share * PER_MILLE) + 0));
  const putRule = (rule: Rule): void => {
    if (typeof rule === "number") return void numbers.push(rule);
    numbers.push(-1 - rule.feature, rule.threshold);
    putRule(rule.below);
    putRule(rule.above);
  };
  const put = (split: Split): void => {
    if (split.kind === "typical") return void numbers.push(0);
    if (split.kind === "ordered") numbers.push(directionNumber(split));
    else {
      numbers.push(
        1 + split.mixedPages,
        split.lowPages,
        split.lowPageRows - split.lowPages,
        Math.round(split.pageNoise * NOISE_STEPS),
      );
      putRule(split.rule);
    }
    put(split.low);
    put(split.high);
  };
  put(root);
  return joint ? numbers.concat(jointNumbers(joint)) : numbers;
}

export function jointNumbers({ features, cells }: Joint): number[] {
  const ofBucket = (own: Joint["cells"][number]): number[] => [
    own.length,
    ...own.flatMap(({ combination, rows }, at) => [combination - (own[at - 1]?.combination ?? 0), rows]),
  ];
  return [features, ...cells.flatMap(ofBucket)];
}

function directionNumber({ feature, descending }: Direction): number {
  return -1 - 2 * feature - Number(descending);
}

/** `features` counts the row's place too. */
export function readPlacement(numbers: readonly number[], features: number): Placement {
  let at = 0;
  const checked = <T>(value: T | undefined, isValid = true): T => {
    if (value === undefined || !isValid) throw new Unsupported("the snapshot's placement of a column is damaged");
    return value;
  };
  const next = (): number => checked(numbers[at++]);
  const feature = (number: number): number => checked(number, number >= 0 && number < features);
  const direction = (number: number): Direction => ({
    feature: feature((-1 - number) >> 1),
    descending: number % 2 === 0,
  });
  const rule = (depth: number): Rule => {
    const tag = checked(next(), depth < MAX_DEPTH);
    if (tag >= 0) return checked(tag, tag <= ALWAYS);
    return { feature: feature(-1 - tag), threshold: next(), below: rule(depth + 1), above: rule(depth + 1) };
  };
  const split = (depth: number): Split => {
    const tag = checked(next(), depth < MAX_DEPTH);
    if (tag === 0) return TYPICAL;
    if (tag < 0) return { kind: "ordered", ...direction(tag), low: split(depth + 1), high: split(depth + 1) };
    const lowPages = next();
    const counts = { mixedPages: tag - 1, lowPages, lowPageRows: lowPages + next(), pageNoise: next() / NOISE_STEPS };
    return { kind: "rule", ...counts, rule: rule(0), low: split(depth + 1), high: split(depth + 1) };
  };
  const [guide, length] = [next(), next()];
  const share = (): number => next() / PER_MILLE;
  const levels = Array.from({ length: checked(length, length >= 0 && length <= 32) }, () => ({
    order: share(),
    overlap: share(),
    mixing: share(),
  }));
  const placement = { levels, follows: guide === 0 ? undefined : direction(guide), root: split(0) };
  if (at === numbers.length) return placement;
  const joint: Joint = { features: feature(next()), cells: [] };
  while (at < numbers.length) {
    const count = next();
    let combination = 0;
    const cell = (): Joint["cells"][number][number] => ({ combination: (combination += next()), rows: next() });
    joint.cells.push(Array.from({ length: checked(count, count >= 0 && count < numbers.length) }, cell));
  }
  return { ...placement, joint: checked(joint, joint.features > 0) };
}
