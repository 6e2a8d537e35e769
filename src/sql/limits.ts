/** Far above what people bring, and low enough that reading stays within a worker's memory. */

export const MAX_FILE_BYTES = 256 * 2 ** 20;
/** The rows of a COPY do not count. The grammar's tree is some twenty times the size of its text. */
export const MAX_STATEMENT_BYTES = 4 * 2 ** 20;
/** Into one table. pg_dump --inserts writes one for each row. */
export const MAX_LITERAL_INSERTS = 1000;
export const MAX_INCLUDE_DEPTH = 16;
/** Files that each include the next twice would otherwise multiply within the depth. */
export const MAX_INCLUDES = 10_000;

export function beyondLimit(what: string, limitBytes: number): string {
  return `the ${what} is larger than the limit of ${limitBytes / 2 ** 20} MB`;
}
