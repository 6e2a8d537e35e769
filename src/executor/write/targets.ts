/** Finds the table, and the row in it, that a tuple is to be written to. */
import { memoize } from "../../common/lazy";
import { uniform } from "../../common/random";
import { isTableScan, scopeOf, type TableScan } from "../../planner/plan-walk";
import type { Table } from "../../schema/catalog";
import type { Evaluator } from "../expressions/evaluator";
import type { Tuple } from "../rows/tuple";
import { RowVersion, type Fields } from "./row-version";

export interface Target {
  table: Table;
  row: number;
}

/** The row that the scan with this alias gave, from whichever partition. Undefined on the NULL side of a join. */
export function targetReader(evaluator: Evaluator, alias: string): (tuple: Tuple) => Target | undefined {
  const readers = scansUnder(evaluator, alias).map((scan) => ({
    table: scan.table,
    rowOf: evaluator.rowOf(scan.alias),
  }));
  return (tuple) => {
    const found = readers.find(({ rowOf }) => rowOf(tuple) !== undefined);
    return found && { table: found.table, row: found.rowOf(tuple)! };
  };
}

function scansUnder(evaluator: Evaluator, alias: string): TableScan[] {
  const relation = evaluator.relationOf(alias);
  if (relation && isTableScan(relation)) return [relation];
  return relation && "inputs" in relation
    ? relation.inputs.flatMap((input) => scansUnder(evaluator, scopeOf(input)))
    : [];
}

/**
 * ExecFindPartition(). A row whose key is not known goes to the last range, as a new row mostly does, or else to any
 * partition.
 */
export function partitionRouter(): (table: Table, fields: Fields) => Table {
  const versionOf = memoize((table: Table) => new RowVersion(table));
  let draw = 0;
  return function route(table, fields): Table {
    if (table.members) return table.members[0]!.table();
    if (!table.partitioning?.partitions.length) return table;
    const { keys, partitions, partitionOf, strategy } = table.partitioning;
    versionOf(table).set(fields);
    const values = keys.map((key) => (key.kind === "column" ? fields.get(key.name) : versionOf(table).valueOf(key)));
    const known = values.every((value) => value !== undefined) ? partitionOf(values) : undefined;
    const guessed =
      strategy === "range"
        ? partitions.findLastIndex(({ bound }) => bound.kind === "range")
        : Math.floor(uniform(24, draw++) * partitions.length);
    return route(partitions.at(known ?? guessed)!.table(), fields);
  };
}
