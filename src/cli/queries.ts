/** The files and options that every predicting command takes, read as its queries. */
import { loadParser, readScript, type Environment, type Query, type Script, type Source } from "../workspace";
import type { Subject } from "../workspace/compare/bench";
import { isParameter } from "../workspace/compare/factors";
import { Memory } from "../workspace/script/memory";
import type { Assignment } from "../settings/settings";
import { SEE_HELP, UsageError, type Call, type Command } from "./command";
import { readSources, readText } from "./files";
import { complain } from "./terminal";

const QUERY_SOURCE = "--query";
const MAX_RUNS = 100_000;

export const QUERY_OPTIONS = {
  query: { value: "SQL", help: "take only this statement, after reading the files" },
  set: { value: "NAME=VALUE", help: "change a setting, overriding any SET; may be repeated" },
  param: { value: "NAME=VALUE", help: "give a placeholder such as $1 or :id its value; may be repeated" },
  runs: { value: "N", help: "draw \\set ... random() parameters N times, and report means" },
} satisfies Command["options"];

export const ABOUT_FILES = `The files are read in order. A folder is read as migrations, and - is standard
input. Their statements describe the database; nothing is executed.`;

/** Thrown once the errors in the files have been printed. */
export class ScriptErrors extends Error {}

export async function queriesOf(call: Call): Promise<Query[]> {
  return (await subjectsOf(call)).map(({ query }) => query);
}

/** Each query, with what it was read from. */
export async function subjectsOf(call: Call): Promise<Subject[]> {
  const { script, sources, environment } = await scriptOf(call);
  for (const each of script.passedOver) complain(`${placeOf(each)}: note: nothing to predict: ${each.reason}`);
  if (script.queries.length === 0)
    complain("scanlens: the files hold no statement that reads a table; give one with --query");
  return script.queries.map((query) => ({ query, sources, environment }));
}

/** With --query, the files only set the scene. Their messages are printed. */
export async function scriptOf(call: Call): Promise<{ script: Script; sources: Source[]; environment: Environment }> {
  const query = call.last("query");
  if (call.operands.length === 0 && query === undefined)
    throw new UsageError(`${call.name} needs at least one SQL file${SEE_HELP}`);
  const overrides = call.all("set").map((text) => assignment("--set", text));
  const sources = [
    ...call.operands.flatMap(readSources),
    ...(query === undefined ? [] : [{ name: QUERY_SOURCE, text: query }]),
  ];
  await loadParser();
  const values = call.all("param").map((text) => splitAtEquals("--param", text));
  const environment = {
    overrides,
    parameters: () => values,
    nowMs: Date.now(),
    readFile: readText,
    memory: new Memory(),
  };
  const script = readScript(sources, environment);
  for (const { source, span, severity, text } of script.messages)
    complain(`${source}:${span.line}: ${severity}: ${text}`);
  if (script.messages.some(({ severity }) => severity === "error")) throw new ScriptErrors();

  if (query === undefined) return { script, sources, environment };
  const queries = script.queries.filter(({ source }) => source === QUERY_SOURCE);
  if (queries.length === 0) throw new UsageError("--query holds no statement that reads a table");
  return { script: { ...script, queries, passedOver: [], setupStatements: 0 }, sources, environment };
}

export function runsOf(call: Call): number | undefined {
  return call.count("runs", MAX_RUNS);
}

function splitAtEquals(option: string, text: string): Assignment {
  const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new UsageError(`${option} takes NAME=VALUE, not "${text}"`);
  return [name, value];
}

export function assignment(option: string, text: string): Assignment {
  const [name, value] = splitAtEquals(option, text);
  return [name, isParameter(name) ? value : value.replace(/^\s*'(.*)'\s*$/s, "$1")];
}

export function placeOf({ source, span }: Pick<Query, "source" | "span">): string {
  return `${source}:${span.line}`;
}

/** The query, under its place if it is from a file. */
export function headingOf(query: Query): string {
  return `${query.source === QUERY_SOURCE ? "" : `-- ${placeOf(query)}\n`}${query.text};\n`;
}
