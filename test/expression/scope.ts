import { enumType } from "../../src/types/families/enum";
import { readFileSync } from "node:fs";
import { bind, type Scope } from "../../src/expression/bind";
import type { DataType } from "../../src/expression/expression";
import { resolveType } from "../../src/types/types";
import { loadParser, parseScript, parseTerm } from "../../src/sql/parse";

await loadParser();

export const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");

/** The columns of one table in a script. */
export function scopeOf(script: string, table: string): Scope {
  const enums = new Map<string, DataType>();
  const columns = new Map<string, DataType>();
  for (const { statement } of parseScript(script)) {
    if (statement.kind === "createEnum") enums.set(statement.name, enumType(statement.name, statement.labels));
    if (statement.kind !== "createTable" || statement.table.name !== table) continue;
    for (const { name, type } of statement.columns)
      columns.set(
        name,
        resolveType(type, (name) => enums.get(name)),
      );
  }
  return {
    column: (_relation, name) => (columns.has(name) ? { kind: "column", name, type: columns.get(name)! } : undefined),
    enumType: (name) => enums.get(name),
    nowUs: Date.UTC(2025, 2, 31, 10, 30) * 1000,
  };
}

export const SCOPE = scopeOf(read("schema.sql"), "t");

export const bound = (sql: string, scope = SCOPE) => bind(parseTerm(sql), scope);
