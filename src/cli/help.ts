import { DEFAULT_SETTINGS, SETTING_NAMES, SETTINGS, showSetting } from "../settings/settings";
import { wrapped } from "./terminal";

export const HELP = `Predicts what a query costs PostgreSQL in I/O, with no server and no data.

Usage:
  scanlens simulate FILE... [options]   predict each query in the files
  scanlens settings                     list the settings, with their defaults

The files are read in order, and - is standard input. Their CREATE, INSERT and
SET statements describe the database; nothing is executed.

Options:
  --query SQL        predict only this statement, after reading the files
  --set NAME=VALUE   change a setting, overriding any SET; may be repeated
  --runs N           draw \\set ... random() parameters N times; report means
  --format FORMAT    text (the default) or json, with EXPLAIN's keys
  -h, --help         show this help
  --version          show the version

Examples:
  scanlens simulate schema.sql --query 'SELECT * FROM orders WHERE id < 5000'
  scanlens simulate queries.sql --set scanlens.device=ebs-gp3 --set io_workers=8

Exit status: 0 if every query was predicted, 1 if some were not, and 2 for a
wrong call, setting or file.`;

export function settingsHelp(): string {
  const entries = SETTING_NAMES.map((name) => {
    const { description, values } = SETTINGS[name];
    return `${name} = ${showSetting(DEFAULT_SETTINGS, name) || "''"}\n${wrapped(`${description} Takes ${values.range}.`, "    ")}`;
  });
  return entries.join("\n");
}
