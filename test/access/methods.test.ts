// The DDL, the planner and the executor know an index only through its access method.
import { describe, expect, test } from "vitest";
import { genericCost } from "../../src/access/generic-cost";
import { ACCESS_METHODS } from "../../src/access/methods";
import { exactMatch } from "../../src/access/scan-key";
import { nodesOf, prediction, read, scansOf, tableOf } from "../script";

const ENTRIES_PER_PAGE = 100;
const isKeyOf = (index, expression) =>
  expression?.kind === "column" && expression.name === index.keys[0].expression.name;

/** A list of rows, which serves LIKE and orders by abs(key). A search reads a page for every 100 rows that it finds. */
const listHandler = {
  canOrder: false,
  canUnique: false,
  canMultiColumn: false,
  canInclude: false,
  canReturn: false,
  canParallel: false,
  clusterable: false,
  canSearchArray: false,
  summarizing: false,
  build: ({ definition }, table) => ({
    ...definition,
    statistics: { pages: Math.ceil(table.heap.rows / ENTRIES_PER_PAGE), rows: table.heap.rows },
    valueAt: table.column(definition.keys[0].expression).valueAt,
  }),
  matchClause: (index, key, clause) =>
    clause.name === "~~" && isKeyOf(index, clause.args[0]) ? exactMatch({ kind: "operator", key, clause }) : undefined,
  canOrderBy: (index, distance) => distance.name === "abs" && isKeyOf(index, distance.args[0]),
  costEstimate: (planner, index, scanKeys) => genericCost(planner, index, scanKeys),
  getBitmap(index, { context, entries, instrument }) {
    const matches = entries();
    instrument.searches += 1;
    for (let block = 0; block < matches.size / ENTRIES_PER_PAGE; block++) readPage(context, index, block);
    return { members: matches, tuples: matches.size };
  },
  open(index, { heap }, { orderBy }) {
    const distance = (row) => (orderBy ? Math.abs(index.valueAt(row)) : 0);
    const compareRows = (a, b) => distance(a) - distance(b) || a - b;
    const passes = (row, { clause }) => clause.apply(index.valueAt(row), clause.args[1].value);
    const found = (scanKeys) =>
      [...Array(heap.rows).keys()].filter((row) => scanKeys.every((key) => passes(row, key))).sort(compareRows);
    return {
      isRandom: false,
      compareRows,
      sortRows: (rows) => rows.toSorted(compareRows),
      between: (first, end) => (row) => compareRows(row, first) >= 0 && compareRows(row, end) < 0,
      search({ scanKeys }) {
        const rows = found(scanKeys);
        const rowsFrom = (first) => rows.slice(Math.max(0, rows.indexOf(first)));
        return { length: rows.length, exact: true, sortedRows: 0, rowsFrom };
      },
      beginScan({ context, scanKeys, instrument }) {
        const all = found(scanKeys);
        instrument.searches += 1;
        return {
          exact: true,
          length: all.length,
          progress: 0,
          jump(progress) {
            this.progress = progress;
          },
          getTuples() {
            if (this.progress >= all.length) return undefined;
            readPage(context, index, Math.floor(this.progress / ENTRIES_PER_PAGE));
            const rows = all.slice(this.progress, this.progress + ENTRIES_PER_PAGE);
            this.progress += rows.length;
            return { rows, blocks: rows.map((row) => heap.blockOf(row)) };
          },
          progressOf: (row) => all.indexOf(row),
          rowAt: (progress) => all[Math.floor(progress)],
        };
      },
    };
  },
};

function readPage(context, index, block) {
  context.backend.release(context.backend.readBuffer(context.file(index, "index", index.statistics.pages), block));
}

// 100,000 rows. The names that end in 777 lie on 100 different pages, and the numbers nearest to 0 on one.
const TABLE = `
  CREATE TABLE t (n int, name text) WITH (autovacuum_enabled = off);
  INSERT INTO t SELECT i - 50100, 'name' || i FROM generate_series(1, 100000) i;`;

const planOf = (script, settings) => prediction(`${TABLE} ${script}`, settings).explain.Plan;
const messagesOf = (script) => JSON.stringify(read(`${TABLE} ${script}`).messages);

describe("a method that is only added to the table", () => {
  ACCESS_METHODS.set("list", listHandler);
  ACCESS_METHODS.set("bitmap_list", { ...listHandler, open: undefined });
  ACCESS_METHODS.set("tuple_list", { ...listHandler, getBitmap: undefined });
  const search = (method) =>
    `CREATE INDEX i ON t USING ${method} (name); ANALYZE t; SELECT * FROM t WHERE name LIKE '%777'`;

  test("is in the table's one list of indexes, with its own size", () => {
    const { indexes } = tableOf(
      `${TABLE} CREATE INDEX ON t (n); CREATE INDEX ON t USING brin (n); CREATE INDEX ON t USING list (name)`,
    );
    expect(indexes.map(({ method }) => method)).toEqual(["list", "brin", "btree"]);
    expect(indexes[0].statistics.pages).toBe(1000);
  });

  test("gives a bitmap scan for an operator that only it knows", () => {
    const [heap, index] = nodesOf(planOf(search("bitmap_list")));
    expect(index).toMatchObject({ "Node Type": "Bitmap Index Scan", "Index Name": "i", "Shared Read Blocks": 1 });
    expect(index["Index Cond"]).toContain("'%777'");
    expect(heap).toMatchObject({ "Actual Rows": 100, "Exact Heap Blocks": 100, "Shared Read Blocks": 101 });
  });

  test("gives an index scan, and no bitmap scan unless it has getBitmap", () => {
    expect(planOf(search("tuple_list"))).toMatchObject({
      "Node Type": "Index Scan",
      "Actual Rows": 100,
      "Shared Read Blocks": 101,
    });
    expect(scansOf(planOf(search("tuple_list"), { enable_indexscan: "off" }))).toBe("Seq Scan  t");
  });

  test("orders by a distance with no sort, but only ascending, and not by its key", () => {
    const nearest = (order) =>
      nodesOf(planOf(`CREATE INDEX i ON t USING list (n); ANALYZE t; SELECT * FROM t ORDER BY ${order} LIMIT 5`));
    expect(
      nearest("abs(n)").map((node) => [node["Node Type"], node["Actual Rows"], node["Shared Read Blocks"]]),
    ).toEqual([
      ["Limit", 5, 2],
      ["Index Scan", 5, 2],
    ]);
    for (const order of ["abs(n) DESC", "n"]) expect(nearest(order).map((node) => node["Node Type"])).toContain("Sort");
  });

  test("is refused what its flags deny", () => {
    expect(messagesOf("CREATE INDEX ON t USING list (n, name)")).toContain("does not support multicolumn indexes");
  });
});

describe("BRIN", () => {
  test.for([
    ["CREATE UNIQUE INDEX ON t USING brin (n)", "does not support unique indexes"],
    ["CREATE INDEX ON t USING brin (n) INCLUDE (name)", "does not support included columns"],
    ["CREATE INDEX ON t USING brin (n DESC)", "does not support ASC/DESC options"],
    ["CREATE INDEX i ON t USING brin (n); CLUSTER t USING i", "does not support clustering"],
  ])("refuses %s", ([statement, message]) => {
    expect(messagesOf(statement)).toContain(message);
  });

  test("serves the arms of an OR, with lossy pages", () => {
    const plan = planOf(
      "CREATE INDEX i ON t USING brin (n) WITH (pages_per_range = 8); ANALYZE t; SELECT * FROM t WHERE n < -50000 OR n > 49800",
    );
    expect(plan.Plans[0]["Node Type"]).toBe("BitmapOr");
    expect(plan).toMatchObject({ "Actual Rows": 199, "Exact Heap Blocks": 0, "Lossy Heap Blocks": 13 });
  });
});
