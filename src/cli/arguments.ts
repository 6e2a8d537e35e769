/**
 * Parses the command line against the options that each command declares, and suggests the nearest name for a mistyped
 * one.
 */
import { parseArgs } from "node:util";
import { suggestion } from "../common/suggestion";
import { Call, SEE_HELP, UsageError, type Command } from "./command";

const GLOBAL_OPTIONS: Command["options"] = { help: { help: "" }, version: { help: "" } };

/** Options may stand before the command's name. A call with no command has the name "". */
export function parseArguments(words: string[], commands: Readonly<Record<string, Command>>): Call {
  const anyOption = Object.assign({}, ...Object.values(commands).map(({ options }) => options)) as Command["options"];
  const [name = ""] = tokenize(words, anyOption).positionals;
  if (name !== "" && !Object.hasOwn(commands, name))
    throw new UsageError(`unknown command "${name}"${suggestion(name, Object.keys(commands)) || SEE_HELP}`);
  const options = { ...GLOBAL_OPTIONS, ...(commands[name]?.options ?? anyOption) };
  const { positionals, tokens = [] } = tokenize(words, options);
  const operands = positionals.slice(1);
  if (operands.length > 0 && commands[name]!.operands === undefined)
    throw new UsageError(`${name} takes only options, not "${operands[0]}"${SEE_HELP}`);
  const given = tokens.flatMap((token) => (token.kind === "option" ? [checked(token, options)] : []));
  return new Call(name, operands, given);
}

/** Strict parsing would refuse a query that starts with a comment, taking its "--" for an option. */
function tokenize(args: string[], declared: Command["options"]): ReturnType<typeof parseArgs> {
  const types = Object.entries(declared).map(
    ([name, { value }]) => [name, { type: value ? "string" : "boolean" }] as const,
  );
  const options = { ...Object.fromEntries(types), help: { type: "boolean", short: "h" } } as const;
  return parseArgs({ args, options, strict: false, tokens: true });
}

function checked(
  { name, rawName, value }: { name: string; rawName: string; value: string | undefined },
  options: Command["options"],
): [name: string, value: string] {
  const names = Object.keys(options).map((each) => `--${each}`);
  if (!Object.hasOwn(options, name))
    throw new UsageError(`unknown option ${rawName}${suggestion(rawName, names) || SEE_HELP}`);
  const takesValue = options[name]!.value !== undefined;
  if (options[name]!.optionalValue !== undefined && value !== "") return [name, value ?? ""];
  if (options[name]!.optionalValue !== undefined) throw new UsageError(`${rawName}= needs a value`);
  if (takesValue && (value === undefined || names.includes(value))) throw new UsageError(`${rawName} needs a value`);
  if (!takesValue && value !== undefined) throw new UsageError(`${rawName} takes no value`);
  return [name, value ?? ""];
}
