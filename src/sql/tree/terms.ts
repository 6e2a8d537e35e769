/**
 * Converts the parser's trees for expressions to Terms. Operators that SQL spells with words are named "AND", "OR",
 * "NOT", "IN", "BETWEEN", "IS NULL", "IS TRUE", "IS DISTINCT FROM" or "= ANY", and their negative forms are wrapped in
 * NOT. Other special syntax becomes a function: "coalesce", "current_date", "subscript", "slice", "field".
 */
import type { A_Const, A_Expr, A_Indirection, FuncCall, Node, SelectStmt, SubLink, TypeCast } from "libpg-query";
import type { CaseExpr, ColumnRef, NullTest, SortByDir, SortByNulls, WindowDef } from "libpg-query";
import { valueFunctionName } from "./column-name";
import { bodiesOf, bodyOf, constantText, dispatch, itemsOf, lastName, names, typeName, type Readers } from "./nodes";
import type { Select, SortBy, Term, Window } from "../query-syntax";

export interface Context {
  placeholders: ReadonlyMap<number, string>;
  /** Collects the names of the statement's placeholders. */
  parameters: Set<string>;
  /** The WITH queries in scope. */
  withNames: readonly string[];
  /** The WINDOW clause. */
  windows?: WindowDef[];
  depth: number;
  readSelect(select: SelectStmt, context: Context): Select;
}

/** Deeper terms are refused here, so that code which walks a term can recurse without overflowing the stack. */
const MAX_DEPTH = 300;

export function readTerm(node: Node | undefined, context: Context): Term {
  if (context.depth >= MAX_DEPTH) return unmodelled("such deep nesting");
  return dispatch(TERMS, node, { ...context, depth: context.depth + 1 }) ?? unmodelled("this kind of expression");
}

export function readTerms(nodes: Node[] | undefined, context: Context): Term[] {
  return (nodes ?? []).map((node) => readTerm(node, context));
}

export function readOrder(nodes: Node[] | undefined, context: Context): SortBy[] {
  return bodiesOf("SortBy", nodes).map(({ node, sortby_dir, sortby_nulls, useOp }) =>
    sortBy(readTerm(node, context), lastName(useOp) === ">" ? "SORTBY_DESC" : sortby_dir, sortby_nulls),
  );
}

export function sortBy(term: Term, direction: SortByDir | undefined, nulls: SortByNulls | undefined): SortBy {
  const descending = direction === "SORTBY_DESC";
  const nullsFirst = nulls === "SORTBY_NULLS_FIRST" || (descending && nulls !== "SORTBY_NULLS_LAST");
  return { term, descending, nullsFirst };
}

const unmodelled = (what: string): Term => ({ kind: "unmodelled", what });
const operator = (name: string, args: Term[]): Term => ({ kind: "operator", name, args });
const call = (name: string, args: Term[]): Term => ({ kind: "function", name, args });
const negatedIf = (negated: boolean, term: Term): Term => (negated ? operator("NOT", [term]) : term);

const TERMS: Readers<Term, Context> = {
  A_Const: readConstant,
  ColumnRef: readColumn,
  A_Expr: readOperator,
  FuncCall: readCall,
  TypeCast: readCast,
  CaseExpr: readCase,
  SubLink: readSubquery,
  A_Indirection: readSubscripts,
  ParamRef: ({ number = 0, location = 0 }, { placeholders, parameters }) => {
    const name = placeholders.get(location) ?? `$${number}`;
    parameters.add(name);
    return { kind: "parameter", name };
  },
  BoolExpr: ({ boolop = "", args }, context) => operator(boolop.replace("_EXPR", ""), readTerms(args, context)),
  NullTest: readNullTest,
  BooleanTest: ({ arg, booltesttype = "" }, context) =>
    negatedIf(booltesttype.includes("NOT"), operator(booltesttype.replace(/_(NOT_)?/, " "), [readTerm(arg, context)])),
  CoalesceExpr: ({ args }, context) => call("coalesce", readTerms(args, context)),
  MinMaxExpr: ({ op, args }, context) => call(op === "IS_GREATEST" ? "greatest" : "least", readTerms(args, context)),
  SQLValueFunction: ({ op }) => call(valueFunctionName(op), []),
  RowExpr: ({ args }, context) => ({ kind: "row", args: readTerms(args, context) }),
  A_ArrayExpr: ({ elements }, context) => ({ kind: "array", args: readTerms(elements, context) }),
  SetToDefault: () => ({ kind: "default" }),
  CollateClause: ({ arg, collname }, context) => ({
    kind: "collate",
    collation: lastName(collname),
    operand: readTerm(arg, context),
  }),
  NamedArgExpr: ({ arg }, context) => readTerm(arg, context),
  GroupingFunc: ({ args }, context) => call("grouping", readTerms(args, context)),
};

function readConstant(constant: A_Const): Term {
  if (constant.isnull) return { kind: "null" };
  if (constant.boolval) return { kind: "boolean", value: constant.boolval.boolval ?? false };
  if (constant.bsval) return unmodelled("a bit string");
  return { kind: constant.sval ? "string" : "number", text: constantText(constant) };
}

function readColumn({ fields = [] }: ColumnRef): Term {
  const relation = names(fields.slice(0, -1)).at(-1);
  const name = bodyOf("String", fields.at(-1))?.sval;
  const qualifier = relation === undefined ? {} : { relation };
  return name === undefined ? { kind: "star", ...qualifier } : { kind: "name", ...qualifier, name };
}

function readOperator({ kind = "AEXPR_OP", name: parts, lexpr, rexpr }: A_Expr, context: Context): Term {
  const name = lastName(parts);
  const right = bodyOf("List", rexpr) ? itemsOf(rexpr) : [rexpr];
  const args = [lexpr, ...right].flatMap((node) => (node ? [readTerm(node, context)] : []));
  switch (kind) {
    case "AEXPR_OP_ANY":
    case "AEXPR_OP_ALL":
      return operator(`${name} ${kind.slice(-3)}`, args);
    case "AEXPR_DISTINCT":
    case "AEXPR_NOT_DISTINCT":
      return negatedIf(kind.includes("NOT"), operator("IS DISTINCT FROM", args));
    case "AEXPR_NULLIF":
      return call("nullif", args);
    case "AEXPR_IN":
      return negatedIf(name === "<>", operator("IN", args));
    case "AEXPR_BETWEEN":
    case "AEXPR_NOT_BETWEEN":
      return negatedIf(kind.includes("NOT"), operator("BETWEEN", args));
    case "AEXPR_BETWEEN_SYM":
    case "AEXPR_NOT_BETWEEN_SYM": {
      const either = [args, [args[0]!, args[2]!, args[1]!]].map((bounds) => operator("BETWEEN", bounds));
      return negatedIf(kind.includes("NOT"), operator("OR", either));
    }
    default:
      return operator(name, args);
  }
}

/** A row IS NOT NULL if none of its fields is null, which is not the opposite of IS NULL. */
function readNullTest({ arg, nulltesttype }: NullTest, context: Context): Term {
  const test = (term: Term): Term => negatedIf(nulltesttype === "IS_NOT_NULL", operator("IS NULL", [term]));
  const operand = readTerm(arg, context);
  return operand.kind === "row" ? operator("AND", operand.args.map(test)) : test(operand);
}

function readCall(node: FuncCall, context: Context): Term {
  const { over, agg_filter } = node;
  const name = lastName(node.funcname);
  const args = name === "make_interval" ? intervalArguments(node.args ?? []) : node.args;
  const argumentNames = bodiesOf("NamedArgExpr", args).map((arg) => arg.name ?? "");
  return {
    kind: "function",
    name,
    args: node.agg_star ? [{ kind: "star" }] : readTerms(args, context),
    ...(argumentNames.length > 0 && { argumentNames }),
    ...(node.agg_distinct && { distinct: true }),
    ...(agg_filter && { filter: readTerm(agg_filter, context) }),
    ...(node.agg_order && { order: readOrder(node.agg_order, context) }),
    ...(over && { window: readWindow(over, over.name ?? over.refname, context) }),
  };
}

/** Bits of a window's frameOptions, from parsenodes.h. */
const FRAME_ROWS = 0x4;
const FRAME_END_UNBOUNDED = 0x100;

/** A window takes what it does not say from the one that it names, which must be defined before it. */
function readWindow(own: WindowDef, name: string | undefined, context: Context): Window {
  const { windows = [] } = context;
  const position = name === undefined ? -1 : windows.findIndex((each) => each.name === name);
  const named = windows[position];
  const base = named && readWindow(named, named.refname, { ...context, windows: windows.slice(0, position) });
  const { frameOptions = 0 } = own;
  const boundedEnd = frameOptions & FRAME_ROWS ? "row" : base?.frameEnd;
  const frameEnd = frameOptions & FRAME_END_UNBOUNDED ? "partition" : boundedEnd;
  return {
    partitionBy: base?.partitionBy ?? readTerms(own.partitionClause, context),
    orderBy: own.orderClause ? readOrder(own.orderClause, context) : (base?.orderBy ?? []),
    ...(frameEnd && { frameEnd }),
  };
}

const INTERVAL_PARAMETERS = ["years", "months", "weeks", "days", "hours", "mins", "secs"];

/** The one built-in function that is commonly called with named arguments. */
function intervalArguments(args: Node[]): Node[] {
  const named = bodiesOf("NamedArgExpr", args);
  if (named.length === 0 || named.some(({ name = "" }) => !INTERVAL_PARAMETERS.includes(name))) return args;
  const positional = args.slice(0, -named.length);
  return INTERVAL_PARAMETERS.map(
    (parameter, i) => positional[i] ?? named.find(({ name }) => name === parameter)?.arg ?? { A_Const: { ival: {} } },
  );
}

/** The bits of an interval's modifier, from datetime.h, with the smallest unit first. */
const INTERVAL_FIELDS = Object.entries({ second: 12, minute: 11, hour: 10, day: 3, month: 1, year: 2 });

function readCast({ arg, typeName: raw }: TypeCast, context: Context): Term {
  const type = typeName(raw);
  const operand = readTerm(arg, context);
  // In INTERVAL '90' DAY the unit is part of the type.
  const mask = type.name === "interval" ? (bodyOf("A_Const", raw?.typmods?.[0])?.ival?.ival ?? 0) : 0;
  const [unit] = INTERVAL_FIELDS.find(([, bit]) => mask & (1 << bit)) ?? [];
  const lacksUnit = unit !== undefined && operand.kind === "string" && /^[-+\d. ]+$/.test(operand.text);
  return { kind: "cast", type, operand: lacksUnit ? { ...operand, text: `${operand.text} ${unit}` } : operand };
}

function readCase({ arg, args, defresult }: CaseExpr, context: Context): Term {
  return {
    kind: "case",
    ...(arg && { operand: readTerm(arg, context) }),
    branches: bodiesOf("CaseWhen", args).map(({ expr, result }) => ({
      when: readTerm(expr, context),
      then: readTerm(result, context),
    })),
    ...(defresult && { otherwise: readTerm(defresult, context) }),
  };
}

function readSubquery({ subLinkType, testexpr, operName, subselect }: SubLink, context: Context): Term {
  const subquery: Term = {
    kind: "subquery",
    select: context.readSelect(bodyOf("SelectStmt", subselect) ?? {}, context),
  };
  if (subLinkType === "EXISTS_SUBLINK") return call("exists", [subquery]);
  if (subLinkType === "ARRAY_SUBLINK") return call("array", [subquery]);
  if (!testexpr) return subquery;
  const name = operName ? `${lastName(operName)} ${subLinkType === "ALL_SUBLINK" ? "ALL" : "ANY"}` : "IN";
  return operator(name, [readTerm(testexpr, context), subquery]);
}

function readSubscripts({ arg, indirection = [] }: A_Indirection, context: Context): Term {
  return indirection.reduce(
    (container: Term, node) => {
      const { is_slice, lidx, uidx } = bodyOf("A_Indices", node) ?? {};
      const field = bodyOf("String", node)?.sval;
      if (field !== undefined) return call("field", [container, { kind: "string", text: field }]);
      if (is_slice)
        return call("slice", [
          container,
          ...[lidx, uidx].map((bound): Term => (bound ? readTerm(bound, context) : { kind: "null" })),
        ]);
      return uidx ? call("subscript", [container, readTerm(uidx, context)]) : unmodelled("expanding a composite value");
    },
    readTerm(arg, context),
  );
}
