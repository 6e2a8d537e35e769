/** The values of a row that is being written, as far as they are known, and in the terms of the table's own description. */
import { memoize } from "../../common/lazy";
import { standInFor, withStandIns } from "../../data/hidden/constants";
import type { Column } from "../../data/layout/column";
import { compile } from "../../expression/evaluate";
import type { Expression, Value } from "../../expression/expression";
import { columnsOf } from "../../expression/tree";
import type { Table } from "../../schema/catalog";
import { compareValues } from "../../types/values";

/** By column. A value that is not known is undefined. */
export type Fields = ReadonlyMap<string, Value | undefined>;

export class RowVersion {
  /** The columns that differ from the old version's, as HeapDetermineColumnsInfo() finds them. */
  changed = new Set<string>();
  private fields: Fields = new Map();
  private old: number | undefined;

  private readonly columnNamed = memoize((name: string): Column | undefined => {
    const { attributes, data } = this.table;
    return attributes
      .filter((each) => each.name === name)
      .map(({ type }) => data.column({ kind: "column", name, type }))[0];
  });

  private readonly compiled = memoize((expression: Expression) => ({
    columns: [...columnsOf(expression)],
    stored: this.table.data.column(expression),
    compute: compile(
      withStandIns(expression, (operand) =>
        operand.kind === "column" ? [this.columnNamed(operand.name) ?? []].flat() : [],
      ),
      (part) => (part.kind === "column" ? () => this.described(part.name)! : undefined),
    ),
  }));

  constructor(private readonly table: Table) {}

  set(fields: Fields, old?: number): void {
    [this.fields, this.old] = [fields, old];
    const differs = (name: string): boolean => {
      const [value, was] = old === undefined ? [] : [this.described(name), this.columnNamed(name)?.valueAt(old)];
      return value === undefined || was === undefined || compareValues(value, was) !== 0;
    };
    this.changed = new Set([...fields.keys()].filter(differs));
  }

  /** As the statement gives it. */
  field(name: string): Value | undefined {
    return this.fields.get(name);
  }

  /** Of an index's key or predicate. */
  valueOf(expression: Expression): Value | undefined {
    const { columns, stored, compute } = this.compiled(expression);
    if (stored && this.old !== undefined && !columns.some((name) => this.changed.has(name)))
      return stored.valueAt(this.old);
    const isHidden = expression.kind === "call" && columns.some((name) => this.columnNamed(name)?.hidden);
    return isHidden || columns.some((name) => this.described(name) === undefined) ? undefined : compute?.(0);
  }

  /** Where the column has stand-ins, so does the new value. */
  private described(name: string): Value | undefined {
    const column = this.columnNamed(name);
    if (!this.fields.has(name)) return this.old === undefined ? undefined : column?.valueAt(this.old);
    const value = this.fields.get(name);
    return value !== undefined && column?.hidden ? standInFor(column, "=", value) : value;
  }
}
