/** The files and options that every predicting command takes, read as its queries. */
import { GENERATED } from "../files/project";
import { projectOf } from "./project";
import { inOrder, isParameter, type Query, type Script, type Source, type Workspace } from "../workspace";
import type { Assignment } from "../settings/settings";
import { SEE_HELP, UsageError, type Call, type Command } from "./command";
import { filesAt, readSources, readText } from "./files";
import { complain } from "./terminal";
import { BUDGET_NAMES, budgetFrom } from "../settings/budget";

const QUERY_SOURCE = "--query";
const MAX_RUNS = 100_000;

export const QUERY_OPTIONS = {
  project: { value: "FILE", help: "the project file; with no FILE, the nearest scanlens.json" },
  query: { value: "SQL", help: "take only this statement, after reading the files" },
  writes: { help: "take migrations and plain INSERTs too, where another file has made their table" },
  set: { value: "NAME=VALUE", help: "change a setting, overriding any SET; may be repeated" },
  param: { value: "NAME=VALUE", help: "give a placeholder such as $1 or :id its value; may be repeated" },
  runs: { value: "N", help: "draw \\set ... random() parameters N times, and report means" },
} satisfies Command["options"];

export const ABOUT_FILES = `The files are read in order. A folder is read as migrations, and - is standard
input. Their statements describe the database; nothing is executed. A program's
queries are found in its strings. With no files, those of scanlens.json are read.`;

/** Thrown once the errors in the files have been printed. */
export class ScriptErrors extends Error {}

export async function queriesOf(call: Call, workspace: Workspace): Promise<Query[]> {
  const { queries, passedOver } = await scriptOf(call, workspace);
  for (const each of passedOver) complain(`${placeOf(each)}: note: nothing to predict: ${each.reason}`);
  if (queries.length === 0) complain("scanlens: the files hold no statement that reads a table; give one with --query");
  return queries;
}

/** With --query, the files only set the scene. Their messages are printed. */
export async function scriptOf(
  call: Call,
  workspace: Workspace,
  takesWrites = call.has("writes"),
  more: Source[] = [],
): Promise<Script> {
  const [query, project] = [call.last("query"), projectOf(call)];
  if (call.operands.length === 0 && query === undefined && !project)
    throw new UsageError(`${call.name} needs at least one SQL file, or a project file from scanlens init${SEE_HELP}`);
  const overrides = call.all("set").map((text) => assignment("--set", text));
  const limits = BUDGET_NAMES.flatMap((name) => call.all(name).map((text) => [name, text] as const));
  const budget = { ...budgetFrom(project?.budgets ?? []), ...budgetFrom(limits, "--") };
  const isWhole = project !== undefined && call.operands.length === 0 && query === undefined;
  const withChanges = takesWrites || isWhole;
  const ofApplication = (await readSources(isWhole ? project.queries : [])).filter(({ text }) => !GENERATED.test(text));
  const sources = [
    // A migration is no part of a workload.
    ...(await readSources(project?.pending ?? [])).map((source) => ({ ...source, weight: 0 })),
    ...(await readSources(call.operands.flatMap(filesAt))),
    ...ofApplication.map((source) => ({ ...source, isApplication: true })),
    ...more,
    ...(query === undefined ? [] : [{ name: QUERY_SOURCE, text: query }]),
  ];
  const values = call.all("param").map((text) => splitAtEquals("--param", text));
  const script = workspace.read(sources, {
    schema: await readSources(project?.schema ?? []),
    settings: project?.settings,
    overrides,
    budget,
    parameters: () => values,
    nowMs: Date.now(),
    readFile: readText,
  });
  for (const { source, span, severity, text } of script.messages)
    complain(`${source}:${span.line}: ${severity}: ${text}`);
  if (script.messages.some(({ severity }) => severity === "error")) throw new ScriptErrors();

  if (query === undefined) return withChanges ? asQueries(script) : script;
  const given = (all: Query[]): Query[] => all.filter(({ source }) => source === QUERY_SOURCE);
  // What comes before a query only sets the scene for it.
  const queries =
    given(script.queries).length > 0 && !withChanges
      ? given(script.queries)
      : given(inOrder(script.queries, script.changes));
  if (queries.length === 0) throw new UsageError("--query holds no statement that reads or changes a table");
  return { ...script, queries, passedOver: [], setupStatements: 0 };
}

function asQueries(script: Script): Script {
  const { queries, changes, setupStatements } = script;
  const spans = new Set(changes.map(({ span }) => span));
  const passedOver = script.passedOver.filter(({ span }) => !spans.has(span));
  const ofSetup = changes.length - (script.passedOver.length - passedOver.length);
  return { ...script, queries: inOrder(queries, changes), passedOver, setupStatements: setupStatements - ofSetup };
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
