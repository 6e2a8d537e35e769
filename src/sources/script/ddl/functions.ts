/** The functions that a script defines. */
import { Namespace } from "../../namespace";
import type { CreateFunction, FunctionName, Of, TypeName } from "../../../sql/syntax";
import type { UserFunction } from "../../../expression/user-function";
import type { DataType } from "../../../expression/expression";
import { resolveType, UNKNOWN } from "../../../types/types";

export function withFunctionDefined(
  namespace: Namespace,
  statement: Of<"createFunction" | "alterFunction" | "dropFunction">,
): Namespace {
  switch (statement.kind) {
    case "createFunction": {
      const replaced = { name: statement.name, types: statement.parameters.map(({ type }) => type) };
      return withOverloads(namespace, statement.name, (all) => [
        statement,
        ...all.filter((each) => !isNamed(each, replaced)),
      ]);
    }
    case "alterFunction":
      return withOverloads(namespace, statement.function.name, (all) =>
        all.map((each) => (isNamed(each, statement.function) ? { ...each, ...statement.changes } : each)),
      );
    case "dropFunction":
      return statement.functions.reduce(
        (rest, dropped) => withOverloads(rest, dropped.name, (all) => all.filter((each) => !isNamed(each, dropped))),
        namespace,
      );
  }
}

function withOverloads(
  namespace: Namespace,
  name: string,
  change: (overloads: readonly CreateFunction[]) => CreateFunction[],
): Namespace {
  const { functions } = namespace.parts;
  return namespace.with({ functions: functions.with(name, change(functions.get(name) ?? [])) });
}

function isNamed({ parameters }: CreateFunction, { types }: FunctionName): boolean {
  const signature = (all: readonly TypeName[]): string => all.map(({ name, array }) => `${name} ${array}`).join();
  return !types || signature(types) === signature(parameters.map(({ type }) => type));
}

/** The newest first. Functions are known by name alone, whatever their schema. */
export function functionsOf(namespace: Namespace, name: string): UserFunction[] {
  // A polymorphic type, a record and a column's %TYPE are whatever they are given.
  const typeOf = (type: TypeName): DataType =>
    /^(any|record$|%TYPE$)/.test(type.name) ? UNKNOWN : resolveType(type, (each) => namespace.parts.types.get(each));
  return (namespace.parts.functions.get(name) ?? []).map((definition) => {
    const { returns, outputs, parameters } = definition;
    const rowType = returns && !returns.array ? namespace.find({ name: returns.name }) : undefined;
    const columns = rowType?.attributes ?? outputs.map((output) => ({ name: output.name, type: typeOf(output.type) }));
    return {
      ...definition,
      parameters: parameters.map((parameter) => ({ ...parameter, type: typeOf(parameter.type) })),
      type: returns && !rowType ? typeOf(returns) : UNKNOWN,
      columns,
      usesTables: usesTables(namespace, name),
    };
  });
}

/** It goes by the names in the body, so a variable that is called like a table counts too. */
export function usesTables(namespace: Namespace, name: string, seen = new Set<string>()): boolean {
  const overloads = seen.has(name) ? undefined : namespace.parts.functions.get(name);
  seen.add(name);
  const isTable = (word: string): boolean => namespace.parts.oidsByName.get(word) !== undefined;
  return (overloads ?? []).some(({ mentions }) =>
    mentions.some((word) => isTable(word) || usesTables(namespace, word, seen)),
  );
}
