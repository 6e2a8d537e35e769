/** What matters most about a statement that writes, where that is not the finding of its rows. */
import { elapsedUs } from "../engine/counters";
import type { Simulation } from "../executor/simulate";
import { sum } from "../planner/cost";
import { formatBytes, formatCount, formatCounted, formatShare, formatTime } from "./format";
import { exclusive, mainScan, nodesOf, scansOf } from "./plan-tree";
import type { Diagnosis, Lock, Writes } from "./prediction";
import { triggerQueries } from "./writes";

export function diagnoseWrites(simulation: Simulation, writes: Writes): Diagnosis | undefined {
  if (writes.effect) return ofUtility(writes.effect, writes);
  const { root, counters } = simulation;
  const timeMs = elapsedUs(counters) / 1000;
  const [trigger] = writes.triggers;
  if (trigger && trigger.timeMs > timeMs / 2) {
    const text = `${trigger.name} runs ${formatCounted(trigger.calls, "time")}, and takes ${formatShare(trigger.timeMs / timeMs)} of the time.`;
    const scan = mainScan(root);
    const owner = triggerQueries(root).findLast(({ run }) => scansOf(run).includes(scan!));
    const isForeignKey = nodesOf(root).some(({ plan }) =>
      plan.subPlans?.some((each) => each.plan === owner?.run.plan && each.function?.startsWith("RI_FKey")),
    );
    return scan?.plan.type === "Seq Scan" && isForeignKey
      ? {
          title: "A foreign key without an index",
          text: `${text} For each row, ${owner!.name} scans all of ${scan.plan.table.name}.`,
        }
      : { title: "Bound by a trigger", text };
  }
  const modifying = nodesOf(root).filter(({ plan }) => plan.type === "ModifyTable");
  const findingUs = sum(scansOf(root).map((scan) => exclusive(scan, "timeUs")));
  if (modifying.length === 0 || writes.walBytes === 0 || findingUs > elapsedUs(counters) / 2) return undefined;
  const detail = (key: string): number => sum(modifying.map(({ details }) => Number(details[key] ?? 0)));
  const [updated, hot] = [detail("Tuples Updated"), detail("HOT Updates")];
  const ofIndexes = sum(writes.relations.filter(({ kind }) => kind === "index").map(({ walBytes }) => walBytes));
  const sentences = [
    `${formatCounted(writes.rows, "row")} written, on ${formatCounted(writes.dirtied, "page")}, for ${formatBytes(writes.walBytes)} of WAL.`,
    `Full-page images are ${formatShare(writes.walImageBytes / writes.walBytes)} of that, and indexes ${formatShare(ofIndexes / writes.walBytes)}.`,
    ...(updated > hot
      ? [`${formatCount(updated - hot)} of the updates are not HOT, and so add entries to the indexes.`]
      : []),
  ];
  return { title: "Bound by its writes", text: sentences.join(" ") };
}

const TITLES = {
  rewrites: "Rewrites the table",
  writes: "Writes a new table",
  scans: "Scans the table",
  "changes only the catalog": "Changes only the catalog",
};

function ofUtility({ verb }: NonNullable<Writes["effect"]>, { locks, newBytes }: Writes): Diagnosis {
  const [{ relation, mode, blocks, durationMs }] = locks as [Lock];
  const sentences = [
    `Its ${mode} on ${relation} blocks ${blocks ?? "only DDL and VACUUM"} for ${formatTime(durationMs)}.`,
    ...(newBytes > 0 ? [`The new files need ${formatBytes(newBytes)} of disk.`] : []),
    ...(blocks ? ["While it waits for that lock, others queue behind it, so set lock_timeout."] : []),
  ];
  return { title: TITLES[verb], text: sentences.join(" ") };
}
