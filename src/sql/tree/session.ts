/** Converts SET, RESET, set_config() and the statements that begin and end transactions to Statements. */
import type { TransactionStmt, VariableSetStmt } from "libpg-query";
import { bodiesOf, constantText } from "./nodes";
import type { Of, Select, Statement } from "../syntax";

export function readSet({ kind, name: written = "all", args = [], is_local }: VariableSetStmt): Statement {
  const set: Of<"set"> = { kind: "set", name: written.toLowerCase(), ...(is_local && { scope: "local" }) };
  if (kind === "VAR_SET_MULTI" || kind === "VAR_SET_CURRENT") return { kind: "ignored" };
  if (kind !== "VAR_SET_VALUE") return set;
  const values = bodiesOf("A_Const", args).map(constantText);
  return values.length === args.length ? { ...set, value: values.join(",") } : { kind: "ignored" };
}

/** `SELECT set_config('name', 'value', is_local)` is a SET. Undefined for any other query. */
export function asSet({ targets, from }: Select): Statement | undefined {
  const call = targets.length === 1 && from.length === 0 ? targets[0]!.term : undefined;
  const [name, value, isLocal] = call?.kind === "function" && call.name === "set_config" ? call.args : [];
  if (name?.kind !== "string" || value?.kind !== "string" || isLocal?.kind !== "boolean") return undefined;
  // pg_dump empties the search path for its own session, not for the queries that are read after its file.
  if (value.text === "") return { kind: "ignored" };
  return { kind: "set", name: name.text.toLowerCase(), value: value.text, ...(isLocal.value && { scope: "local" }) };
}

export function readTransaction({ kind, savepoint_name: name = "", chain = false }: TransactionStmt): Statement {
  switch (kind) {
    case "TRANS_STMT_BEGIN":
    case "TRANS_STMT_START":
      return { kind: "transaction", control: { kind: "begin" } };
    case "TRANS_STMT_COMMIT":
    case "TRANS_STMT_PREPARE":
      return { kind: "transaction", control: { kind: "commit", chain } };
    case "TRANS_STMT_ROLLBACK":
      return { kind: "transaction", control: { kind: "rollback", chain } };
    case "TRANS_STMT_SAVEPOINT":
      return { kind: "transaction", control: { kind: "savepoint", name } };
    case "TRANS_STMT_RELEASE":
      return { kind: "transaction", control: { kind: "release", name } };
    case "TRANS_STMT_ROLLBACK_TO":
      return { kind: "transaction", control: { kind: "rollbackTo", name } };
    default:
      return { kind: "ignored" };
  }
}
