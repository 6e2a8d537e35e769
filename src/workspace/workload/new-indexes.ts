/**
 * Chooses indexes for a whole mix. The candidates are those that advice would try for each query. They are taken one at a
 * time, by what they save over all calls, net of what they add to writes. Time and reads count alike: a scan may be quick
 * on an idle device, and still crowd others out of it and of the cache.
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
  before: Pick<Trial, "timeMs" | "reads">;
  after: Pick<Trial, "timeMs" | "reads">;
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
  /** One for each partition. */
  names: string[];
  bytes: number;
  saved: number;
  trials: Map<MixStatement, Trial>;
}

/** An index must save this share of what is left. */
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
  /** Of the whole mix, before any index. */
  private readonly whole: Effect["before"];
  /** Each catalog with the chosen indexes. */
  private current = (catalog: Catalog): Catalog => catalog;

  constructor(
    mix: readonly MixStatement[],
    private readonly options: Options,
  ) {
    for (const statement of mix) this.trials.set(statement, tryCall(planOn(statement, this.current, options), options));
    const total = (figure: keyof Effect["before"]): number =>
      Math.max(1, sum([...this.trials].map(([{ calls }, trial]) => calls * trial[figure])));
    this.whole = { timeMs: total("timeMs"), reads: total("reads") };
  }

  /** By default the new indexes may take half as much room as the tables of the mix. */
  choose(maxBytes = this.tableBytes() / 2): IndexAdvice[] {
    const advice: IndexAdvice[] = [];
    const worth = ({ saved, bytes }: Evaluation): number => saved / Math.max(BLOCK_BYTES, bytes) ** SIZE_EXPONENT;
    let open = this.candidates().flatMap((candidate) => this.evaluate(candidate) ?? []);
    while (this.chosen.length < MAX_INDEXES) {
      const room = maxBytes - sum(this.chosen.map(({ bytes }) => bytes));
      const left = sum([...this.trials].map(([statement, trial]) => this.costOf(statement, trial)));
      open = open.filter(({ bytes }) => bytes <= room).sort((a, b) => worth(b) - worth(a));
      const best = open.find(({ saved }) => saved >= MIN_SAVED_SHARE * left);
      if (!best) break;
      open = open.filter((each) => each !== best);
      // An index seldom makes another worth more, so only the best needs trying again.
      if (
        this.chosen
          .slice(best.round)
          .some(
            (other) =>
              isSameRelation(other.table, best.table) || [...other.trials.keys()].some((each) => best.trials.has(each)),
          )
      )
        open.push(...[this.evaluate(best) ?? []].flat());
      else advice.push(this.take(best));
    }
    // A later index may have taken all the queries of an earlier one.
    const used = new Set(this.plans.flatMap(indexesOf));
    return advice.filter((_, at) => this.chosen[at]!.names.some((name) => used.has(name)));
  }

  /** Its share of the mix as that was at the start. */
  private costOf({ calls }: MixStatement, { timeMs, reads }: Trial): number {
    return (calls * (timeMs / this.whole.timeMs + reads / this.whole.reads)) / 2;
  }

  private get plans(): Plan[] {
    return [...this.trials.values()].map(({ plan }) => plan);
  }

  private take(best: Evaluation): IndexAdvice {
    const effects = this.effectsOf(best.trials);
    for (const [statement, trial] of best.trials) this.trials.set(statement, trial);
    this.current = this.with(best);
    this.chosen.push(best);
    return {
      action: "add",
      sql: best.sql,
      bytes: best.bytes,
      reason: `It saves ${formatShare(best.saved)} of the time and the reads.`,
      ...effects,
    };
  }

  private effectsOf(trials: Evaluation["trials"]): Pick<IndexAdvice, "helps" | "harms"> {
    const effects = [...trials].map(([statement, after]) => effectOf(statement, this.trials.get(statement)!, after));
    return {
      helps: effects.filter(
        ({ before, after }) =>
          before.timeMs >= MIN_SPEED_UP * after.timeMs || before.reads > MIN_SPEED_UP * after.reads,
      ),
      harms: effects.filter(({ before, after }) => after.timeMs >= NOTABLE_HARM * before.timeMs),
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
      const saved = sum(
        [...trials].map(
          ([statement, trial]) => this.costOf(statement, this.trials.get(statement)!) - this.costOf(statement, trial),
        ),
      );
      const names = leaves.flatMap(({ table }) => table.indexes[0]?.name ?? []);
      return { sql: candidate.sql, table: candidate.table, round: this.chosen.length, names, bytes, saved, trials };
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

export function effectOf({ name }: MixStatement, before: Trial, after: Trial): Effect {
  return {
    name,
    before: { timeMs: before.timeMs, reads: before.reads },
    after: { timeMs: after.timeMs, reads: after.reads },
  };
}
