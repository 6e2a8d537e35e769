import { expect, test } from "vitest";
import { planRowsOf } from "../../src/executor/nodes/init";
import { NO_ROW } from "../../src/executor/rows/tuple";
import { planQuery } from "../../src/planner/planner";
import { nodesOf, predicted, read } from "../script";

const TABLES = `
  CREATE TABLE t AS SELECT i AS id, i % 50 AS cycle, i / 100 AS hundred FROM generate_series(1, 3000) i;
  CREATE TABLE u AS SELECT i AS id FROM generate_series(1, 40) i;
  CREATE INDEX ON t (id); CREATE INDEX ON t (hundred); CREATE INDEX ON u (id);
  VACUUM ANALYZE;`;

const JOIN = "SELECT * FROM t JOIN u ON u.id = t.cycle";

// The rows are worked out from the tables above.
test.for([
  ["Result", "", "SELECT min(id) FROM t", 1],
  ["Append", "", "SELECT id FROM t UNION ALL SELECT id FROM u", 3040],
  ["Merge Append", "sort", "SELECT id FROM t UNION ALL SELECT id FROM u ORDER BY id LIMIT 70", 70],
  ["LockRows", "", "SELECT * FROM u FOR UPDATE", 40],
  ["Limit", "", "SELECT * FROM t OFFSET 2990 LIMIT 20", 10],
  ["Seq Scan", "", "SELECT * FROM t WHERE cycle = 7", 60],
  ["Index Scan", "", "SELECT * FROM t WHERE id < 10", 9],
  ["Index Only Scan", "", "SELECT id FROM t WHERE id < 10", 9],
  ["Bitmap Heap Scan", "seqscan indexscan", "SELECT * FROM t WHERE id < 10 OR hundred = 5", 109],
  ["Tid Scan", "", "SELECT * FROM t WHERE ctid = '(0,1)'", 1],
  ["Subquery Scan", "", "SELECT * FROM (SELECT * FROM t LIMIT 100) s WHERE cycle = 7", 2],
  ["CTE Scan", "", "WITH c AS MATERIALIZED (SELECT * FROM t) SELECT * FROM c WHERE cycle = 7", 60],
  ["Values Scan", "", "SELECT * FROM (VALUES (1), (2), (3)) v(n) JOIN u ON id = n WHERE n > 1", 2],
  ["Function Scan", "", "SELECT * FROM generate_series(1, 12) n JOIN u ON id = n", 12],
  ["Nested Loop", "hashjoin mergejoin", JOIN, 2400],
  ["Memoize", "hashjoin mergejoin", JOIN, 2400],
  ["Merge Join", "hashjoin nestloop", JOIN, 2400],
  ["Hash Join", "", JOIN, 2400],
  ["Hash Join", "", "SELECT * FROM t FULL JOIN u ON u.id + 20 = t.cycle", 3011],
  ["Materialize", "", "SELECT * FROM u a JOIN u b ON a.id + 0 < b.id + 0", 780],
  ["Sort", "", "SELECT * FROM t ORDER BY cycle", 3000],
  ["Incremental Sort", "", "SELECT * FROM t ORDER BY hundred, cycle LIMIT 150", 150],
  ["Aggregate", "", "SELECT hundred FROM t GROUP BY hundred HAVING count(*) = 100", 29],
  ["Group", "hashagg", "SELECT cycle FROM t GROUP BY cycle", 50],
  ["Unique", "hashagg", "SELECT DISTINCT cycle FROM t", 50],
  ["WindowAgg", "", "SELECT * FROM (SELECT row_number() OVER (PARTITION BY cycle) n FROM t) s WHERE n <= 2", 100],
])("%s describes the same rows as it returns (%#)", ([type, disabled, sql, rows]) => {
  const settings = Object.fromEntries((disabled.match(/\w+/g) ?? []).map((method) => [`enable_${method}`, "off"]));
  const query = read(`${TABLES} ${sql}`, settings).queries.at(-1);
  const { Plan } = predicted(query).explain;
  expect(nodesOf(Plan).map((node) => node["Node Type"])).toContain(type);
  expect(Plan["Actual Rows"]).toBe(rows);

  const { plan } = planQuery(query.statement.select, query);
  expect(planRowsOf(plan).rowsOf(plan).size(NO_ROW)).toBe(rows);
});
