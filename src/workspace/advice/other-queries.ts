/**
 * Predicts the script's other queries on a table with a remedy in place. CLUSTER, for one, can slow down queries that
 * rely on the present order.
 */
import { formatCount, formatFactor, formatTime } from "../../report/format";
import type { RelationName } from "../../sql/syntax";
import type { ScenarioRunner } from "../compare/runner";
import { BASELINE, type Scenario } from "../compare/scenario";
import type { Options } from "../predict";
import type { Query } from "../script/query";
import { isSameRelation, MIN_SPEED_UP, type Baseline } from "./remedy";
import { findTable } from "../../schema/catalog";

/** The queries to try are limited, since each takes two simulations. */
const MAX_TRIED = 50;
const MAX_NAMED = 3;

interface Effect {
  query: Query;
  beforeMs: number;
  afterMs: number;
}

/** Queries above this one count too: a server runs them all on the same table. */
export function effectOnOthers(
  { runner, options }: Baseline,
  table: RelationName,
  scenario: Scenario,
): { text: string; caution?: string } {
  const others = runner.others().filter(({ query }) => mayRead(query, table));
  if (others.length === 0)
    return { text: `No other query here reads ${table.name}. Any that relies on its present order gets slower.` };
  const effects = others.slice(0, MAX_TRIED).flatMap((other) => effectOn(other, scenario, options) ?? []);
  const slowed = effects
    .filter(({ beforeMs, afterMs }) => afterMs >= MIN_SPEED_UP * beforeMs)
    .sort((a, b) => b.afterMs - b.beforeMs - (a.afterMs - a.beforeMs));
  const untried = others.length - effects.length;
  const rest = untried > 0 ? ` ${formatQueryCount(untried, "")} could not be tried.` : "";
  if (slowed.length === 0) {
    const verdict = effects.length > 0 ? `Tried on ${formatQueryCount(effects.length, "other ")}, it slows none.` : "";
    return { text: (verdict + rest).trim() };
  }
  const named = slowed.slice(0, MAX_NAMED).map((effect) => describeEffect(effect, runner.query));
  const more = slowed.length > MAX_NAMED ? `; and ${formatCount(slowed.length - MAX_NAMED)} more` : "";
  const caution = `slows ${formatQueryCount(slowed.length, "other ")}`;
  return { text: `It ${caution}: ${named.join("; ")}${more}.${rest}`, caution };
}

function mayRead({ statement, catalog }: Query, table: RelationName): boolean {
  const isIt = (name: RelationName): boolean => {
    const found = findTable(catalog, name);
    return found ? isSameRelation(found.whole, table) : catalog.view(name) !== undefined;
  };
  return statement.kind === "select" && statement.select.tables.some(isIt);
}

function effectOn(runner: ScenarioRunner, scenario: Scenario, options: Options): Effect | undefined {
  const [before, after] = [runner.run(BASELINE, options), runner.run(scenario, options)];
  if ("reason" in before || "reason" in after) return undefined;
  return { query: runner.query, beforeMs: before.timeMs, afterMs: after.timeMs };
}

function describeEffect({ query: { source, span }, beforeMs, afterMs }: Effect, from: Query): string {
  const place = source === from.source ? `line ${span.line}` : `${source}:${span.line}`;
  return `${place} from ${formatTime(beforeMs)} to ${formatTime(afterMs)} (${formatFactor(beforeMs / afterMs)})`;
}

function formatQueryCount(count: number, adjective: string): string {
  return `${formatCount(count)} ${adjective}${count === 1 ? "query" : "queries"}`;
}
