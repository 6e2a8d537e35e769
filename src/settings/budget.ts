/** The limits that a query is held to, by the names that options, comments and the project file give them. */
import { suggestion } from "../common/suggestion";
import { SettingError } from "./error";
import { integer, real } from "./values";

const TIME = { values: real(0, Number.MAX_VALUE, "ms"), example: "a time such as 50ms or 2s" };

const LIMITS = {
  "max-reads": { values: integer(0, Number.MAX_SAFE_INTEGER), example: "a whole number of blocks" },
  "max-time": TIME,
  "max-wal": { values: real(0, Number.MAX_VALUE, "kB"), example: "a size such as 100MB" },
  "max-lock-time": TIME,
};

export const BUDGET_NAMES = Object.keys(LIMITS) as (keyof typeof LIMITS)[];

/** In blocks, milliseconds and kilobytes. */
export type Budget = Partial<Record<keyof typeof LIMITS, number>>;

/** Throws SettingError. `prefix` stands before a name in its message. */
export function budgetFrom(given: Iterable<readonly [name: string, text: string]>, prefix = ""): Budget {
  return Object.fromEntries(
    [...given].map(([name, text]) => {
      const known = BUDGET_NAMES.find((each) => each === name);
      if (!known) throw new SettingError(`unknown budget "${name}"${suggestion(name, BUDGET_NAMES)}`);
      const limit = LIMITS[known].values.parse(text.trim());
      if (limit === undefined)
        throw new SettingError(`${prefix}${name} must be ${LIMITS[known].example}, not "${text}"`);
      return [name, limit];
    }),
  );
}
