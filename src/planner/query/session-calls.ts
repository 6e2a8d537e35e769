/** The functions whose results depend on the session: its role, its settings and its clock. */
import type { Call, DataType, Expression } from "../../expression/expression";
import type { ParseState } from "./names";
import { constant, runTimeConstant } from "../../expression/nodes";
import { inTimeZone, TEXT, TIMESTAMPTZ } from "../../types/types";
import { castTo, literal } from "../../expression/cast";
import { PlannerGlobal } from "../planner-global";

const ROLE_FUNCTIONS = ["current_user", "current_role", "session_user", "user"];
const NAME: DataType = { name: "name" };

/** Undefined for any other function. */
export function sessionCall(name: string, args: Expression[], { glob, owner }: ParseState): Expression | undefined {
  const { session, nowUs, timeZone } = glob.context;
  if (name === "clock_timestamp") return runTimeConstant(name, constant(inTimeZone(TIMESTAMPTZ, timeZone), nowUs));
  if (ROLE_FUNCTIONS.includes(name)) return stable(name, NAME, args, owner ? owner.name : statedRole(glob));
  if (name !== "current_setting") return undefined;
  const [setting] = args;
  const key = setting?.kind === "constant" ? String(setting.value).toLowerCase() : undefined;
  const value = session?.get(key ?? "");
  if (key !== undefined && value === undefined)
    glob.assumptions.add(`The setting ${key} has no value here, so a typical one is taken. SET it above the query.`);
  return stable(
    name,
    TEXT,
    args.map((arg, at) => (at === 0 ? castTo(arg, TEXT) : arg)),
    value,
  );
}

/** From SET ROLE or SET SESSION AUTHORIZATION. */
export function statedRole({ context: { session } }: PlannerGlobal): string | undefined {
  return [session?.get("role"), session?.get("session_authorization")].find(
    (role) => role !== undefined && role !== "none",
  );
}

/** As for now(), the planner estimates with the value and the plan shows the call. */
function stable(name: string, type: DataType, args: Expression[], value: string | undefined): Expression {
  const unfolded: Call = { kind: "call", name, type, args };
  return value === undefined ? unfolded : { ...literal(type, value), unfolded };
}
