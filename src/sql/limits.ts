/**
 * Limits on the size of the input. They are far above real schemas and dumps, and low enough that reading stays within
 * a worker thread's memory.
 */

export const MAX_FILE_BYTES = 256 * 2 ** 20;
/** The rows of a COPY do not count. The grammar's tree is some twenty times the size of its text. */
export const MAX_STATEMENT_BYTES = 4 * 2 ** 20;
/** The most INSERT … VALUES statements that are followed for one table. pg_dump --inserts writes one for each row. */
export const MAX_LITERAL_INSERTS = 1000;
export const MAX_INCLUDE_DEPTH = 16;
/** A limit on the depth alone is not enough: files that each include the next twice would be read 2^16 times. */
export const MAX_INCLUDES = 10_000;

export function beyondLimit(what: string, limitBytes: number): string {
  return `the ${what} is larger than the limit of ${limitBytes / 2 ** 20} MB`;
}
