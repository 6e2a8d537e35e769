/** Which of a table's values are in its TOAST table. */
import { typeStorage } from "../types/storage";
import { typeCategory } from "../types/types";
import type { Assumption } from "../common/assumption";
import type { Toast } from "../data/table-data";
import type { Column } from "../data/layout/column";
import { uniform } from "../common/random";
import { CHUNK_BYTES, toastOf } from "../access/heap/toast";
import { TOAST_POINTER_BYTES } from "../data/heap/tuple";
import type { AttributeDefinition, TableDefinition } from "./definition";
import { tupleAt } from "./script/load/load";

/** Where statistics show only pointers, a value is taken to have this many chunks: the fewest that most have. */
const ASSUMED_CHUNKS = 2;
const CHUNKS_PER_PAGE = 4;

export function toastIn(table: TableDefinition, rows: number, columns: ReadonlyMap<string, Column>): Toast | undefined {
  if (!table.attributes.some(isToastable)) return undefined;
  const stated = statedToast(table);
  if (stated)
    return toastOf(rows, (row) => new Map(uniform(11, row) < stated.share ? [[stated.name, stated.bytes]] : []));
  if (table.restored && ![...table.hints.columns.values()].some(({ shape }) => shape.widthBytes)) return undefined;
  return toastOf(rows, (row) => {
    const { outOfLineBytes } = tupleAt(table, columns, row);
    return new Map(
      table.attributes.flatMap(({ name }, at) => (outOfLineBytes[at] ? [[name, outOfLineBytes[at]]] : [])),
    );
  });
}

export function toastAssumption(table: TableDefinition): Assumption | undefined {
  const stated = statedToast(table);
  if (!stated) return undefined;
  const column = `${table.name}.${stated.name}`;
  const text = `${Math.round(100 * stated.share)}% of the values of ${column} are taken to be stored out of line, with ${stated.bytes} bytes each. To change that: -- scanlens: ${column} width=20k`;
  return { text, source: table.restored!.source };
}

function isToastable({ type }: AttributeDefinition): boolean {
  return typeStorage(type).lengthBytes < 0 && typeCategory(type) !== "fractional";
}

/** pg_stats counts a pointer's 18 bytes, and lists no value that is too wide. A snapshot has the TOAST table's size. */
function statedToast({
  attributes,
  restored,
  hints,
}: TableDefinition): { name: string; share: number; bytes: number } | undefined {
  const widthOf = ({ statistics }: AttributeDefinition): number => Number(statistics?.get("avg_width") ?? 0);
  const candidates = attributes.filter(isToastable).sort((a, b) => widthOf(b) - widthOf(a));
  const pointers = candidates.find(
    (each) =>
      widthOf(each) === TOAST_POINTER_BYTES &&
      !["histogram_bounds", "histogram_ranks", "most_common_freqs"].some((list) => each.statistics?.has(list)),
  );
  const name = (pointers ?? (restored?.toast && candidates[0]))?.name;
  if (!restored || name === undefined || hints.columns.get(name)?.shape.widthBytes) return undefined;
  if (!restored.toast) return { name, share: 1, bytes: ASSUMED_CHUNKS * CHUNK_BYTES };
  const bytesPerRow = (restored.toast.pages * CHUNKS_PER_PAGE * CHUNK_BYTES) / Math.max(1, restored.size.rows);
  const bytes = Math.round(Math.max(bytesPerRow, pointers ? 1 : ASSUMED_CHUNKS * CHUNK_BYTES));
  return { name, share: Math.min(1, bytesPerRow / bytes), bytes };
}
