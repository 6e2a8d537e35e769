/** The `scanlens` command. Exit status: 0 if every query was predicted, 1 if not, 2 for a wrong call, setting or file. */
import { workload } from "./workload";
import { init } from "./init";
import { version } from "../../package.json";
import { SettingError } from "../settings/settings";
import { Workspace } from "../workspace";
import { adviseCommand } from "./advise";
import { parseArguments } from "./arguments";
import { check } from "./check";
import { SEE_HELP, UsageError, type Command } from "./command";
import { COMPARING } from "./compare";
import { commandHelp, overview } from "./help";
import { ScriptErrors } from "./queries";
import { MEASURING } from "./server";
import { settings } from "./settings";
import { simulate } from "./simulate";
import { complain, print } from "./terminal";
import { runShare, type Share } from "./threads";
import process from "node:process";
import { isMainThread, workerData } from "node:worker_threads";

const help: Command = {
  operands: "[COMMAND]",
  summary: "show help",
  options: {},
  run: ({ operands }) => showHelp(operands[0]),
};

const COMMANDS: Record<string, Command> = {
  init,
  simulate,
  advise: adviseCommand,
  check,
  workload,
  ...COMPARING,
  ...MEASURING,
  settings,
  help,
};

async function main(words: string[]): Promise<number> {
  const call = parseArguments(words, COMMANDS);
  if (call.has("help")) return showHelp(call.name);
  if (call.has("version")) {
    print(version);
    return 0;
  }
  if (call.name === "") throw new UsageError(`no command given${SEE_HELP}`);
  return COMMANDS[call.name]!.run(call, await Workspace.open());
}

function showHelp(name = ""): number {
  print(Object.hasOwn(COMMANDS, name) ? commandHelp(name, COMMANDS[name]!) : overview(COMMANDS));
  return 0;
}

function failed(error: unknown): number {
  if (error instanceof ScriptErrors) return 2;
  const isExpected = error instanceof UsageError || error instanceof SettingError;
  complain(
    `scanlens: ${isExpected ? "" : "internal error: "}${error instanceof Error ? error.message : String(error)}`,
  );
  return 2;
}

if (isMainThread) {
  // A reader such as `head` may leave early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) =>
    process.exit(error.code === "EPIPE" ? 0 : failed(error)),
  );
  void main(process.argv.slice(2))
    .catch(failed)
    .then((status) => (process.exitCode = status));
} else void runShare(workerData as Share);
