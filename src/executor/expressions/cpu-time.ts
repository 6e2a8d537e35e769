/** The CPU time of expressions for one row: deforming it, as slot_deform_heap_tuple() does, and then ExecInterpExpr(). */
import { operands, writtenOperands, type Call, type Expression } from "../../expression/expression";
import { columnsOf, walker } from "../../expression/tree";
import { countOperators, sum } from "../../planner/cost";
import { isTableScan, type AnyPlan } from "../../planner/plan-walk";
import type { Table } from "../../schema/catalog";
import type { HostProfile } from "../../settings/host";
import { BLOCK_BYTES } from "../../settings/profile";
import { definitionOf } from "../../types/definitions";
import { isMoment, typeCategory } from "../../types/types";
import type { Execution } from "../execution";

/** Rows narrower than this lie close enough for the CPU to prefetch the next, in proportion. */
const UNPREFETCHED_ROW_BYTES = 256;
/** What get_typavgwidth() guesses for a varlena. */
const DEFAULT_TEXT_BYTES = 32;
/** These decode or convert each character of their first argument. */
const PER_CHARACTER = /^(!?~~\*|!?~\*?|lower|upper|initcap|(char_)?length|translate|md5|regexp_\w+|to_tsvector)( |$)/;
const LIKE = /^!?~~( |$)/;

/** ExecQual() stops at the first condition that fails. Each is taken to pass half of the rows. */
export function filterUs({ host }: Execution, table: Table | undefined, conditions: readonly Expression[]): number {
  const operatorsUs = sum(conditions.map((condition, at) => expressionsUs(host, [condition], table) / 2 ** at));
  return (table ? deformUs(host, table, conditions) : 0) + operatorsUs;
}

/** For expressions on the rows of `input`. A scan hands its rows on deformed only as far as its filter needed. */
export function inputUs({ host }: Execution, input: AnyPlan, expressions: readonly Expression[]): number {
  if (!isTableScan(input) || input.type === "Index Only Scan") return expressionsUs(host, expressions);
  const { table, filter } = input;
  const furtherUs = deformUs(host, table, [...filter, ...expressions]) - deformUs(host, table, filter);
  return furtherUs + expressionsUs(host, expressions, table);
}

/** `table` gives the widths of texts. */
export function expressionsUs(host: HostProfile, expressions: readonly Expression[], table?: Table): number {
  const extraUs = walker<number>((node, walk) => {
    if (countOperators([node]) === 0) return 0;
    if (node.kind === "constant") return walk(node.unfolded!);
    return ownExtraUs(host, node, table) + sum(writtenOperands(node).map(walk));
  });
  return countOperators(expressions) * host.operatorUs + sum(expressions.map(extraUs));
}

/** What comparing or hashing these values takes beyond what integers would. */
export function varlenasUs(host: HostProfile, values: readonly Expression[]): number {
  return values.filter(isVarlena).length * host.varlenaUs;
}

/** The share of the probes of a hash table that miss the CPU's cache. */
export function uncachedShare(host: HostProfile, tableBytes: number): number {
  return Math.max(0, 1 - host.cpuCacheBytes / tableBytes);
}

/** Every column up to the last one used is stepped over. After the first varlena, no offset is known in advance. */
function deformUs(host: HostProfile, { attributes, data }: Table, expressions: readonly Expression[]): number {
  const used = new Set(expressions.flatMap((expression) => [...columnsOf(expression)]));
  const columns = attributes.findLastIndex(({ name }) => used.has(name)) + 1;
  if (columns === 0) return 0;
  const fixed = attributes.slice(0, columns).findIndex(isVarlena);
  const rowBytes = (data.heap.blocks * BLOCK_BYTES) / (data.heap.rows || 1);
  return (
    Math.min(1, rowBytes / UNPREFETCHED_ROW_BYTES) * host.rowCacheMissUs +
    columns * host.deformColumnUs +
    (fixed < 0 ? 0 : columns - fixed) * host.deformVarlenaUs
  );
}

/** What a node takes beyond an operator on integers. */
function ownExtraUs(host: HostProfile, node: Expression, table: Table | undefined): number {
  switch (node.kind) {
    case "comparison":
      return varlenasUs(host, [node.args[0]]);
    case "in":
      return (countOperators([node]) - countOperators(node.args)) * varlenasUs(host, node.args);
    case "call":
      return countOperators([node]) > countOperators(node.args) ? callExtraUs(host, node, table) : 0;
    default:
      return 0;
  }
}

function callExtraUs(host: HostProfile, call: Call, table: Table | undefined): number {
  const { name, args } = call;
  const [subject, pattern] = args;
  if (!subject) return 0;
  if (PER_CHARACTER.test(name)) return host.functionUs + textBytes(subject, table) * host.characterUs;
  if (LIKE.test(name)) {
    // Without a leading %, most texts fail at their first character.
    const searches = pattern?.kind !== "constant" || String(pattern.value).startsWith("%");
    return host.varlenaUs + (searches ? textBytes(subject, table) * host.likeByteUs : 0);
  }
  const usesCalendar = args.some(({ type }) => isMoment(type)) && args.some(({ type }) => type.name !== "date");
  return usesCalendar || [call, ...args].some(isVarlena) ? host.functionUs : 0;
}

function textBytes(text: Expression, table: Table | undefined): number {
  if (text.kind === "column") {
    const own = table?.attributes.find(({ name }) => name === text.name);
    return (
      (own && table?.statistics.of({ kind: "column", type: own.type, name: own.name })?.averageWidthBytes) ??
      DEFAULT_TEXT_BYTES
    );
  }
  const source = operands(text).find(({ type }) => typeCategory(type) === "text");
  return source ? textBytes(source, table) : DEFAULT_TEXT_BYTES;
}

export function isVarlena({ type }: Pick<Expression, "type">): boolean {
  return definitionOf(type).lengthBytes < 0;
}
