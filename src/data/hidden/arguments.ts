/** Reads the arguments that a snapshot adds to pg_restore_attribute_stats. docs/snapshot-format.md defines them. */
import { groupBy } from "../../common/group-by";
import { lazy } from "../../common/lazy";
import { splitArray } from "../../types/array-literal";
import type { DataType, Value } from "../../expression/expression";
import { typeCategory, withoutModifiers } from "../../types/types";
import { readValue, toDouble } from "../../types/values";
import { fingerprint, isStandIn, rankedStandIn, type HiddenValues } from "./values";

type Arguments = ReadonlyMap<string, string>;

/** Undefined stands for a value that cannot be read. */
export interface ListedValues {
  common: (Value | undefined)[];
  bounds: (Value | undefined)[];
  hidden?: HiddenValues;
}

/** The common values and the histogram's bounds, or their stand-ins. */
export function listedValues(type: DataType, given: Arguments): ListedValues {
  const listOf = (name: string): (string | null)[] => splitArray(given.get(name) ?? "{}");
  // A bound that was rounded outwards may overflow a numeric's precision.
  const lenient = type.name === "numeric" ? withoutModifiers(type) : type;
  const plainOf = (name: string): (Value | undefined)[] =>
    listOf(name).map((text) => (text === null ? undefined : readValue(lenient, text)));
  const [common, bounds] = [plainOf("most_common_vals"), plainOf("histogram_bounds")];
  const [salt = "", fingerprints] = [given.get("salt"), listOf("most_common_fingerprints")];

  if (given.has("most_common_steps")) {
    const [steps, standIns] = [listOf("most_common_steps").map(Number), setOf(common)];
    const stepAround = (value: Value, step: number): string => `${step} ${Math.floor(toDouble(value) / step)}`;
    const byStep = lazy(() =>
      groupBy(
        [...common.keys()].filter((at) => fingerprints[at]),
        (at) => stepAround(common[at] ?? NaN, steps[at]!),
      ),
    );
    const sizes = [...new Set(steps)];
    const standInOf = (value: Value): Value | undefined => {
      if (standIns.has(value)) return value;
      const own = fingerprint(salt, type, value);
      const near = sizes.flatMap((step) => byStep().get(stepAround(value, step)) ?? []);
      return common[near.find((at) => own.startsWith(fingerprints[at]!)) ?? -1];
    };
    return { common, bounds, hidden: { kind: "rounded", common: standIns, standInOf } };
  }
  // A migration may have changed the column's type since.
  if (!given.has("ranks") || !["text", "uuid", "other"].includes(typeCategory(type))) return { common, bounds };

  const ranked = (list: string, plain: ListedValues["common"]): ListedValues["common"] => {
    const widths = listOf(`${list}_widths`);
    return listOf(`${list}_ranks`).map((rank, at) =>
      rank === null
        ? plain[at]
        : rankedStandIn(type, Number(rank), Number(given.get("ranks")), Number(widths[at] ?? given.get("avg_width"))),
    );
  };
  const standIns = ranked("most_common", common);
  const byFingerprint = new Map(fingerprints.map((each, at) => [each, standIns[at]] as const).reverse());
  const shown = setOf([...common, ...bounds]);
  const standInOf = (value: Value): Value | undefined =>
    shown.has(value) || isStandIn(value) ? value : byFingerprint.get(fingerprint(salt, type, value));
  return {
    common: standIns,
    bounds: ranked("histogram", bounds),
    hidden: { kind: "ranked", common: setOf(standIns), standInOf, patternShares: listOf("pattern_shares").map(Number) },
  };
}

function setOf(values: readonly (Value | undefined)[]): Set<Value> {
  return new Set(values.filter((value) => value !== undefined));
}
