/** Answers searches by elements and by regions, for a table whose values are only described. */
import type { Expression } from "../../expression/expression";
import type { ElementKind } from "../../expression/search/element-query";
import { satisfying, type Elements } from "./elements";
import { inRegion, nearestRows, type Cell } from "./cells";
import type { Heap } from "../heap/heap";
import type { Column } from "../layout/column";
import { isConstant } from "../../expression/nodes";
import type { Found } from "./occurrence";
import { decidingKind, elementQuery, pathElement, patternFragments, searchIn } from "../../expression/search/elements";
import { soughtRegion } from "../../expression/search/regions";
import { withFragments } from "./patterns";
import { scattered, spread, type Permutation } from "../layout/permutation";
import { seedOf } from "../../common/random";
import { expressionKey } from "../../expression/tree";
import { distanceBetween, extentKind, extentOf, type Extent } from "../../types/extent";
import { isEquality } from "../../expression/lists";
import { unmarked } from "../../types/marked";

/** What a source tells of the values of a column or of an index's expression, beyond their order. */
export interface Searchable {
  readonly heap: Heap;
  elements(operand: Expression, kind: ElementKind): Elements | undefined;
  cells(operand: Expression): readonly Cell[] | undefined;
}

export interface SearchedRows {
  readonly heap: Pick<Heap, "rows">;
  /** The values of a column, or of an expression that is an index key. Undefined for any other expression. */
  readonly column: (expression: Expression) => Column | undefined;
  /** Absent for a table that has no rows of its own. */
  readonly searchable?: Searchable;
}

/** Undefined unless the condition is a search, and what it searches is described. */
export function foundBy({ searchable, column }: Omit<SearchedRows, "heap">, condition: Expression): Found | undefined {
  const search = searchable && searchIn(condition);
  if (!search) return searchable && withField({ searchable, column }, condition);
  const [{ operand, operator }, { heap }] = [search, searchable];
  const region = soughtRegion(search);
  const cells = region && searchable.cells(operand);
  if (cells) return inRegion(cells, region, heap);
  const kind = decidingKind(search);
  const elements = kind && searchable.elements(operand, kind);
  if (!elements || operator === "<@" || operator === "%") return undefined;
  const [fragments, words] = [patternFragments(search), searchable.elements(operand, "word")];
  if (fragments) return words && withFragments(words, elements, fragments, heap);
  const query = elementQuery(kind, search);
  return query && satisfying(elements, query, heap.rows);
}

/** `document ->> 'key' = 'text'` holds for a string, and for a number or a boolean that prints so. */
function withField({ searchable, column }: Omit<SearchedRows, "heap">, condition: Expression): Found | undefined {
  const [field, sought] = isEquality(condition) ? condition.args : [];
  const [document, key] = field?.kind === "call" && field.name === "->>" && !column(field) ? field.args : [];
  if (!document || key?.kind !== "constant" || sought?.kind !== "constant") return undefined;
  const paths = searchable?.elements(document, "path");
  const text = unmarked(sought.value ?? "");
  const [quoted, bare] = [JSON.stringify(text), text].map((value) => pathElement(unmarked(key.value ?? ""), value));
  return paths && (paths.common(bare!) ?? paths.rowsWith(quoted!));
}

/** So many rows are put in order of their distance. The others follow in no order. */
const NEAREST_ROWS = 4096;
/** Of a larger table, only so many rows are looked at. */
const MEASURED_ROWS = 2 ** 18;

/** The rows in ascending order of a distance. Where that cannot be worked out, as for vectors, the order is random. */
export function nearestFirst({ heap, column, searchable }: SearchedRows, distance: Expression): Permutation {
  const rest = scattered(Math.max(1, heap.rows), seedOf(expressionKey(distance)));
  const { operand, sought } = searchIn(distance) ?? {};
  const to = sought && isConstant(sought) && extentKind(sought.type) ? extentOf(sought.type, sought.value) : undefined;
  if (!operand || !to) return rest;
  const [cells, values] = [searchable?.cells(operand), column(operand)];
  const nearest = cells ? nearestRows(cells, to, searchable!.heap, NEAREST_ROWS) : measured(values!, to);
  const ranks = new Map(nearest.map((row, rank) => [row, rank]));
  return {
    rowAt: (rank) => nearest[rank] ?? rest.rowAt(rank),
    rankOf: (row) => ranks.get(row) ?? Math.max(nearest.length, rest.rankOf(row)),
  };
}

function measured({ type, rows, valueAt, fidelity }: Column, to: Extent): number[] {
  const distances = spread(fidelity === "derived" ? rows : 0, MEASURED_ROWS).flatMap((row) => {
    const extent = extentOf(type, valueAt(row));
    return extent ? { row, distance: distanceBetween(extent, to) } : [];
  });
  return distances
    .sort((a, b) => a.distance - b.distance)
    .slice(0, NEAREST_ROWS)
    .map(({ row }) => row);
}
