/** --help, written from the commands' declarations. */
import type { Command } from "./command";
import { wrapped } from "./terminal";

const EXAMPLES = `Examples:
  scanlens simulate schema.sql --query 'SELECT * FROM orders WHERE id < 5000'
  scanlens simulate queries.sql --set scanlens.device=ebs-gp3 --set io_workers=8

scanlens COMMAND --help lists a command's options, and --version shows the version.

Exit status: 0 if every query was predicted, 1 if some were not, and 2 for a
wrong call, setting or file.`;

export function overview(commands: Readonly<Record<string, Command>>): string {
  const rows = Object.entries(commands).map(([name, command]): Row => [usage(name, command), command.summary]);
  const purpose = "Predicts what a query costs PostgreSQL in I/O, with no server and no data.";
  return [purpose, `Usage:\n${columns(rows)}`, EXAMPLES].join("\n\n");
}

export function commandHelp(name: string, command: Command): string {
  const { summary, details } = command;
  const rows = Object.entries(command.options).map(([option, { value = "", optionalValue, help }]): Row => [
    optionalValue === undefined ? `--${option} ${value}` : `--${option}[=${optionalValue}]`,
    help,
  ]);
  const options = rows.length > 0 && `Options:\n${columns(rows)}`;
  const parts = [`Usage: ${usage(name, command)}${options ? " [options]" : ""}\n  ${summary}`, options, details];
  return parts.filter(Boolean).join("\n\n");
}

type Row = [term: string, meaning: string];

function usage(name: string, { operands }: Command): string {
  return ["scanlens", name, operands].filter(Boolean).join(" ");
}

function columns(rows: readonly Row[]): string {
  const width = Math.max(...rows.map(([term]) => term.length));
  return rows.map(([term, meaning]) => wrapped(meaning, `  ${term.padEnd(width)}   `)).join("\n");
}
