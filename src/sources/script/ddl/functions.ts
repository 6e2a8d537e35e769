/** The functions that a script defines. Their bodies are not run. */
import { resolveType, UNKNOWN } from "../../../types/types";
import type { CreateFunction, TypeName } from "../../../sql/syntax";
import type { DataType } from "../../../expression/expression";
import type { UserFunction } from "../../../schema/catalog";
import type { Namespace } from "../../namespace";

export function withFunction(namespace: Namespace, statement: CreateFunction): Namespace {
  const { functions } = namespace.parts;
  return namespace.with({ functions: functions.with(statement.name, statement) });
}

/** Of overloaded functions, the last one defined. */
export function functionOf(namespace: Namespace, name: string): UserFunction | undefined {
  const definition = namespace.parts.functions.get(name);
  if (!definition) return undefined;
  const { returns, outputs } = definition;
  const typeOf = (type: TypeName): DataType =>
    /^(any|record$)/.test(type.name) ? UNKNOWN : resolveType(type, (each) => namespace.parts.types.get(each));
  const rowType = returns && !returns.array ? namespace.find({ name: returns.name }) : undefined;
  const columns = rowType?.attributes ?? outputs.map((output) => ({ name: output.name, type: typeOf(output.type) }));
  return {
    type: returns && !rowType ? typeOf(returns) : UNKNOWN,
    columns,
    usesTables: usesTables(namespace, name, new Set()),
  };
}

/** It goes by the names in the body, so a variable that is called like a table counts too. */
function usesTables(namespace: Namespace, name: string, seen: Set<string>): boolean {
  const definition = seen.has(name) ? undefined : namespace.parts.functions.get(name);
  seen.add(name);
  const isTable = (word: string): boolean => namespace.parts.oidsByName.get(word) !== undefined;
  return definition?.mentions.some((word) => isTable(word) || usesTables(namespace, word, seen)) ?? false;
}
