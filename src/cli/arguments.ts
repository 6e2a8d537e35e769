/** Reads the command line. */
import { parseArgs } from "node:util";
import { suggestion } from "../settings/suggestion";

export class UsageError extends Error {}

export interface SimulateCall {
  command: "simulate";
  files: string[];
  query: string | undefined;
  overrides: [name: string, value: string][];
  runs: number;
  format: "text" | "json";
}

export type Call = SimulateCall | { command: "help" | "version" | "settings" };

const COMMANDS = ["simulate", "settings", "help"];
const MAX_RUNS = 100_000;
const SEE_HELP = "; see scanlens --help";

const OPTIONS = {
  query: { type: "string" },
  set: { type: "string", multiple: true },
  runs: { type: "string" },
  format: { type: "string" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
} as const;

export function parseArguments(words: string[]): Call {
  checkOptions(words);
  // Strict parsing would refuse a query that starts with a comment, taking its "--" for an option.
  const { values, positionals } = parseArgs({ args: words, options: OPTIONS, allowPositionals: true, strict: false });
  const {
    query,
    set = [],
    runs = "1",
    format = "text",
  } = values as Partial<Record<string, string>> & { set?: string[] };
  const [command, ...files] = positionals;
  if (values.help || values.version) return { command: values.help ? "help" : "version" };
  if (command === "help" || command === "settings") return { command };
  if (command === undefined) throw new UsageError(`no command given${SEE_HELP}`);
  if (command !== "simulate")
    throw new UsageError(`unknown command "${command}"${suggestion(command, COMMANDS) || SEE_HELP}`);
  if (files.length === 0 && query === undefined)
    throw new UsageError(`simulate needs at least one SQL file${SEE_HELP}`);
  if (format !== "text" && format !== "json") throw new UsageError(`--format must be text or json, not "${format}"`);
  return { command, files, query, overrides: set.map(parseAssignment), runs: parseRuns(runs), format };
}

function checkOptions(words: string[]): void {
  const names = Object.keys(OPTIONS).map((name) => `--${name}`);
  for (const token of parseArgs({ args: words, options: OPTIONS, strict: false, tokens: true }).tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value } = token;
    if (!Object.hasOwn(OPTIONS, name))
      throw new UsageError(`unknown option ${rawName}${suggestion(rawName, names) || SEE_HELP}`);
    const lacksValue = value === undefined || names.includes(value);
    if (OPTIONS[name as keyof typeof OPTIONS].type === "string" && lacksValue)
      throw new UsageError(`${rawName} needs a value`);
  }
}

function parseAssignment(text: string): [string, string] {
  const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new UsageError(`--set takes NAME=VALUE, not "${text}"`);
  return [name, value.replace(/^\s*'(.*)'\s*$/s, "$1")];
}

function parseRuns(text: string): number {
  const runs = /^\d+$/.test(text) ? Number(text) : 0;
  if (runs >= 1 && runs <= MAX_RUNS) return runs;
  throw new UsageError(`--runs must be a whole number from 1 to ${MAX_RUNS}, not "${text}"`);
}
