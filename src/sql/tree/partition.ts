/** Converts the parser's trees for PARTITION BY and FOR VALUES to the types in syntax.ts. */
import type { Node, PartitionBoundSpec, PartitionSpec } from "libpg-query";
import { bodiesOf } from "./nodes";
import type { BoundSpecification, PartitionKey, Term } from "../syntax";
import { readTerm, readTerms, type Context } from "./terms";

const STRATEGIES = {
  PARTITION_STRATEGY_HASH: "hash",
  PARTITION_STRATEGY_LIST: "list",
  PARTITION_STRATEGY_RANGE: "range",
} as const;

export function readPartitionKey(
  { strategy = "PARTITION_STRATEGY_RANGE", partParams }: PartitionSpec,
  context: Context,
): PartitionKey {
  return {
    strategy: STRATEGIES[strategy],
    keys: bodiesOf("PartitionElem", partParams).map(({ name, expr }) =>
      name === undefined ? readTerm(expr, context) : { kind: "name", name },
    ),
  };
}

/** MINVALUE and MAXVALUE come as names. */
export function readBound(bound: PartitionBoundSpec, context: Context): BoundSpecification {
  const terms = (nodes: Node[] | undefined): Term[] => readTerms(nodes, context);
  if (bound.is_default) return { kind: "default" };
  if (bound.strategy === "h") return { kind: "hash", modulus: bound.modulus ?? 0, remainder: bound.remainder ?? 0 };
  if (bound.strategy === "l") return { kind: "list", values: terms(bound.listdatums) };
  return { kind: "range", from: terms(bound.lowerdatums), to: terms(bound.upperdatums) };
}
