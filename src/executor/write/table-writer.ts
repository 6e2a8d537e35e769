/** Writes a table's rows and their index entries: ExecInsert() and ExecUpdate(), with ExecInsertIndexTuples() in execIndexing.c. */
import { tupleBytesOf } from "../../access/heap/free-space";
import { HeapWriter, type NewTuple } from "../../access/heap/write";
import type { Inserter } from "../../access/insert";
import { accessMethodOf } from "../../access/methods";
import { PageWriter, type WriteContext } from "../../access/page-writer";
import { memoize } from "../../common/lazy";
import { mix, seedOf, uniform } from "../../common/random";
import { heapTuple, TOAST_POINTER_BYTES } from "../../data/heap/tuple";
import { isStandIn } from "../../data/hidden/values";
import { columnsOf } from "../../expression/tree";
import type { Index, Table } from "../../schema/catalog";
import { isMoment, typeCategory } from "../../types/types";
import { RowVersion, type Fields } from "./row-version";

/** A column that follows the heap's order so closely is taken to go on rising. */
const RISING_CORRELATION = 0.9;

export class TableWriter {
  readonly heap: HeapWriter;
  private readonly version: RowVersion;
  private readonly inserters = new Map<Index, Inserter>();
  private versions: number;
  /** The columns that decide an index's entries. */
  private readonly columnsIn = memoize(({ keys, predicate, include }: Index) => [
    ...[...keys.map(({ expression }) => expression), ...predicate].flatMap((part) => [...columnsOf(part)]),
    ...include,
  ]);

  constructor(
    private readonly context: WriteContext,
    private readonly table: Table,
    seed: number,
  ) {
    this.versions = seed;
    this.heap = new HeapWriter(context, table);
    this.version = new RowVersion(table);
  }

  insert(fields: Fields, isCopied: boolean): void {
    this.version.set(fields);
    const block = this.heap.insert(this.tuple(), isCopied);
    for (const index of this.table.indexes) this.addEntry(index, block);
  }

  /** A HOT update stays on its page and changes no indexed column. Only summarizing indexes hear of it. */
  update(row: number, fields: Fields): boolean {
    const { version, table } = this;
    version.set(fields, row);
    const [oldBlock, block] = [table.data.heap.blockOf(row), this.heap.update(row, this.tuple(), version.changed)];
    const isChanged = (index: Index): boolean => this.columnsIn(index).some((name) => version.changed.has(name));
    const isHot =
      block === oldBlock && !table.indexes.some((index) => !accessMethodOf(index).summarizing && isChanged(index));
    for (const index of table.indexes)
      if (!isHot || isChanged(index)) this.addEntry(index, block, isChanged(index) ? undefined : oldBlock);
    return isHot;
  }

  /** ExecCheckIndexConstraints(). Without `columns`, any unique index is an arbiter. A key that is not known is new. */
  conflictOf(fields: Fields, columns: readonly string[]): number | undefined {
    this.version.set(fields);
    const arbiters = this.table.indexes.filter(
      (index) => index.unique && columns.every((name) => this.columnsIn(index).includes(name)),
    );
    for (const index of arbiters) {
      const values = index.keys.map(({ expression }) => this.version.valueOf(expression));
      const row = values.every((value) => value !== undefined && value !== null)
        ? this.inserterOf(index).find?.(values)
        : undefined;
      if (row !== undefined && !this.table.data.dead?.has(row)) return row;
    }
    return undefined;
  }

  /** Each row that was written stands for `scale` of them. */
  finish(scale: number): void {
    for (const inserter of this.inserters.values()) inserter.finish?.(scale);
  }

  private addEntry(index: Index, block: number, oldBlock?: number): void {
    const { version, table } = this;
    const seed = mix(seedOf(index.name), this.versions);
    const passes = index.predicate.map((condition) => version.valueOf(condition));
    if (passes.some((value) => value === false || value === null)) return;
    if (passes.includes(undefined) && uniform(seed, 1) * table.statistics.rows > index.statistics.rows) return;
    const values = index.keys.map(({ expression }) => version.valueOf(expression));
    const isLast = values.includes(undefined) && this.isRising(index, values.indexOf(undefined));
    this.inserterOf(index).insert({ values, isLast, block, oldBlock, seed });
  }

  /** Whether new values of a key are taken to come from a sequence or a clock. */
  private isRising({ keys, unique }: Index, key: number): boolean {
    const { expression } = keys[key]!;
    const isSerial = unique && keys.length === 1 && typeCategory(expression.type) === "integer";
    return (
      isSerial ||
      isMoment(expression.type) ||
      (this.table.statistics.of(expression)?.correlation ?? 0) > RISING_CORRELATION
    );
  }

  private inserterOf(index: Index): Inserter {
    const { context, table } = this;
    if (!this.inserters.has(index)) {
      const file =
        accessMethodOf(index).fileOf?.(index, context) ?? context.file(index, "index", index.statistics.pages);
      const pages = new PageWriter(context, file, { name: index.name, kind: "index" }, !table.isUnlogged);
      this.inserters.set(index, accessMethodOf(index).beginInsert(index, { context, table, pages }));
    }
    return this.inserters.get(index)!;
  }

  /** A value that is not known is as large as those that the column has. */
  private tuple(): NewTuple {
    const { table, version } = this;
    const { heap, toast } = table.data;
    const anyRow = Math.floor(uniform(23, ++this.versions) * heap.rows);
    let [changedBytes, outOfLineBytes] = [0, 0];
    const fieldBytes = table.attributes.map(({ name, type }, at) => {
      if (!version.changed.has(name)) return this.heap.fieldBytes[at]!;
      const value = version.field(name);
      const known = value === undefined || isStandIn(value) ? undefined : heapTuple([{ type, value }]);
      const moved = known ? known.outOfLineBytes[0] : toast?.chunksOf(name, anyRow)?.bytes;
      const bytes = moved ? TOAST_POINTER_BYTES : (known?.fieldBytes[0] ?? this.heap.fieldBytes[at]!);
      outOfLineBytes += moved ?? 0;
      changedBytes += bytes;
      return bytes;
    });
    return { bytes: tupleBytesOf(table, fieldBytes), changedBytes, outOfLineBytes };
  }
}
