/** Writes the tables' samples into the snapshot, with their listed values hidden as those of pg_stats are. */
import { sampleComment } from "../../../sources/snapshot/sample-format";
import { joinArray } from "../../../types/array-literal";
import type { ColumnRow, Described, ValueArguments } from "../statistics";
import type { DescribedColumn, TableSample } from "./describe";

/** Each column's listed values as a row of pg_stats, so that they get the same stand-ins as the values there. */
export function listedRows(samples: Iterable<TableSample>): Map<DescribedColumn, ColumnRow> {
  const arrayOf = (texts: string[]): string | null => (texts.length > 0 ? joinArray(texts) : null);
  return new Map(
    [...samples].flatMap(({ columns }) =>
      columns.map((column) => {
        const { row, common, bounds } = column.listed;
        const lists = {
          most_common_vals: arrayOf(common),
          histogram_bounds: arrayOf(bounds),
          most_common_elems: null,
          areBoundsRounded: true,
        };
        return [column, { ...row, avg_width: row.avg_width ?? UNKNOWN_WIDTH_BYTES, ...lists }] as const;
      }),
    ),
  );
}

/** As get_typavgwidth guesses. */
const UNKNOWN_WIDTH_BYTES = "32";

export function sampleComments(
  { schema, name: table }: Described,
  { heap, columns, indexes }: TableSample,
  valuesOf: (column: DescribedColumn) => ValueArguments,
): string[] {
  return [
    sampleComment({ kind: "heap", schema, table, ...heap }),
    ...columns.map((column) => {
      const { listed, ...stored } = column;
      const given: ValueArguments = { avg_width: listed.row.avg_width ?? UNKNOWN_WIDTH_BYTES, ...valuesOf(column) };
      const values = Object.fromEntries(
        Object.entries(given).flatMap(([name, text]) => (text === undefined ? [] : [[name, text]])),
      );
      return sampleComment({ kind: "column", schema, table, ...stored, values });
    }),
    ...indexes.map((index) => sampleComment({ kind: "index", schema, table, ...index })),
  ];
}
