/** The lines of a snapshot that come from the server's clock, and so may differ for an unchanged database. */
import { SETTINGS } from "../../settings/settings";
import { momentComment } from "../../sources/snapshot/moment";
import type { Session } from "../session";
import { measureCpu } from "./cpu-speed";
import { required } from "./steps";

/** A figure must move by this factor to replace the last import's. Less is noise on a shared host. */
const CLEAR_CHANGE = { "scanlens.cpu_speed": 1.5, "scanlens.page_fault": 2 };

/** `old` is the text of the snapshot that is being replaced. */
export async function readClock(session: Session, old: string): Promise<string[]> {
  const [row] = await session.rows<{ ms: number }>(
    "SELECT 1000 * pg_catalog.date_part('epoch', pg_catalog.now()) AS ms",
  );
  const cpu = await required(session, () => measureCpu(session));
  return [
    momentComment(row!.ms),
    steadyAssignment("scanlens.cpu_speed", cpu.speed, old),
    steadyAssignment("scanlens.page_fault", cpu.pageFaultUs, old),
  ];
}

export function steadyAssignment(name: keyof typeof CLEAR_CHANGE, measured: number, old: string): string {
  const { values } = SETTINGS[name];
  const start = `ALTER SYSTEM SET ${name} = `;
  const before = values.parse(new RegExp(`^${start}'(.*)';`, "m").exec(old)?.[1] ?? "") ?? NaN;
  const value = Math.min(values.max!, Math.max(values.min!, measured));
  const isClose = Math.max(value / before, before / value) < CLEAR_CHANGE[name];
  return `${start}'${values.show(isClose ? before : Number(value.toPrecision(2)))}';`;
}
