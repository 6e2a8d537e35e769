/** The `scanlens` command. Exit status: 0 if every query was predicted, 1 if not, 2 for a wrong call, setting or file. */
import process from "node:process";
import { version } from "../../package.json";
import { SettingError } from "../settings/settings";
import { parseArguments, UsageError } from "./arguments";
import { HELP, settingsHelp } from "./help";
import { simulateCommand } from "./simulate";
import { complain, print } from "./terminal";

async function main(words: string[]): Promise<number> {
  const call = parseArguments(words);
  if (call.command === "simulate") return simulateCommand(call);
  print({ help: HELP, version, settings: settingsHelp() }[call.command]);
  return 0;
}

function failed(error: unknown): number {
  const isExpected = error instanceof UsageError || error instanceof SettingError;
  complain(
    `scanlens: ${isExpected ? "" : "internal error: "}${error instanceof Error ? error.message : String(error)}`,
  );
  return 2;
}

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : failed(error)));

void main(process.argv.slice(2))
  .catch(failed)
  .then((status) => (process.exitCode = status));
