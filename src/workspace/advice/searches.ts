/** GIN and GiST indexes, for the conditions that no B-tree can serve. */
import type { Baseline, Candidate } from "./remedy";
import type { TableScan } from "../../planner/plan-walk";
import { keySql, newIndex } from "./indexes";
import { typeStorage } from "../../types/types";
import type { Expression } from "../../expression/expression";
import type { IndexKey } from "../../schema/catalog";
import { decidingKind, hasOperator, searchIn } from "../../expression/search/elements";
import { isSafeToEvaluate } from "./index-limits";
import { ascending } from "../../planner/query/query";
import { hasRegionOperator } from "../../expression/search/regions";
import { extentKind } from "../../types/extent";

/** One index for each such condition. The arms of an OR need all their operands in it. */
export function searchCandidates(baseline: Baseline, { table, filter }: TableScan): Candidate[] {
  return filter.flatMap((condition) => {
    const keys = (condition.kind === "or" ? condition.args : [condition]).map(keyFor);
    if (!keys.every((key) => key !== undefined) || new Set(keys.map(({ method }) => method)).size > 1) return [];
    const { method, kind } = keys[0]!;
    const contents = `USING ${method} (${[...new Set(keys.map(keySql))].join(", ")})`;
    const hasTexts = keys.some(({ expression: { type } }) => type.element && typeStorage(type.element).lengthBytes < 0);
    return newIndex(baseline, table, {
      kind,
      contents,
      ...(keys.some((key) => key.kind === "trigram index") && { extension: "pg_trgm" }),
      ...(hasTexts && {
        warning: "A row cannot be written if one of its elements takes over 2,700 bytes when compressed.",
      }),
    });
  });
}

function keyFor(condition: Expression): (IndexKey & Pick<Candidate, "kind"> & { method: string }) | undefined {
  const search = searchIn(condition);
  if (!search || search.operator === "has" || !isSafeToEvaluate(search.operand)) return undefined;
  const key = ascending(search.operand);
  if (hasRegionOperator(search.operand.type, search.operator)) {
    const operatorClass = extentKind(search.operand.type) === "network" ? "inet_ops" : undefined;
    return { ...key, kind: "GiST index", method: "gist", operatorClass };
  }
  const elements = decidingKind(search);
  // gin_trgm_ops takes text and varchar.
  if (!elements || !hasOperator(elements, search.operator) || search.operand.type.name === "bpchar") return undefined;
  if (elements === "trigram") return { ...key, kind: "trigram index", method: "gin", operatorClass: "gin_trgm_ops" };
  return {
    ...key,
    kind: "GIN index",
    method: "gin",
    operatorClass: elements === "path" ? "jsonb_path_ops" : undefined,
  };
}
