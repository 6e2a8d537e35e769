/** Remedies that are settings: memory, the planner's switches, and I/O. */
import { plansIn, type AnyPlan } from "../../planner/plan-walk";
import { nodesOf } from "../../report/plan-tree";
import { BLOCK_BYTES } from "../../settings/profile";
import { resolveServer, standsFor, type Assignment, type Assignments, type SettingName } from "../../settings/settings";
import { exactBitmapBytes } from "../../executor/nodes/scan/bitmap";
import { attempt, Unsupported } from "../../common/unsupported";
import type { ScenarioRunner } from "../compare/runner";
import { bestChanges } from "../compare/best";
import { changeLabel } from "../compare/factors";
import { greatestNeed, needOf, type Need } from "../compare/tunables";
import { BASELINE } from "../compare/scenario";
import { changeStatements, type SqlFormat } from "../compare/sql";
import { aboveQuery } from "./insertion";
import { MIN_SPEED_UP, type Baseline, type Candidate } from "./remedy";
import { usesGenericPlan } from "../plan-cache";

const MB = 2 ** 20;
/** Rows take up to about this many times the room in memory that they do in a temporary file. */
const MEMORY_PER_TEMP_BYTE = 4;

export function memoryCandidates({ runner, root, query }: Baseline): Candidate[] {
  const nodes = nodesOf(root);
  const lossy = nodes.filter(({ details }) => Number(details["Lossy Heap Blocks"]) > 0);
  const pages = lossy.map(({ details }) => Number(details["Lossy Heap Blocks"]) + Number(details["Exact Heap Blocks"]));
  const wanted = [
    { title: "keep the bitmap exact", bytes: exactBitmapBytes(Math.max(0, ...pages) + 1) * Number(pages.length > 0) },
    { title: "avoid temporary files", bytes: MEMORY_PER_TEMP_BYTE * root.tempWritten * BLOCK_BYTES },
  ];
  return wanted
    .filter(({ bytes }) => bytes > query.settings.work_mem * 1024 && bytes < 4096 * MB)
    .map(({ title, bytes }) => {
      const value = bytes < MB ? `${Math.ceil(bytes / 1024)}kB` : `${Math.ceil(bytes / MB)}MB`;
      const price =
        "That much memory for each sort, hash or bitmap, in each process. Set it for this query, not for the server.";
      return {
        kind: "work_mem",
        title: `Raise work_mem to ${value}, to ${title}`,
        ...setting(runner, [["work_mem", value]], price),
      };
    });
}

const SWITCHES: Partial<Record<AnyPlan["type"], SettingName>> = {
  "Seq Scan": "enable_seqscan",
  "Index Scan": "enable_indexscan",
  "Index Only Scan": "enable_indexscan",
  "Bitmap Heap Scan": "enable_bitmapscan",
  "Nested Loop": "enable_nestloop",
  "Hash Join": "enable_hashjoin",
  "Merge Join": "enable_mergejoin",
  Sort: "enable_sort",
};

/** Switches off each kind of node that the plan uses, in case the planner's second choice is really faster. */
export function planCandidates({ runner, plan }: Baseline): Candidate[] {
  const used = [...new Set(plansIn(plan).flatMap(({ type }) => SWITCHES[type] ?? []))];
  const indexless = ["enable_indexscan", "enable_bitmapscan"] as const;
  const sets = [...used.map((name) => [name]), ...(indexless.some((name) => used.includes(name)) ? [indexless] : [])];
  return sets.map((names) => ({
    kind: "plan",
    title: "Use a plan that the planner rejects",
    ...setting(
      runner,
      names.map((name) => [name, "off"]),
      "It overrides the planner for every query in the session, so use SET LOCAL. With other values or a warm cache, the planner may be right.",
    ),
  }));
}

export function planCacheCandidates({ runner, query, select }: Baseline): Candidate[] {
  if (!usesGenericPlan(query, select)) return [];
  const price =
    "Each run is planned anew. Set it for this query or its role, since other prepared statements gain from their generic plans.";
  return [
    {
      kind: "plan_cache_mode",
      title: "Plan each run for its values",
      ...setting(runner, [["plan_cache_mode", "force_custom_plan"]], price),
    },
  ];
}

const PRICES: Record<Need, string> = {
  SET: "It changes how every scan in the session reads, so set it for this query alone.",
  reload: "A reload of the server's configuration.",
  kernel: "A change to the kernel's read-ahead, as root, for everything on the device.",
  restart: "A restart of the server.",
};

/** The search takes dozens of predictions, so it is made only where reading takes enough of the time. */
export function ioCandidates({ runner, options }: Baseline): Candidate[] {
  const now = runner.run(BASELINE, options);
  if ("reason" in now || now.timeMs < MIN_SPEED_UP * (now.timeMs - now.ioWaitMs)) return [];
  const changes = bestChanges(runner, now.timeMs, options);
  if (changes.length === 0) return [];
  const title = `Set ${changes.map(changeLabel).join(", ")}`;
  return [{ kind: "settings", title, ...setting(runner, changes, PRICES[greatestNeed(changes)]) }];
}

function setting(runner: ScenarioRunner, changes: Assignments, cost: string): Omit<Candidate, "kind" | "title"> {
  const statements = statementsFor(runner, changes);
  const overridden = changes.map(([name]) => name).filter((name) => runner.overridden.includes(name));
  const price =
    overridden.length > 0 ? `${cost} To see it here, leave out --set ${overridden.join(" and --set ")}.` : cost;
  return {
    sql: statements.join("\n"),
    edit: aboveQuery(runner, statements),
    scenario: { changes },
    price: () => ({ price }),
  };
}

/**
 * What a server takes: ALTER SYSTEM for the settings that need it, and SET for the others. A SET above or one of the
 * editor's settings overrides ALTER SYSTEM, and a transaction block forbids it. Then all are given as SET.
 */
function statementsFor(runner: ScenarioRunner, changes: Assignments): string[] {
  const spelled = (some: Assignments, format: SqlFormat): string[] =>
    some.length > 0 ? changeStatements(runner.settingsUnder({ changes }), some, format) : [];
  const system = changes.filter(([name]) => ["reload", "restart"].includes(needOf(name) ?? ""));
  if (system.length === 0 || runner.query.transactionStart !== undefined) return spelled(changes, "set");
  const session = changes.filter((change) => !system.includes(change));
  const statements = [...spelled(system, "alter-system"), ...spelled(session, "set")];
  const edited = attempt(() =>
    runner.edited(
      aboveQuery(runner, statements),
      changes.map(([name]) => name),
    ),
  );
  const wanted = runner.settingsUnder({ changes });
  const takesEffect = ([name]: Assignment): boolean =>
    !(edited instanceof Unsupported) &&
    standsFor(resolveServer(wanted), name as SettingName).every((each) => edited.query.settings[each] === wanted[each]);
  return system.every(takesEffect) ? statements : spelled(changes, "set");
}
