/** The order in which migration tools apply a folder's files. */

/** golang-migrate, Diesel, Hasura and yoyo; Postgrator; Flyway's undo; Sqitch. */
const UNDOES =
  /(^|[/\\.])(down|rollback|undo)\.\w*sql$|(^|[/\\])(\d+\.undo\.[^/\\]*|U[\d._]+__[^/\\]*|(revert|verify)[/\\].*)$/;
/** As in `002_votes-down.sql`. Such a name may just as well end in the word: `002_index_thumbs_down.sql`. */
const MAY_UNDO = /[_-](down|rollback|undo)(?=\.\w*sql$)/;
/** Flyway runs these after all the versioned ones. */
const REPEATABLE = /(^|[/\\])R__[^/\\]*$/;

export const SQL_FILE = /\.(sql|psql|pgsql)$/i;

/** Numbers in names count as numbers, so 2 comes before 10. Files that undo a migration are left out. */
export function inMigrationOrder(paths: readonly string[]): string[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  // V1__a comes before V1.1__b.
  const keyOf = (path: string): string => path.replace("__", " ");
  const all = new Set(paths);
  const hasCounterpart = (path: string): boolean =>
    MAY_UNDO.test(path) && ["", "_up", "-up", "_do", "-do"].some((ending) => all.has(path.replace(MAY_UNDO, ending)));
  return paths
    .filter((path) => !UNDOES.test(path) && !hasCounterpart(path))
    .sort((a, b) => Number(REPEATABLE.test(a)) - Number(REPEATABLE.test(b)) || compare(keyOf(a), keyOf(b)));
}
