/** Reads the connection out of a psql command line, as hosting consoles hand them out. Nothing is run. */
import { parseArgs } from "node:util";
import { badTarget } from "../error";
import { keywordOfVariable, type Pair } from "./options";

const FLAGS = {
  host: { type: "string", short: "h" },
  port: { type: "string", short: "p" },
  username: { type: "string", short: "U" },
  dbname: { type: "string", short: "d" },
  password: { type: "boolean", short: "W" },
  "no-password": { type: "boolean", short: "w" },
  "no-psqlrc": { type: "boolean", short: "X" },
} as const;

const WORD = String.raw`(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])`;
const COMMAND = new RegExp(String.raw`^(?:\$\s+)?((?:PG\w+=${WORD}*\s+)*)(?:[\w./-]*/)?psql(?:\.exe)?(\s.*)?$`, "s");

/** Undefined if the text is no such command. `readConninfo` takes a database argument that is more than a name. */
export function psqlPairs(text: string, readConninfo: (text: string) => Pair[]): Pair[] | undefined {
  const [, variables, args = ""] = COMMAND.exec(text) ?? [];
  if (variables === undefined) return undefined;
  const { values, positionals } = parsed(wordsOf(args));
  const dbname = values.dbname ?? positionals.shift();
  const user = values.username ?? positionals.shift();
  if (positionals.length > 0) throw badTarget("the psql command has too many arguments");
  const flags = Object.entries({ host: values.host, port: values.port, user });
  return [
    ...wordsOf(variables).map(variablePair),
    ...flags.flatMap(([key, value]): Pair[] => (value === undefined ? [] : [[key, value]])),
    ...(dbname === undefined ? [] : readConninfo(dbname)),
  ];
}

function parsed(args: string[]): ReturnType<typeof parseArgs<{ options: typeof FLAGS; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch {
    throw badTarget("the psql command may have only the options -h, -p, -U and -d");
  }
}

function variablePair(word: string): Pair {
  const name = word.slice(0, word.indexOf("="));
  const keyword = keywordOfVariable(name);
  if (!keyword) throw badTarget(`${name} is not the variable of a connection option`);
  return [keyword, word.slice(name.length + 1)];
}

/** Splits as a POSIX shell does, but expands nothing. */
function wordsOf(text: string): string[] {
  const words = new RegExp(`${WORD}+`, "gs");
  const line = text.replace(/\s\\\s/g, " ");
  if (line.replace(words, "").trim() !== "") throw badTarget("the psql command has a quote that is not closed");
  return (line.match(words) ?? []).map((word) =>
    word.replace(
      /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
      (_, quoted?: string, doubleQuoted?: string, escaped?: string) =>
        quoted ?? doubleQuoted?.replace(/\\(["\\$`])/g, "$1") ?? escaped!,
    ),
  );
}
