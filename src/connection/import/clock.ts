/** The lines of a snapshot that come from the server's clock, and so may differ for an unchanged database. */
import { momentComment } from "../../sources/snapshot/moment";
import type { Session } from "../session";

/** `old` is the text of the snapshot that is being replaced. */
export async function readClock(session: Session, _old: string): Promise<string[]> {
  const [row] = await session.rows<{ ms: number }>(
    "SELECT 1000 * pg_catalog.date_part('epoch', pg_catalog.now()) AS ms",
  );
  return [momentComment(row!.ms)];
}
