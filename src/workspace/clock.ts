/** What now() means on a database that was described in the past, and how long ago that was. */
import type { Assumption } from "../common/assumption";
import { attempt, Unsupported } from "../common/unsupported";
import { nonNullRows } from "../data/layout/column";
import { bind, castTo, namesClock } from "../expression/bind";
import type { Constant } from "../expression/expression";
import { constant, isConstant } from "../expression/nodes";
import { formatCounted } from "../report/format";
import type { Catalog } from "../schema/catalog";
import { INSTANT } from "../settings/instant";
import type { From, Select, Term } from "../sql/syntax";
import { DAY_US, roundFraction } from "../types/datetime";
import { inTimeZone, isMoment, TIMESTAMPTZ } from "../types/types";
import { comparedColumn } from "./parameters/compared-column";
import { partsOf } from "./parameters/uses";
import type { Query } from "./script/query";
import type { Imported } from "./script/session";

/** The source of the assumption that now() is not the moment of a snapshot. */
export const NOW_SOURCE = "scanlens.now";

export interface Clock {
  nowUs: number;
  assumptions: Assumption[];
}

/** The greatest value of a column that the query compares with the clock. */
interface Newest {
  column: string;
  atUs: number;
  /** It meets the condition at its own time, but is too old to meet it at the query's. */
  isTooOld: boolean;
}

/** "14 days old", by the calendar in UTC. Undefined unless the database comes from a snapshot. */
export function snapshotAge(imported: Imported | undefined, todayMs: number): string | undefined {
  if (imported?.kind !== "snapshot") return undefined;
  if (imported.atUs === undefined) return "of unknown age";
  const days = Math.floor((todayMs * 1000) / DAY_US) - Math.floor(imported.atUs / DAY_US);
  return days > 0 ? `${formatCounted(days, "day")} old` : "from today";
}

/**
 * A snapshot's moment is now(). But a dump has none, and a copy of a database stopped before it was imported. To say
 * that "the last 7 days" holds no rows would pass any budget, so then now() is the time of the newest row.
 */
export function clockOf(query: Query, select: Select): Clock {
  const { imported, nowUs, settings, input } = query;
  if (!imported) return { nowUs, assumptions: [] };
  const { source, atUs } = imported;
  const age = snapshotAge(imported, input.environment.nowMs);
  const taken = atUs === undefined ? "" : `: it was imported at ${INSTANT.show(atUs)}`;
  const aged = age === undefined ? [] : [{ text: `The snapshot is ${age}${taken}.`, source }];
  const readAs = (us: number, why: string, from = NOW_SOURCE): Clock => ({
    nowUs: us,
    assumptions: [...aged, { text: `now() is read as ${INSTANT.show(us)}, ${why}`, source: from }],
  });

  const { parameter } = query.variables.draw(0, 1, nowUs, query.catalog);
  const readsClock = (term: Term): boolean =>
    (partsOf(term) as Term[]).some((part) =>
      part.kind === "parameter" ? (partsOf(parameter(part.name)) as Term[]).some(namesClock) : namesClock(part),
    );
  const terms = partsWithViews(select, query.catalog);
  const conditions = terms.flatMap(inequalitiesOf).filter(readsClock);
  if (conditions.length === 0) return { nowUs, assumptions: aged };
  if (settings["scanlens.now"] !== "auto") return readAs(nowUs, "as scanlens.now says.");

  // The column that goes on the longest shows best when the data ends. One that reaches into the future shows nothing.
  const [newest] = conditions
    .flatMap((condition) => newestIn(condition, query, select))
    .filter((each) => each.atUs <= nowUs)
    .sort((a, b) => b.atUs - a.atUs || Number(b.isTooOld) - Number(a.isTooOld));
  const remedy = "Set scanlens.now to choose another time.";
  if (atUs !== undefined && !newest?.isTooOld) return readAs(nowUs, "the moment of the snapshot.", source);
  if (!newest) return readAs(nowUs, `the present, since ${source} does not say when it was taken. ${remedy}`);
  const since =
    atUs === undefined
      ? `${source} does not say when it was taken`
      : "no row was recent enough at the moment of the snapshot";
  return readAs(roundFraction(newest.atUs, 0), `the newest ${newest.column}, since ${since}. ${remedy}`);
}

function partsWithViews(select: Select, catalog: Catalog, seen = new Set<Select>()): Term[] {
  seen.add(select);
  const parts = partsOf(select) as (Term | From)[];
  const inViews = parts.flatMap((part) => {
    const view = part.kind === "table" ? catalog.view(part.table) : undefined;
    return view && !seen.has(view.select) ? partsWithViews(view.select, catalog, seen) : [];
  });
  return [...(parts as Term[]), ...inViews];
}

/** Each bound that a comparison sets, alone. */
function inequalitiesOf(term: Term): Term[] {
  if (term.kind !== "operator") return [];
  const [subject, first, second = first] = term.args;
  if (/^[<>]=?$/.test(term.name)) return [term];
  if (term.name !== "=" && term.name !== "BETWEEN") return [];
  return [
    { kind: "operator", name: ">=", args: [subject!, first!] },
    { kind: "operator", name: "<=", args: [subject!, second!] },
  ];
}

function newestIn(condition: Term, query: Query, select: Select): Newest[] {
  const { catalog, nowUs, timeZone, variables } = query;
  const [name, another] = (partsOf(condition) as Term[]).filter((part) => part.kind === "name");
  const { table, column } = (name && !another && comparedColumn(name, select, catalog, nowUs)) || {};
  if (!name || !table || !column || !isMoment(column.type) || column.fidelity === "guess") return [];
  const value = constant(inTimeZone(column.type, timeZone), column.quantile(nonNullRows(column) - 1));
  const atUs = Number((castTo(value, inTimeZone(TIMESTAMPTZ, timeZone)) as Constant).value);
  if (!Number.isFinite(atUs)) return [];
  const holdsAt = (us: number): boolean => {
    const { parameter } = variables.draw(0, 1, us, catalog);
    const scope = { column: () => value, enumType: () => undefined, parameter, nowUs: us, timeZone };
    const result = attempt(() => bind(condition, scope));
    return !(result instanceof Unsupported) && isConstant(result) && result.value === true;
  };
  return [{ column: `${table.name}.${name.name}`, atUs, isTooOld: holdsAt(atUs) && !holdsAt(nowUs) }];
}
