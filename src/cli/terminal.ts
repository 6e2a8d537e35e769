/**
 * All output of the command line goes through here, so that control characters in a user's SQL are escaped. Results go
 * to stdout, and `complain` writes to stderr.
 */
import process from "node:process";

const COLUMNS = 100;

/** A control character in a user's SQL must not reach the terminal as a command. */
function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, (character) =>
    character === "\r" ? "" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, 2));
}

export function complain(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Lines after the first are indented as far as the prefix. */
export function wrapped(text: string, prefix = ""): string {
  const lines = text.match(new RegExp(`\\S.{0,${COLUMNS - prefix.length - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
  return prefix + lines.join(`\n${" ".repeat(prefix.length)}`);
}
