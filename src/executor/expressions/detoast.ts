/** Fetching values that are stored out of line, as in PostgreSQL 18's detoast.c and heaptoast.c. Omitted: slices. */
import type { Toast } from "../../data/table-data";
import { isParam, writtenOperands, type ColumnReference, type Expression } from "../../expression/expression";
import { walker } from "../../expression/tree";
import { unique } from "../../expression/lists";
import { SUBPLAN } from "../../planner/plan";
import type { Execution } from "../execution";
import type { Tuple } from "../rows/tuple";

/** These are answered from the pointer that stands in for the value. */
const READ_NO_VALUE = new Set(["count", "octet_length", "pg_column_size", "pg_column_compression", SUBPLAN]);

/** Stacked views can multiply the uses without end. Beyond this many, each column counts only once more. */
const MAX_USES = 1000;

/** The columns whose values an expression needs, once for each use. One that is only passed on stays a pointer. */
export function valuesNeededBy(expression: Expression): ColumnReference[] {
  return walker<ColumnReference[]>((node, walk) => {
    const needsNoValue = node.kind === "nullTest" || ("name" in node && READ_NO_VALUE.has(node.name));
    const uses = (isParam(node) ? [] : writtenOperands(node)).flatMap((part) => {
      if (part.kind === "column") return needsNoValue ? [] : [part];
      return part.kind === "aggregate" ? [] : walk(part);
    });
    return uses.length > MAX_USES ? [...uses.slice(0, MAX_USES), ...unique(uses.slice(MAX_USES))] : uses;
  })(expression);
}

/** A fetch for each use of a column that has such values. PostgreSQL does not remember one that it has fetched. */
export function detoasters(
  execution: Execution,
  columns: readonly ColumnReference[],
  scope: string,
): ((tuple: Tuple) => void)[] {
  const { evaluator } = execution.planRows;
  return columns
    .flatMap((column) => evaluator.origins(column, scope))
    .flatMap(({ alias, table, expression }) => {
      const { toast } = table.data;
      const { name } = expression as ColumnReference;
      if (!toast?.columns.has(name)) return [];
      const rowOf = evaluator.rowOf(alias);
      return (tuple: Tuple): void => {
        const row = rowOf(tuple);
        const chunks = row === undefined ? undefined : toast.chunksOf(name, row);
        if (chunks) fetch(execution, toast, chunks);
      };
    });
}

function fetch(
  execution: Execution,
  toast: Toast,
  { from, to, bytes }: NonNullable<ReturnType<Toast["chunksOf"]>>,
): void {
  const { backend, host } = execution;
  const { index, heap } = toast;
  const [indexFile, heapFile] = [execution.file(index, "index", index.blocks), execution.heapFile(toast)];
  const indexBlocks = index.blocksFor(from, to);
  for (const block of indexBlocks) backend.release(backend.readBuffer(indexFile, block));
  for (let block = heap.blockOf(from); block <= heap.blockOf(to - 1); block++)
    backend.release(backend.readBuffer(heapFile, block));
  backend.countDetoast(indexBlocks.length + heap.blockOf(to - 1) - heap.blockOf(from) + 1);
  backend.spend(host.detoastUs + indexBlocks.length * host.indexPageUs + (bytes / 1024) * host.detoastKbUs);
}
