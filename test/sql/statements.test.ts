import { expect, test } from "vitest";
import { statementOf } from "./script";

const t = { name: "t" };
const options = (given: Record<string, string>) => new Map(Object.entries(given));

test("CREATE TABLE", () => {
  expect(
    statementOf(`create table if not exists S."T" (
      a bigserial, b numeric(10, 0) default 0 unique, c varchar(5)[], d int generated always as identity (start 5 increment 2),
      e double precision generated always as (a) stored, f int generated always as (a), g char not null, check (a > 0),
      constraint k primary key (c, a) include (b) with (fillfactor = 50), like t including indexes
    ) with (fillfactor = 10, autovacuum_enabled = off, toast.vacuum_truncate)`),
  ).toMatchObject({
    table: { schema: "s", name: "T" },
    ifNotExists: true,
    columns: [
      { name: "a", type: { name: "bigserial" }, notNull: true },
      { type: { name: "numeric", modifiers: [10, 0] }, default: { text: "0" }, notNull: false },
      { type: { name: "varchar", modifiers: [5], array: true }, notNull: true },
      { identity: { start: 5, increment: 2 }, notNull: true },
      { type: { name: "float8" }, generated: { term: { name: "a" }, stored: true } },
      { generated: { stored: false } },
      { type: { name: "bpchar", modifiers: [1] }, notNull: true },
    ],
    keys: [
      { primary: false, columns: ["b"] },
      { name: "k", primary: true, columns: ["c", "a"], include: ["b"], options: options({ fillfactor: "50" }) },
    ],
    like: { table: t, defaults: false, indexes: true },
    options: options({ fillfactor: "10", autovacuum_enabled: "off", "toast.vacuum_truncate": "true" }),
  });
});

test("CREATE INDEX", () => {
  expect(
    statementOf(`create unique index on t (a desc, lower(b) text_pattern_ops, (a + 1), (c::date), d collate "C") include (e)
      with (deduplicate_items = false) where f`),
  ).toMatchObject({
    method: "btree",
    unique: true,
    keys: [
      { name: "a", descending: true, nullsFirst: true },
      { name: "lower", operatorClass: "text_pattern_ops", descending: false },
      { name: "expr" },
      { name: "c" },
      { name: "d", term: { kind: "collate", collation: "C" } },
    ],
    include: ["e"],
    options: options({ deduplicate_items: "false" }),
    where: { name: "f" },
  });
});

test.each([
  [
    "add if not exists a int unique",
    [
      { kind: "addColumn", ifNotExists: true },
      { kind: "addKey", key: { columns: ["a"] } },
    ],
  ],
  ["drop if exists a, replica identity full", [{ kind: "dropColumn", column: "a", ifExists: true }]],
  ["rename a to b", [{ kind: "renameColumn", column: "a", to: "b" }]],
  ["alter a type bigint using b", [{ kind: "setType", type: { name: "int8" }, using: { name: "b" } }]],
  ["alter a set default 1", [{ kind: "setDefault", default: { text: "1" } }]],
  ["alter a drop not null, add not null b", [{ notNull: false }, { kind: "setNotNull", column: "b", notNull: true }]],
  [
    "alter a add generated always as identity (sequence name s no minvalue)",
    [{ kind: "addIdentity", start: 1, increment: 1 }],
  ],
  ["alter a set storage external", [{ kind: "setStorage", storage: "external" }]],
  ["add primary key (a), drop constraint k", [{ key: { primary: true } }, { kind: "dropConstraint", name: "k" }]],
  [
    "set (fillfactor = 70), reset (a)",
    [{ options: options({ fillfactor: "70" }) }, { kind: "resetOptions", names: ["a"] }],
  ],
  ["cluster on i", [{ kind: "clusterOn", index: "i" }]],
  ["rename to u", [{ kind: "rename", to: "u" }]],
  ["set schema s", [{ kind: "setSchema", schema: "s" }]],
])("ALTER TABLE %s", (action, alterations) => {
  expect(statementOf(`alter table if exists t ${action}`)).toMatchObject({ relation: t, ifExists: true, alterations });
});

test.each([
  ["create table t (x) as select 1 with no data", { kind: "createTableAs", columnNames: ["x"], withData: false }],
  ["select * into t from u", { kind: "createTableAs", table: t, select: { tables: [{ name: "u" }] } }],
  ["create materialized view t as select 1", { kind: "createTableAs", withData: true }],
  ["create table t (like u including all)", { like: { defaults: true, indexes: true } }],
  [
    "with w as (select 1) insert into t (a) select * from w",
    { columns: ["a"], select: { with: [{ name: "w" }], tables: [] } },
  ],
  ["insert into t default values", { kind: "insert", select: { values: [[]] } }],
  ["insert into t values (default, $1)", { select: { values: [[{ kind: "default" }, { kind: "parameter" }]] } }],
  ["explain analyze delete from t", { kind: "write", table: t, command: "DELETE" }],
  ["update t set a = 1", { kind: "write", command: "UPDATE" }],
  ["merge into t using u on true when matched then delete", { kind: "write", command: "MERGE" }],
  ["\\copy t from 'rows.csv' csv", { kind: "write", command: "COPY" }],
  ["prepare p (int) as select $1", { kind: "prepare", name: "p" }],
  ["explain delete from t", { kind: "select" }],
  ["alter table t add foreign key (a) references u", { kind: "alter" }],
  ["copy (select 1) to stdout", { kind: "select" }],
  ["drop index if exists s.i, t", { kind: "drop", relations: [{ schema: "s", name: "i" }, t], ifExists: true }],
  ["drop schema a, b cascade", { kind: "dropSchema", schemas: ["a", "b"] }],
  ["truncate t restart identity", { kind: "truncate", tables: [t], restartIdentity: true }],
  ["create type s.e as enum ('a', '')", { kind: "createEnum", name: "e", labels: ["a", ""] }],
  ["cluster t using i", { kind: "cluster", table: t, index: "i" }],
  ["reindex table t", { kind: "reindex", relation: t }],
  ["vacuum (full, analyze false) t", { tables: [t], vacuum: true, full: true, analyze: false }],
  ["analyze", { tables: [], vacuum: false, full: false, analyze: true }],
  ["set local random_page_cost to 1.1", { kind: "set", name: "random_page_cost", value: "1.1" }],
  ["set effective_io_concurrency = 0", { value: "0" }],
  ["set scanlens.cache = warm", { name: "scanlens.cache", value: "warm" }],
  ["set search_path = a, 'b'", { value: "a,b" }],
  ["create view t as select 1", { kind: "createView" }],
  ["create table t (a int) partition by range (a)", { kind: "createTable", partitionBy: expect.anything() }],
  ["create table t () inherits (u)", { kind: "createTable" }],
  ["create foreign table t () server s", { kind: "unmodelled", relation: t }],
])("%s", (sql, expected) => {
  expect(statementOf(sql)).toMatchObject(expected);
});

test.each([
  ["reset all", "all"],
  ["reset work_mem", "work_mem"],
  ["set work_mem to default", "work_mem"],
])("%s has no value", (sql, name) => {
  expect(statementOf(sql)).toEqual({ kind: "set", name });
});

test.each(["alter sequence s rename to r", "drop extension e", "set transaction read only"])("%s is ignored", (sql) => {
  expect(statementOf(sql)).toEqual({ kind: "ignored" });
});
