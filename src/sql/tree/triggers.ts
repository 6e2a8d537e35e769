/** Converts the parser's tree for CREATE TRIGGER to a Statement. */
import type { CreateTrigStmt } from "libpg-query";
import { lastName, names, relationName } from "./nodes";
import { readTerm, type Context } from "./terms";
import type { Statement, Trigger } from "../syntax";

/** TRIGGER_TYPE_* in pg_trigger.h. */
const TRIGGER_TYPE_BEFORE = 1 << 1;
const EVENT_BITS: [Trigger["events"][number], number][] = [
  ["Insert", 1 << 2],
  ["Delete", 1 << 3],
  ["Update", 1 << 4],
];

export function readCreateTrigger(node: CreateTrigStmt, context: Context): Statement {
  const { trigname: name = "", row: forEachRow = false, timing = 0, events = 0, whenClause } = node;
  return {
    kind: "createTrigger",
    table: relationName(node.relation),
    trigger: {
      name,
      function: lastName(node.funcname),
      isBefore: timing === TRIGGER_TYPE_BEFORE,
      forEachRow,
      events: EVENT_BITS.flatMap(([event, bit]) => (events & bit ? event : [])),
      columns: names(node.columns),
      when: whenClause && readTerm(whenClause, context),
    },
  };
}
