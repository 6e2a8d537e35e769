/** An import is a series of short steps. Each gives up its locks when it ends, and waits only briefly for one. */
import { LiveError } from "../error";
import type { Session } from "../session";

/** A step that waits holds the locks that it has already, and so may hold up a migration and all behind that. */
export const LOCK_TIMEOUT_MS = 2000;
const LOCK_NOT_AVAILABLE = "55P03";
/** Few enough for the server's lock table, and enough to save round trips. */
const RELATIONS_PER_STEP = 100;

/** The catalogs' statistics may be stale. Only lookups by index keep a step's time apart from the catalogs' size. */
const ONLY_LOOKUPS = { enable_seqscan: "off", enable_hashjoin: "off", enable_mergejoin: "off" };

const LOCKED = `
  SELECT string_agg(DISTINCT relation::regclass::text, ', ') AS names
  FROM (SELECT relation FROM pg_catalog.pg_locks JOIN pg_catalog.pg_database d ON d.oid = database
        WHERE mode = 'AccessExclusiveLock' AND datname = current_database() ORDER BY relation LIMIT 5) locked`;

export function isLockTimeout(error: LiveError): boolean {
  return error.sqlState === LOCK_NOT_AVAILABLE;
}

/** A step without which the snapshot would be incomplete. Its failure ends the import. */
export async function required<T>(session: Session, work: () => Promise<T>): Promise<T> {
  const result = await session.attempt(work);
  if (!(result instanceof LiveError)) return result;
  if (!isLockTimeout(result)) throw result;
  const [locked] = await session.rows<{ names: string | null }>(LOCKED);
  const waited = `gave up after ${LOCK_TIMEOUT_MS / 1000} s of waiting for a lock`;
  throw new LiveError(
    "timeout",
    `${waited}: another session has locked ${locked?.names ?? "a table"}; try again later`,
  );
}

/** Reads the catalogs for a few relations at a time. `onStep` is given the share that is done. */
export async function inSteps<Item, Row>(
  session: Session,
  items: readonly Item[],
  onStep: (share: number) => void,
  read: (some: Item[]) => Promise<Row[]>,
): Promise<Row[]> {
  const results = [];
  for (let done = 0; done < items.length; done += RELATIONS_PER_STEP) {
    onStep(done / items.length);
    results.push(
      await required(session, async () => {
        await session.set(ONLY_LOOKUPS);
        return read(items.slice(done, done + RELATIONS_PER_STEP));
      }),
    );
  }
  return results.flat();
}
