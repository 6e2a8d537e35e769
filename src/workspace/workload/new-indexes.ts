/**
 * Chooses indexes for a whole mix. The candidates are those that advice would try for each query. They are taken one at a
 * time, by the time that they save over all calls, net of what they add to writes.
 */
import { memoize } from "../../common/lazy";
import { prunedLeaves } from "../../planner/base/pruning";
import { sum } from "../../planner/cost";
import type { Plan } from "../../planner/plan";
import { isTableScan, plansIn } from "../../planner/plan-walk";
import { indexNames } from "../../report/plan-tree";
import type { Catalog, Table } from "../../schema/catalog";
import { BLOCK_BYTES } from "../../settings/profile";
import type { RelationName } from "../../sql/syntax";
import { baselineOf } from "../advice/advise";
import { indexCandidates } from "../advice/indexes";
import { isSameRelation, MIN_SPEED_UP } from "../advice/remedy";
import { searchCandidates } from "../advice/searches";
import { withinBudget } from "../compare/budget";
import { asScript } from "../compare/edit";
import { ScenarioRunner } from "../compare/runner";
import type { Options } from "../predict";
import type { MixStatement } from "./mix";
import { planOn, tryCall, type Trial } from "./trial";
import { formatShare } from "../../report/format";

export interface Effect {
  name: string;
  beforeMs: number;
  afterMs: number;
}

export interface IndexAdvice {
  action: "add" | "drop";
  sql: string;
  bytes: number;
  reason: string;
  helps: Effect[];
  harms: Effect[];
}

interface Candidate {
  sql: string;
  table: RelationName;
}

interface Evaluation extends Candidate {
  /** How many indexes had been chosen when it was tried. */
  round: number;
  bytes: number;
  savedMs: number;
  trials: Map<MixStatement, Trial>;
}

/** An index must save this share of the time that is left. */
const MIN_SAVED_SHARE = 0.005;
const MAX_INDEXES = 20;
const MAX_STATEMENTS = 50;
/** Of two indexes, one of 16 times the size must save twice as much. */
const SIZE_EXPONENT = 0.25;
/** A smaller change in a write's time is not worth naming. */
const NOTABLE_HARM = 1.02;

export class IndexChooser {
  private readonly chosen: Evaluation[] = [];
  private readonly trials = new Map<MixStatement, Trial>();
  /** Each catalog with the chosen indexes. */
  private current = (catalog: Catalog): Catalog => catalog;

  constructor(
    mix: readonly MixStatement[],
    private readonly options: Options,
  ) {
    for (const statement of mix) this.trials.set(statement, tryCall(planOn(statement, this.current, options), options));
  }

  /** By default the new indexes may take half as much room as the tables of the mix. */
  choose(maxBytes = this.tableBytes() / 2): IndexAdvice[] {
    const advice: IndexAdvice[] = [];
    const worth = ({ savedMs, bytes }: Evaluation): number => savedMs / Math.max(BLOCK_BYTES, bytes) ** SIZE_EXPONENT;
    let open = this.candidates().flatMap((candidate) => this.evaluate(candidate) ?? []);
    while (this.chosen.length < MAX_INDEXES) {
      const room = maxBytes - sum(this.chosen.map(({ bytes }) => bytes));
      const totalMs = sum([...this.trials].map(([{ calls }, { timeMs }]) => calls * timeMs));
      open = open.filter(({ bytes }) => bytes <= room).sort((a, b) => worth(b) - worth(a));
      const best = open.find(({ savedMs }) => savedMs >= MIN_SAVED_SHARE * totalMs);
      if (!best) break;
      open = open.filter((each) => each !== best);
      // An index seldom makes another worth more, so only the best needs trying again.
      if (this.chosen.slice(best.round).some(({ trials }) => [...trials.keys()].some((each) => best.trials.has(each))))
        open.push(...[this.evaluate(best) ?? []].flat());
      else advice.push(this.take(best, totalMs));
    }
    return advice;
  }

  /** The plans, with the indexes that were chosen. */
  get plans(): Plan[] {
    return [...this.trials.values()].map(({ plan }) => plan);
  }

  private take(best: Evaluation, totalMs: number): IndexAdvice {
    const effects = this.effectsOf(best.trials);
    for (const [statement, trial] of best.trials) this.trials.set(statement, trial);
    this.current = this.with(best);
    this.chosen.push(best);
    return {
      action: "add",
      sql: best.sql,
      bytes: best.bytes,
      reason: `It saves ${formatShare(best.savedMs / totalMs)} of the time that is left.`,
      ...effects,
    };
  }

  private effectsOf(trials: Evaluation["trials"]): Pick<IndexAdvice, "helps" | "harms"> {
    const effects = [...trials].map(([statement, { timeMs }]) => ({
      name: statement.name,
      beforeMs: this.trials.get(statement)!.timeMs,
      afterMs: timeMs,
    }));
    return {
      helps: effects.filter(({ beforeMs, afterMs }) => beforeMs >= MIN_SPEED_UP * afterMs),
      harms: effects.filter(({ beforeMs, afterMs }) => afterMs >= NOTABLE_HARM * beforeMs),
    };
  }

  private with({ sql }: Candidate): (catalog: Catalog) => Catalog {
    const { current } = this;
    return memoize((catalog: Catalog) => current(catalog).after(sql));
  }

  /** Only the statements that write to its table, or that it gives another plan, are run again. */
  private evaluate(candidate: Candidate): Evaluation | undefined {
    const { options } = this;
    const change = this.with(candidate);
    const isItsTable = ({ whole }: Table): boolean => isSameRelation(whole, candidate.table);
    return withinBudget(options, () => {
      const affected = [...this.trials].filter(([, { plan }]) => tablesOf(plan).some(isItsTable));
      const trials = new Map(
        affected.flatMap(([statement, before]) => {
          const call = planOn(statement, change, options);
          const writes = plansIn(call.plan).some(
            (node) => node.type === "ModifyTable" && isItsTable(node.modifies.table),
          );
          return writes || indexesOf(call.plan).join() !== indexesOf(before.plan).join()
            ? [[statement, tryCall(call, options)] as const]
            : [];
        }),
      );
      if (this.effectsOf(trials).helps.length === 0) return undefined;
      const leaves = prunedLeaves(change(affected[0]![0].variants[0]!.catalog).table(candidate.table), []);
      const bytes = BLOCK_BYTES * sum(leaves.map(({ table }) => table.indexes[0]?.statistics.pages ?? 0));
      const savedMs = sum(
        [...trials].map(([statement, { timeMs }]) => statement.calls * (this.trials.get(statement)!.timeMs - timeMs)),
      );
      return { sql: candidate.sql, table: candidate.table, round: this.chosen.length, bytes, savedMs, trials };
    });
  }

  private candidates(): Candidate[] {
    const { options } = this;
    const costliest = [...this.trials]
      .sort(([a, x], [b, y]) => b.calls * y.timeMs - a.calls * x.timeMs)
      .slice(0, MAX_STATEMENTS);
    const all = costliest.flatMap(([{ variants }]) => {
      const found = withinBudget(options, () => {
        const baseline = baselineOf(new ScenarioRunner(asScript(variants[0]!)), options);
        return baseline.scans.flatMap(({ plan }) =>
          [...indexCandidates(baseline, plan), ...searchCandidates(baseline, plan)].map(({ sql }) => ({
            sql,
            table: plan.table.whole,
          })),
        );
      });
      return found ?? [];
    });
    return [...new Map(all.map((candidate) => [candidate.sql, candidate])).values()];
  }

  private tableBytes(): number {
    return (
      BLOCK_BYTES *
      sum([...new Set(this.plans.flatMap(tablesOf).map(({ data }) => data.heap))].map(({ blocks }) => blocks))
    );
  }
}

export function tablesOf(plan: Plan): Table[] {
  return plansIn(plan).flatMap((node) => {
    if (node.type === "ModifyTable") return node.modifies.table;
    return isTableScan(node) ? node.table : [];
  });
}

export function indexesOf(plan: Plan): string[] {
  return [...new Set(plansIn(plan).filter(isTableScan).flatMap(indexNames))].sort();
}
