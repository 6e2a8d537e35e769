/** Small readers of libpg-query's tree, which wraps each node in its tag and omits whatever is zero or false. */
import type { A_Const, Node, RangeVar, TypeName as RawTypeName } from "libpg-query";
import type { RelationName, StorageOptions, TypeName } from "../syntax";

type TagOf<Wrapper> = Wrapper extends unknown ? keyof Wrapper : never;
export type Tag = TagOf<Node>;
export type Body<T extends Tag> = Extract<Node, Record<T, unknown>>[T];

/** A reader for each kind of node that is understood. */
export type Readers<Result, Context> = { [T in Tag]?: (body: Body<T>, context: Context) => Result };

export function dispatch<Result, Context>(
  readers: Readers<Result, Context>,
  node: Node | undefined,
  context: Context,
): Result | undefined {
  const [tag, body] = Object.entries(node ?? {})[0] ?? [];
  const reader = readers[tag as Tag] as ((body: unknown, context: Context) => Result) | undefined;
  return reader?.(body, context);
}

export function bodyOf<T extends Tag>(tag: T, node: Node | undefined): Body<T> | undefined {
  return (node as Partial<Record<T, Body<T>>> | undefined)?.[tag];
}

export function bodiesOf<T extends Tag>(tag: T, nodes: Node[] = []): Body<T>[] {
  return nodes.map((node) => bodyOf(tag, node)).filter((body) => body !== undefined);
}

export function itemsOf(list: Node | undefined): Node[] {
  return bodyOf("List", list)?.items ?? [];
}

export function names(nodes: Node[] | undefined): string[] {
  return bodiesOf("String", nodes).map(({ sval = "" }) => sval);
}

/** A function, operator or type without its schema. */
export function lastName(nodes: Node[] | undefined): string {
  return names(nodes).at(-1) ?? "";
}

export function relationName({ schemaname, relname = "" }: RangeVar = {}): RelationName {
  return { ...(schemaname !== undefined && { schema: schemaname }), name: relname };
}

export function typeName({ names: parts, typmods, arrayBounds, pct_type }: RawTypeName = {}): TypeName {
  const name = pct_type ? "%TYPE" : lastName(parts);
  // An interval's modifiers are a mask of fields, which changes nothing in how it is stored.
  const modifiers = name === "interval" ? [] : bodiesOf("A_Const", typmods).map(constantText).map(Number);
  return { name, modifiers: modifiers.filter(Number.isFinite), array: arrayBounds !== undefined };
}

export function constantText({ ival, fval, sval, boolval }: A_Const): string {
  if (ival) return String(ival.ival ?? 0);
  if (boolval) return String(boolval.boolval ?? false);
  return fval ? plainNumber(fval.fval ?? "0") : (sval?.sval ?? "");
}

/** The grammar leaves a number beyond 32 bits as it was written, with underscores or in another base. */
function plainNumber(written: string): string {
  const text = written.replaceAll("_", "");
  return text.replace(/0[box][\da-f]+$/i, (digits) => String(BigInt(digits)));
}

const OPTION_VALUES: Readers<string, undefined> = {
  Integer: ({ ival = 0 }) => String(ival),
  Float: ({ fval = "0" }) => plainNumber(fval),
  Boolean: ({ boolval = false }) => String(boolval),
  String: ({ sval = "" }) => sval,
  TypeName: (type) => lastName(type.names),
};

export function options(nodes: Node[] | undefined): StorageOptions {
  return new Map(
    bodiesOf("DefElem", nodes).map(({ defnamespace, defname = "", arg }) => [
      defnamespace === undefined ? defname : `${defnamespace}.${defname}`,
      dispatch(OPTION_VALUES, arg, undefined) ?? "true",
    ]),
  );
}

export function isOn(given: StorageOptions, name: string): boolean {
  return /^(true|on|1)$/i.test(given.get(name) ?? "");
}
