/** Whether an action of ALTER TABLE must scan or rewrite the table: ATPrepCmd() and ATRewriteTables() in tablecmds.c. */
import { call } from "../../expression/nodes";
import { attempt, Unsupported } from "../../common/unsupported";
import { bind, type Scope } from "../../expression/bind";
import type { DataType, Expression } from "../../expression/expression";
import { conjuncts } from "../../expression/logic";
import { columnsOf, isVolatile } from "../../expression/tree";
import { withUserFunctions } from "../../expression/user-function";
import type { Index, Table } from "../../schema/catalog";
import type { Term } from "../../sql/syntax";
import type { UtilityWork } from "../../sql/utility-syntax";
import type { Context } from "../planner-global";
import { TIMESTAMPTZ } from "../../types/types";

/** A table before the statement, and after it. */
export interface Altered {
  before: Table;
  after: Table;
}

export type Need = "scan" | "rewrite" | undefined;

export function needOf(work: UtilityWork, altered: Altered, context: Context): Need {
  const { before } = altered;
  const scanIf = (holds: boolean): Need => (holds ? "scan" : undefined);
  switch (work.kind) {
    case "scan":
    case "rewrite":
      return work.kind;
    case "addColumn":
      if (before.attributes.some(({ name }) => name === work.column)) return undefined;
      if (!work.default) return scanIf(work.notNull);
      return bound(work.default, before, context).some(isVolatile) ? "rewrite" : undefined;
    case "setType":
      if (!keepsValues(work, altered, context)) return "rewrite";
      return scanIf(validChecks(before, context).some((check) => columnsOf(check).has(work.column)));
    case "setNotNull": {
      // A CHECK also passes where it is NULL, so only an outright test proves anything.
      const proves = (check: Expression): boolean =>
        check.kind === "nullTest" &&
        check.negated &&
        check.args[0].kind === "column" &&
        check.args[0].name === work.column;
      const isNullable = before.attributes.some(({ name, notNull }) => name === work.column && !notNull);
      return scanIf(isNullable && !validChecks(before, context).some(proves));
    }
    case "setLogged":
      return work.isLogged === before.isUnlogged ? "rewrite" : undefined;
    case "validate": {
      // A snapshot leaves out most CHECKs, so one that is not known is taken to need its scan.
      const isNamed = ({ name }: { name?: string }): boolean => name === work.constraint;
      const { notValid = false } = context.catalog.constraints(before).checks.find(isNamed) ?? { notValid: true };
      return scanIf(notValid && !before.foreignKeys.some(isNamed));
    }
    case "attach": {
      // A constraint on the partition key is taken to imply the bounds, which is what it is written for.
      const keys = context.catalog.table(work.parent).partitioning?.keys.flatMap((key) => [...columnsOf(key)]) ?? [];
      return scanIf(!validChecks(before, context).some((check) => keys.some((key) => columnsOf(check).has(key))));
    }
    default:
      return undefined;
  }
}

/** The indexes that a change of type must build again though the heap stays: CheckIndexCompatible() in indexcmds.c. */
export function incompatibleIndexes(column: string, altered: Altered): Index[] {
  const [from, to] = typesOf(column, altered);
  const isOrderKept = from.collation === to.collation && !isTimestampPair(from, to);
  return altered.after.indexes.filter(({ keys, predicate }) => {
    const parts = [...keys.map(({ expression }) => expression), ...predicate];
    const isPlain = predicate.length === 0 && parts.every(({ kind }) => kind === "column");
    return parts.some((part) => columnsOf(part).has(column)) && !(isPlain && isOrderKept);
  });
}

function typesOf(column: string, { before, after }: Altered): [DataType, DataType] {
  const typeIn = ({ attributes }: Table): DataType => attributes.find(({ name }) => name === column)!.type;
  return [typeIn(before), typeIn(after)];
}

/** The casts of pg_cast that only relabel a value. */
const BINARY_COERCIBLE =
  /^(varchar text|text varchar|text bpchar|varchar bpchar|cidr inet|xml text|xml varchar|bit varbit|int4 oid|oid int4)$/;
/** The types whose length coercion has a support function, which drops it where the limit grows. */
const WIDENED_IN_PLACE = /^(varchar|varbit|numeric|time|timetz|timestamp|timestamptz|interval)$/;

/** ATColumnChangeRequiresRewrite() */
function keepsValues(
  { column, using }: Extract<UtilityWork, { kind: "setType" }>,
  altered: Altered,
  { timeZone = "UTC" }: Context,
): boolean {
  const operand = using?.kind === "cast" ? using.operand : using;
  if (operand && (operand.kind !== "name" || operand.name !== column)) return false;
  const [from, to] = typesOf(column, altered);
  const [[oldLimit = Infinity, oldScale = 0] = [], [limit, scale = 0] = []] = [from.modifiers, to.modifiers];
  if (from.name !== to.name) {
    const isRelabelled = isTimestampPair(from, to)
      ? /^(Etc\/)?(UTC|GMT)$/i.test(timeZone)
      : BINARY_COERCIBLE.test(`${from.name} ${to.name}`);
    return isRelabelled && limit === undefined;
  }
  if (limit === undefined) return true;
  return scale === oldScale && (limit === oldLimit || (limit > oldLimit && WIDENED_IN_PLACE.test(to.name)));
}

function isTimestampPair(from: DataType, to: DataType): boolean {
  return [from.name, to.name].sort().join() === "timestamp,timestamptz";
}

function validChecks(table: Table, context: Context): Expression[] {
  const { checks } = context.catalog.constraints(table);
  return checks.flatMap(({ condition, notValid }) =>
    notValid ? [] : bound(condition, table, context).flatMap(conjuncts),
  );
}

/** Empty if it cannot be bound. */
function bound(term: Term, { attributes }: Table, { catalog, nowUs, timeZone }: Context): Expression[] {
  const column = (_: string | undefined, name: string): Expression | undefined =>
    attributes.flatMap((each): Expression[] =>
      each.name === name ? [{ kind: "column", name, type: each.type }] : [],
    )[0];
  const scope = withUserFunctions({ column, enumType: (name) => catalog.enumType(name), nowUs, timeZone }, (name) =>
    catalog.userFunctions(name),
  );
  const sessionCall: Scope["sessionCall"] = (name) =>
    name === "clock_timestamp" ? call(name, TIMESTAMPTZ, []) : undefined;
  const expression = attempt(() => bind(term, { ...scope, sessionCall }));
  return expression instanceof Unsupported ? [] : [expression];
}
