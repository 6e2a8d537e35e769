/** Prints random queries on the tables of setup.sql, for record.mjs: node test/planner/generate.mjs SEED COUNT */
import { argv, stdout } from "node:process";
import fc from "fast-check";

const { constantFrom: pick, integer, oneof, tuple } = fc;
const between = (min, max) => integer({ min, max });
const some = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength });
const sql = (texts, ...parts) => tuple(...parts).map((values) => String.raw({ raw: texts }, ...values));
const maybe = (clause) => oneof(pick(""), clause);

const day = (n) => `'${new Date(Date.UTC(2024, 0, 1 + n)).toISOString().slice(0, 10)}'`;
const among = (...values) => [values.length - 1, (n) => `'${values[Math.min(n, values.length - 1)]}'`];

/** For each column, how many steps its values span and the literal for a step. */
const TABLES = {
  orders: {
    id: [300000, String],
    customer: [20000, String],
    region: [11, String],
    total: [1000, String],
    weight: [100, String],
    coupon: [5000, String],
    created: [350, day],
    due: [400, day],
    status: among("cancelled", "pending", "shipped"),
    mood: among("sad", "flat", "calm", "glad"),
    note: [4095, (n) => `'${n.toString(16).padStart(3, "0")}'`],
    "lower(email)": [999, (n) => `'user${n}@example.com'`],
  },
  lines: {
    parent: [150000, String],
    line: [3, String],
    product: [3000, String],
    amount: [1000000, String],
    label: [2599, (n) => `'${String.fromCharCode(97 + ((n / 100) % 26))}${n % 100}'`],
    "amount % 100": [99, String],
  },
  raw: { a: [80000, String], b: [500, String], c: among("a", "b", "c"), f: [100, String] },
};

function conditionOn([column, [steps, literal]]) {
  const step = between(0, steps);
  const value = step.map(literal);
  const range = tuple(step, pick(0.001, 0.01, 0.1)).map(
    ([n, share]) => `${literal(n)} and ${literal(n + Math.ceil(steps * share))}`,
  );
  const test = oneof(
    { weight: 3, arbitrary: sql`= ${value}` },
    { weight: 3, arbitrary: sql`between ${range}` },
    { weight: 2, arbitrary: sql`${pick("<", "<=", ">", ">=", "<>")} ${value}` },
    { weight: 2, arbitrary: sql`${pick("in", "in", "not in")} (${some(value, 2, 10)})` },
    pick("is null", "is not null"),
  );
  return test.map((text) => `${column} ${text}`);
}

function queryOn([table, columns]) {
  const column = pick(...Object.keys(columns));
  const simple = oneof(...Object.entries(columns).map(conditionOn));
  const all = (condition, most) => some(condition, 1, most).map((list) => list.join(" and "));
  const any = some(all(simple, 2), 2, 3).map((list) => `(${list.join(" or ")})`);
  const where = oneof(pick(""), ...Array(5).fill(sql`where ${all(oneof(simple, simple, simple, any), 3)}`));
  const from = sql`from ${pick(table)} ${where}`;
  const limit = maybe(sql`limit ${pick(1, 10, 1000, 50000)} ${maybe(sql`offset ${pick(5, 2000)}`)}`);
  const order = (key) => maybe(sql`order by ${some(sql`${key} ${pick("", "", "desc")}`, 1, 2)}`);
  const rows = sql`select ${oneof(pick("*"), some(column, 1, 2))} ${from} ${order(column)} ${limit}`;
  const aggregate = oneof(pick("count(*)"), sql`${pick("min(", "max(", "max(", "count(distinct ")}${column})`);
  return oneof(
    { weight: 4, arbitrary: rows },
    sql`select ${some(aggregate, 1, 2)} ${from}`,
    sql`select ${column}, ${aggregate} ${from} group by 1 ${order(pick(1, 2))} ${limit}`,
    sql`select ${column}, ${column}, count(*) ${from} group by 1, 2 ${order(pick(1, 2))} ${limit}`,
    sql`select distinct ${column}, ${column} ${from} ${order(pick(1, 2))} ${limit}`,
  );
}

const [orders, lines, raw] = Object.entries(TABLES).map(queryOn);
const setting = oneof(
  pick("reset all", "set random_page_cost = 1.1", "set work_mem = '128kB'", "set effective_cache_size = '16MB'"),
  sql`set enable_${pick("seqscan", "indexscan", "bitmapscan", "sort", "incremental_sort", "hashagg")} = off`,
);
const script = sql`reset all\n${maybe(setting)}\n${oneof(orders, orders, orders, lines, lines, raw)}\n`;
const [seed, numRuns] = argv.slice(2).map(Number);
stdout.write(fc.sample(script, { seed, numRuns, unbiased: true }).join(""));
