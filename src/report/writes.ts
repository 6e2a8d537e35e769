/** Where a statement's writes go, and what its locks block. */
import { groupBy } from "../common/group-by";
import { elapsedUs } from "../engine/counters";
import type { Instrumentation, Simulation } from "../executor/simulate";
import { sum } from "../planner/cost";
import type { Utility } from "../planner/plan";
import { isTableScan, plansIn, type AnyPlan } from "../planner/plan-walk";
import { BLOCK_BYTES } from "../settings/profile";
import { LOCK_MODES, type LockMode } from "../sql/utility-syntax";
import { rounded } from "./explain-json";
import { formatBytes, formatCount, formatTime } from "./format";
import { nodesOf, scansOf } from "./plan-tree";
import type { Lock, TriggerRun, Writes } from "./prediction";

/** From the table of conflicts in lock.c. The weakest two come with locks on rows. */
const BLOCKED: Partial<Record<LockMode, string>> = {
  RowShareLock: "writes to its rows",
  RowExclusiveLock: "writes to its rows",
  ShareLock: "writes",
  ShareRowExclusiveLock: "writes",
  ExclusiveLock: "writes",
  AccessExclusiveLock: "reads and writes",
};

/** Undefined for a statement that only reads. `laterMs` gives the time that the rest of its transaction takes. */
export function writesOf(simulation: Simulation, laterMs: () => number): Writes | undefined {
  const { root, counters } = simulation;
  const taken = plansIn(root.plan).flatMap(locksOf);
  if (root.plan.type !== "Utility" && taken.every(({ mode }) => mode === "AccessShareLock")) return undefined;
  const durationMs = elapsedUs(counters) / 1000 + laterMs();
  const strength = ({ mode }: Pick<Lock, "mode">): number => LOCK_MODES.indexOf(mode);
  const byStrength = taken.sort((a, b) => strength(b) - strength(a));
  const detail = (key: string): number => sum(nodesOf(root).map(({ details }) => Number(details[key] ?? 0)));
  return {
    effect: root.plan.type === "Utility" ? effectOf(root) : undefined,
    rows: sum(["Inserted", "Updated", "Deleted"].map((what) => detail(`Tuples ${what}`))),
    dirtied: counters.dirtied,
    walBytes: counters.walBytes,
    walImageBytes: counters.walImageBytes,
    newBytes: BLOCK_BYTES * (root.plan.type === "Utility" ? detail("New Blocks") : counters.extended),
    relations: relationsOf(simulation),
    triggers: triggersOf(root),
    locks: [...groupBy(byStrength, ({ relation }) => relation).values()].map(([lock]) => ({
      ...lock!,
      blocks: BLOCKED[lock!.mode],
      durationMs,
    })),
  };
}

function locksOf(plan: AnyPlan): Utility["locks"] {
  if (plan.type === "Utility") return plan.locks;
  if (plan.type === "ModifyTable") return [{ relation: plan.modifies.table.name, mode: "RowExclusiveLock" }];
  if (isTableScan(plan)) return [{ relation: plan.table.whole.name, mode: "AccessShareLock" }];
  if (plan.type !== "LockRows") return [];
  return plansIn(plan.input).flatMap((node) =>
    "alias" in node && plan.aliases.includes(node.alias)
      ? locksOf(plansIn(node).find(isTableScan) ?? node).map((lock) => ({ ...lock, mode: "RowShareLock" }))
      : [],
  );
}

function effectOf(root: Instrumentation): Writes["effect"] {
  const steps = nodesOf(root).flatMap(({ plan, details }) =>
    plan.type === "Maintenance" ? { ...plan.work, newBlocks: Number(details["New Blocks"] ?? 0) } : [],
  );
  const blocksOf = (kinds: RegExp): number[] =>
    steps.filter(({ kind }) => kinds.test(kind)).map(({ newBlocks }) => newBlocks);
  if (blocksOf(/Rewrite|Copy/).length > 0) return { verb: "rewrites", bytes: BLOCK_BYTES * sum(blocksOf(/./)) };
  if (blocksOf(/Fill/).length > 0) return { verb: "writes", bytes: BLOCK_BYTES * sum(blocksOf(/./)) };
  if (root.children.length === 0) return { verb: "changes only the catalog", bytes: 0 };
  const heaps = new Set(scansOf(root).map(({ plan }) => plan.table.data.heap));
  const scanned =
    heaps.size > 0 ? [...heaps].map(({ blocks }) => blocks) : root.children.map(({ hits, reads }) => hits + reads);
  return { verb: "scans", bytes: BLOCK_BYTES * sum(scanned) };
}

/** A long statement writes only a sample of its rows, so those shares are scaled to the totals. */
function relationsOf({ written, counters }: Simulation): Writes["relations"] {
  const totalOf = (own: Simulation["written"], figure: "dirtied" | "walBytes"): number => {
    const over = (all: typeof own, how: "byRow" | "inBulk"): number => sum(all.map((each) => each[how][figure]));
    const scale = Math.max(0, counters[figure] - over(written, "inBulk")) / Math.max(1, over(written, "byRow"));
    return over(own, "inBulk") + scale * over(own, "byRow");
  };
  return [...groupBy(written, ({ name, kind }) => `${kind} ${name}`).values()]
    .map((own) => ({
      name: own[0]!.name,
      kind: own[0]!.kind,
      dirtied: totalOf(own, "dirtied"),
      walBytes: totalOf(own, "walBytes"),
    }))
    .filter(({ dirtied, walBytes }) => dirtied + walBytes > 0)
    .sort((a, b) => b.walBytes - a.walBytes);
}

/** The queries that the triggers of ModifyTable nodes run, each with its trigger's name. */
export function triggerQueries(root: Instrumentation): { name: string; run: Instrumentation }[] {
  return nodesOf(root).flatMap(({ plan, children }) =>
    (plan.type === "ModifyTable" ? (plan.subPlans ?? []) : []).flatMap(({ trigger, plan: query }) =>
      children.flatMap((run) =>
        trigger !== undefined && run.plan === query && run.loops > 0 ? { name: trigger, run } : [],
      ),
    ),
  );
}

/** A trigger's figures include those of the triggers that it sets off. */
function triggersOf(root: Instrumentation): TriggerRun[] {
  return [...groupBy(triggerQueries(root), ({ name }) => name)]
    .map(([name, queries]) => {
      const runs = queries.map(({ run }) => run);
      const outermost = runs.filter((run) => !runs.some((other) => other !== run && nodesOf(other).includes(run)));
      const total = (figure: "reads" | "walBytes" | "timeUs"): number => sum(outermost.map((run) => run[figure]));
      const calls = Math.max(...runs.map(({ loops }) => loops));
      return { name, calls, reads: total("reads"), walBytes: total("walBytes"), timeMs: total("timeUs") / 1000 };
    })
    .sort((a, b) => b.timeMs - a.timeMs);
}

export function writesKeys({ effect, newBytes, relations, triggers, locks }: Writes): object {
  return {
    ...(effect && { Effect: effect.verb }),
    "New Bytes": Math.round(newBytes),
    Locks: locks.map(({ relation, mode, durationMs }) => ({
      Relation: relation,
      Mode: mode,
      Duration: rounded(durationMs, 3),
    })),
    Writes: relations.map(({ name, kind, dirtied, walBytes }) => ({
      Relation: name,
      Kind: kind,
      "Shared Dirtied Blocks": Math.round(dirtied),
      "WAL Bytes": Math.round(walBytes),
    })),
    Triggers: triggers.map(({ name, calls, timeMs }) => ({
      "Trigger Name": name,
      Time: rounded(timeMs, 3),
      Calls: Math.round(calls),
    })),
  };
}

export function writesLines({ relations, triggers, locks }: Writes): string[] {
  return [
    ...triggers.map(
      ({ name, calls, timeMs }) => `Trigger ${name}: time=${timeMs.toFixed(3)} calls=${Math.round(calls)}`,
    ),
    ...relations.map(
      ({ name, kind, dirtied, walBytes }) =>
        `Writes to ${kind === "TOAST" ? "TOAST of " : ""}${name}: dirtied=${formatCount(dirtied)} WAL=${formatBytes(walBytes)}`,
    ),
    ...locks
      .filter(({ mode }) => mode !== "AccessShareLock")
      .map(
        ({ relation, mode, blocks = "only DDL", durationMs }) =>
          `Lock on ${relation}: ${mode}, blocks ${blocks} for ${formatTime(durationMs)}`,
      ),
  ];
}
