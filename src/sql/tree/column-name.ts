/** The name that an expression gives its output column or index key, as in PostgreSQL 18's FigureColname. */
import type { Node } from "libpg-query";
import { bodiesOf, bodyOf, dispatch, lastName, names, type Readers } from "./nodes";

/** A weak name gives way to that of a cast or CASE around it. */
interface Name {
  text: string | undefined;
  weak?: boolean;
}

const NAMES: Readers<Name | undefined, undefined> = {
  ColumnRef: ({ fields }) => ({ text: names(fields).at(-1) }),
  A_Indirection: ({ arg, indirection }) => ({ text: names(indirection).at(-1) ?? columnName(arg) }),
  FuncCall: ({ funcname }) => ({ text: lastName(funcname) }),
  A_Expr: ({ kind }) => (kind === "AEXPR_NULLIF" ? { text: "nullif" } : undefined),
  TypeCast: ({ arg, typeName }) => strongName(arg) ?? { text: lastName(typeName?.names), weak: true },
  CaseExpr: ({ defresult }) => strongName(defresult) ?? { text: "case", weak: true },
  CollateClause: ({ arg }) => dispatch(NAMES, arg, undefined),
  A_ArrayExpr: () => ({ text: "array" }),
  RowExpr: () => ({ text: "row" }),
  CoalesceExpr: () => ({ text: "coalesce" }),
  GroupingFunc: () => ({ text: "grouping" }),
  MinMaxExpr: ({ op }) => ({ text: op === "IS_GREATEST" ? "greatest" : "least" }),
  SQLValueFunction: ({ op }) => ({ text: valueFunctionName(op) }),
  SubLink: ({ subLinkType, subselect }) => {
    if (subLinkType === "EXISTS_SUBLINK") return { text: "exists" };
    if (subLinkType === "ARRAY_SUBLINK") return { text: "array" };
    const [first] = bodiesOf("ResTarget", bodyOf("SelectStmt", subselect)?.targetList);
    return subLinkType === "EXPR_SUBLINK" ? { text: first?.name ?? columnName(first?.val) ?? "?column?" } : undefined;
  },
};

function strongName(node: Node | undefined): Name | undefined {
  const name = dispatch(NAMES, node, undefined);
  return name?.text === undefined || name.weak ? undefined : name;
}

export function columnName(node: Node | undefined): string | undefined {
  return dispatch(NAMES, node, undefined)?.text;
}

/** SVFOP_CURRENT_TIMESTAMP_N is current_timestamp with a precision. */
export function valueFunctionName(op = ""): string {
  return op.replace(/^SVFOP_|_N$/g, "").toLowerCase();
}
