/**
 * Whether a condition could reveal a row through an error: contain_leaked_vars in clauses.c. One that could must wait
 * until the policies have passed the row, so no index can test it.
 */
import type { Expression } from "../expression/expression";
import { subexpressions } from "../expression/tree";
import { hasOwnColumns } from "../expression/lists";
import { isMoment } from "../types/types";

/** The types whose comparisons pg_proc marks as leakproof. Those of numeric, enums, arrays, jsonb and citext are not. */
const LEAKPROOF_TYPES =
  /^(bool|bytea|char|bpchar|name|text|varchar|int[248]|oid|float[48]|money|date|time(stamp)?(tz)?|interval|uuid|tid|inet|cidr|macaddr8?|pg_lsn|(var)?bit)$/;
const LEAKPROOF_CALLS = /^(IS .*|collate|array|row|starts_with|\^@|md5|sha\d+|~[<>]=?~)$/;
/** The casts that cannot fail. */
const WIDENINGS =
  /^(int2 (int[48]|float[48]|numeric)|int4 (int8|float[48]|numeric|bool)|int8 (float[48]|numeric)|float4 float8|bool int4|name text)$/;

export function isLeakproof(clause: Expression): boolean {
  return subexpressions(clause).every((node) => !hasOwnColumns(node) || isLeakproofNode(node));
}

/** Of the node's own function, whatever its operands are. */
export function isLeakproofNode(node: Expression): boolean {
  switch (node.kind) {
    case "comparison":
    case "rowComparison":
    case "in":
      return node.args.every((side) => LEAKPROOF_TYPES.test(side.type.name) && !isConvertedMoment(side));
    case "call":
      if (node.definition) return node.definition.leakproof;
      if (node.name === "cast") return WIDENINGS.test(`${node.args[0]!.type.name} ${node.type.name}`);
      if (/^(= ANY|IS DISTINCT FROM)$/.test(node.name)) return LEAKPROOF_TYPES.test(node.args[0]!.type.name);
      return LEAKPROOF_CALLS.test(node.name);
    default:
      return true;
  }
}

/** Comparing a date with a timestamp may overflow. */
function isConvertedMoment(side: Expression): boolean {
  return side.kind === "constant" && isMoment(side.type) && (side.written?.type ?? side.type).name !== side.type.name;
}
