/** The order in which migration tools apply a folder's files. */

/** golang-migrate, Diesel and Hasura; Flyway's undo; Sqitch. */
const UNDOES = /(^|[/\\._-])(down|rollback|undo)\.\w*sql$|(^|[/\\])(U[\d._]+__[^/\\]*|(revert|verify)[/\\].*)$/;
/** Flyway runs these after all the versioned ones. */
const REPEATABLE = /(^|[/\\])R__[^/\\]*$/;

export const SQL_FILE = /\.(sql|psql|pgsql)$/i;

/** Numbers in names count as numbers, so 2 comes before 10. Files that undo a migration are left out. */
export function inMigrationOrder(paths: readonly string[]): string[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  // V1__a comes before V1.1__b.
  const keyOf = (path: string): string => path.replace("__", " ");
  return paths
    .filter((path) => !UNDOES.test(path))
    .sort((a, b) => Number(REPEATABLE.test(a)) - Number(REPEATABLE.test(b)) || compare(keyOf(a), keyOf(b)));
}
