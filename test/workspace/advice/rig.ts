// What the tests of advice share.
import { expect } from "vitest";
import { advise, ScenarioRunner, readScript } from "../../core";
import { NOW_MS, predicted } from "../../script";

/** `schema` is read as the editor reads its schema files, and `values` are kept by the query's text, as it keeps them. */
export function open(text, { schema = "", at = -1, values = [], ...rest } = {}) {
  const sources = [{ name: "test.sql", text }];
  const environment = {
    schema: [{ name: "schema.sql", text: schema }],
    parameters: () => values,
    nowMs: NOW_MS,
    readFile: () => "",
    ...rest,
  };
  const { queries, messages } = readScript(sources, environment);
  expect(messages).toEqual([]);
  return new ScenarioRunner(queries.at(at));
}

export const applied = (text, { start, end, text: inserted }) => text.slice(0, start) + inserted + text.slice(end);

/** Makes each remedy's edit, and expects the lens and the remedy's scenario to show what was promised. */
export function keptRemedies(text, options = {}) {
  const bench = open(text, options);
  const { remedies } = advise(bench);
  for (const { title, edit, after, scenario } of remedies) {
    const { query } = open(applied(text, edit), { ...options, values: edit.parameters ?? options.values });
    for (const { timeMs, reads, hits } of [predicted(query, { previewPatch: false }).summary, bench.run(scenario, {})])
      expect({ ...after, title, timeMs, reads, hits }).toEqual({ ...after, title });
  }
  return remedies;
}

export const TABLE = `
CREATE TABLE t (id int PRIMARY KEY, k int NOT NULL, v int, a int, b int, done boolean, pad char(100));
CREATE INDEX ON t (k);
CREATE INDEX ON t (b, a);
`;

export const LOAD = `INSERT INTO t SELECT i, floor(random() * 500), floor(random() * 50000), floor(random() * 500),
  floor(random() * 50000), CASE WHEN i % 100 <> 0 THEN true END, 'x' FROM generate_series(1, 50000) i;
ANALYZE t;
`;

/** For each kind of remedy, a query on TABLE that gets it, where the table's pages are not all-visible. */
export const QUERIES = [
  [["index"], "SELECT * FROM t WHERE v = 7"],
  [["reordered index"], "VACUUM t;\nSELECT b FROM t WHERE a = 7 ORDER BY b"],
  [["partial index"], "SELECT * FROM t WHERE done IS NULL ORDER BY v LIMIT 20"],
  [["cluster", "settings"], "SELECT * FROM t WHERE k = 7"],
  [["vacuum"], "SELECT count(*) FROM t WHERE k = 7"],
  [["covering index"], "VACUUM t;\nSELECT sum(v) FROM t WHERE k = 7"],
  [["keyset"], "SELECT * FROM t ORDER BY id LIMIT 20 OFFSET 5000"],
  [["plan"], "SET random_page_cost = 1000;\nSELECT * FROM t WHERE k = 7"],
  [["work_mem"], "SET work_mem = '64kB';\nSET scanlens.cache = warm;\nSELECT * FROM t WHERE id < 5000 ORDER BY v"],
];

export function expectKinds(remedies, kinds) {
  expect(remedies.map(({ kind }) => kind)).toEqual(expect.arrayContaining(kinds));
}
