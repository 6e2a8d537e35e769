/** A scenario as SQL: SET for a file or a session, ALTER SYSTEM for a server. */
import { lackOf } from "../../settings/availability";
import {
  isSetting,
  resolveServer,
  standsFor,
  type Assignment,
  type Assignments,
  type Settings,
} from "../../settings/settings";
import type { ScenarioRunner } from "./runner";
import { canonical, changeLabel } from "./factors";
import { needOf, READ_AHEAD } from "./tunables";
import type { Scenario } from "./scenario";

export type SqlFormat = "set" | "alter-system";

/** Throws SettingError for a wrong setting. */
export function scenarioSql(runner: ScenarioRunner, scenario: Scenario, format: SqlFormat): string {
  const changes = scenario.changes.map(canonical);
  const settings = runner.settingsUnder(scenario);
  const statements = changeStatements(settings, changes, format);
  const [setup, query] = [scenario.setup, scenario.query].map(withSemicolon);
  const { label, unreleased } = resolveServer(settings);
  const lines = [setup, ...statements, query].filter(Boolean);
  return [...(unreleased ? [comment(`For the ${label}`)] : []), ...lines].join("\n") || comment("Nothing changes");
}

/** `settings` are those with the changes made. */
export function changeStatements(settings: Settings, changes: Assignments, format: SqlFormat): string[] {
  return format === "set" ? changes.map(set) : alterSystem(changes, settings);
}

/** Scanlens takes any setting in a SET, and a real server does not. */
function set(change: Assignment): string {
  const [name, value] = change;
  if (!isSetting(name)) return comment(`In the query: ${changeLabel(change)}`);
  if (name === READ_AHEAD)
    return `SET ${assignmentSql(change)}; ${comment(`on a server, as root: ${readAheadCommand(value)}`)}`;
  const need = needOf(name);
  const caveat =
    need === "reload" || need === "restart" ? ` ${comment(`on a server, ALTER SYSTEM and a ${need}`)}` : "";
  return `SET ${assignmentSql(change)};${caveat}`;
}

function alterSystem(changes: Assignments, settings: Settings): string[] {
  const lines = changes.flatMap(([name, value]) => {
    if (name === READ_AHEAD) return comment(`As root: ${readAheadCommand(value)}`);
    if (!isSetting(name) || !needOf(name)) return comment(`Not for ALTER SYSTEM: ${changeLabel([name, value])}`);
    const lack = lackOf(settings, name);
    if (lack) return comment(lack.text);
    return standsFor(resolveServer(settings), name).map((each) => `ALTER SYSTEM SET ${assignmentSql([each, value])};`);
  });
  if (lines.every((line) => line.startsWith("--"))) return lines;
  const restarting = changes.map(([name]) => name).filter((name) => needOf(name) === "restart");
  const restart = restarting.length > 0 ? [comment(`Then restart the server, for ${restarting.join(", ")}.`)] : [];
  return [...lines, "SELECT pg_reload_conf();", ...restart];
}

function readAheadCommand(kilobytes: string): string {
  return `echo ${kilobytes} > /sys/block/DEVICE/queue/read_ahead_kb`;
}

function assignmentSql([name, value]: Assignment): string {
  return `${name} = ${/^\d+(\.\d+)?$/.test(value) ? value : `'${value.replaceAll("'", "''")}'`}`;
}

/** A line break would end the comment, and what followed would run. */
export function comment(text: string): string {
  return `-- ${text.replace(/\p{Cc}+/gu, " ")}`;
}

/** The semicolon goes on a line of its own where the last line might end in a comment. */
function withSemicolon(sql: string | undefined): string {
  const text = sql?.trim() ?? "";
  if (/--.*$/.test(text)) return `${text}\n;`;
  return text === "" || text.endsWith(";") ? text : `${text};`;
}
