/**
 * The selectivity of searches: arraycontsel, tsmatchsel, matchingsel, rangesel, networksel, and the constants of
 * geo_selfuncs.c, in PostgreSQL 18.
 */
import {
  histogramFraction,
  isRanked,
  mcvSelectivity,
  nullFractionOf,
  type SelectivityScope,
  type VariableStatData,
} from "./variable";
import type { Call, Value } from "../../expression/expression";
import { decidingKind, elementQuery, hasOperator, searchIn, type Search } from "../../expression/search/elements";
import { extentKind } from "../../types/extent";
import { hasRegionOperator } from "../../expression/search/regions";
import type { ElementQuery } from "../../expression/search/element-query";
import type { ColumnStatistics } from "../../schema/catalog";
import { isConstant } from "../../expression/nodes";
import { triedOnHiddenValues, triedOnHistogram } from "./like";

/** Of one element, with no statistics. */
const DEFAULT_ELEMENT_SEL = 0.005;
const DEFAULT_MATCHING_SEL = 0.01;
const GEOMETRIC: Partial<Record<string, number>> = { "&&": 0.005, "@>": 0.001, "<@": 0.001, "<<": 0.1, ">>": 0.1 };

/** Undefined unless the clause is a search that has an estimator. */
export function searchSelectivity(scope: SelectivityScope, call: Call): number | undefined {
  const search = searchIn(call);
  if (!search || call.type.name !== "bool") return undefined;
  const { operand, operator } = search;
  const variable = scope.examine(operand);
  const kind = decidingKind(search);
  if (extentKind(operand.type) === "shape") return GEOMETRIC[operator];
  if (hasRegionOperator(operand.type, operator))
    return (
      (variable.statistics && variable.table?.statistics.searchedShare?.(call)) ??
      (operator === "&&" ? DEFAULT_MATCHING_SEL : DEFAULT_ELEMENT_SEL)
    );
  if (!kind || !hasOperator(kind, operator) || (kind === "trigram" && operator !== "%")) return undefined;
  if (kind !== "array" && kind !== "lexeme") return matchingSelectivity(variable, call, search);
  const query = operator === "<@" ? undefined : elementQuery(kind, search);
  if (!query) return operator === "&&" ? DEFAULT_MATCHING_SEL : DEFAULT_ELEMENT_SEL;
  return elementSelectivity(query, variable.statistics?.elements) * (1 - nullFractionOf(variable));
}

/** Elements are taken to occur independently. One that is not listed is half as common as the rarest that is. */
function elementSelectivity(query: ElementQuery, elements: ColumnStatistics["elements"]): number {
  const each = (parts: readonly ElementQuery[]): number[] => parts.map((part) => elementSelectivity(part, elements));
  const either = (shares: readonly number[]): number => shares.reduce((a, b) => a + b - a * b, 0);
  switch (query.kind) {
    case "element":
      return elements?.frequencyOf(query.key) ?? Math.min(DEFAULT_ELEMENT_SEL, (elements?.leastFrequency ?? 1) / 2);
    case "prefix": {
      const keys = new Set([query.key, ...(elements?.keys.filter((key) => key.startsWith(query.key)) ?? [])]);
      const listed = either([...keys].map((key) => elements?.frequencyOf(key) ?? 0));
      return Math.max(listed, 4 * Math.min(DEFAULT_ELEMENT_SEL, elements?.leastFrequency ?? 1));
    }
    case "and":
      return each(query.parts).reduce((a, b) => a * b, 1);
    case "or":
      return either(each(query.parts));
    case "not":
      return 1 - elementSelectivity(query.part, elements);
  }
}

/** generic_restriction_selectivity tries the operator on the common values and on the histogram's bounds. */
function matchingSelectivity(variable: VariableStatData, call: Call, { operand, sought }: Search): number {
  if (!variable.statistics || !isConstant(sought) || !call.apply) return DEFAULT_MATCHING_SEL;
  const matches = (value: Value): boolean =>
    call.apply!(...call.args.map((arg) => (arg === operand ? value : sought.value))) === true;
  if (!isRanked(variable))
    return (
      mcvSelectivity(variable, matches) +
      histogramFraction(variable) * triedOnHistogram(variable, matches, () => DEFAULT_MATCHING_SEL)
    );
  return triedOnHiddenValues(variable, call) ?? DEFAULT_MATCHING_SEL;
}
