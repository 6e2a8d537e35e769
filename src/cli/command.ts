/** What a command declares about itself. Parsing and --help are both driven by this. */
import type { Workspace } from "../workspace";

/** A wrong call or an unreadable file. The message is for the user, and the exit status is 2. */
export class UsageError extends Error {}

export const SEE_HELP = "; see scanlens --help";

export interface Option {
  /** What --help calls its value. An option without one is a flag. */
  value?: string;
  /** The same for a flag that may also be given a value, after "=". */
  optionalValue?: string;
  help: string;
}

export interface Command {
  /** "FILE...". Without it, the command takes none. */
  operands?: string;
  summary: string;
  /** Shown under the options by `scanlens COMMAND --help`. */
  details?: string;
  options: Readonly<Record<string, Option>>;
  /** Gives the exit status. */
  run(call: Call, workspace: Workspace): number | Promise<number>;
}

/** The words after the command's name, already checked against its options. */
export class Call {
  constructor(
    readonly name: string,
    readonly operands: readonly string[],
    private readonly given: readonly (readonly [name: string, value: string])[],
  ) {}

  all(option: string): string[] {
    return this.given.filter(([name]) => name === option).map(([, value]) => value);
  }

  /** Given twice, the later one wins. */
  last(option: string): string | undefined {
    return this.all(option).at(-1);
  }

  has(option: string): boolean {
    return this.last(option) !== undefined;
  }

  /** The first choice is the default. */
  choice<Choice extends string>(option: string, choices: readonly [Choice, ...Choice[]]): Choice {
    const text = this.last(option) ?? choices[0];
    const choice = choices.find((each) => each === text);
    if (choice !== undefined) return choice;
    throw new UsageError(`--${option} must be ${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}, not "${text}"`);
  }

  count(option: string, max: number, min = 1): number | undefined {
    const text = this.last(option);
    if (text === undefined) return undefined;
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new UsageError(`--${option} must be a whole number from ${min} to ${max}, not "${text}"`);
  }
}
