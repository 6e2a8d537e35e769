// Tomas Vondra's generators at full size, against the figures that he published in his repositories
// scan-iomethod-tests (at d3f3d4fa) and prefetch-tests (at 424ee4f6). test/recorded/vondra.sql has smaller ones.
import { describe, expect, test } from "vitest";
import { isNear, predicted, prediction, read, tableOf } from "../script";

const INDEX_SCAN = { enable_seqscan: "off", enable_bitmapscan: "off", shared_buffers: "32GB" };
const BITMAP_SCAN = { enable_seqscan: "off", enable_indexscan: "off" };

const expectWithin = (share, value, real) =>
  expect(Math.abs(value / real - 1), `${value} for ${real}`).toBeLessThan(share);

function ramps(value, deviation) {
  return `
    CREATE TABLE t (a double precision, b text) WITH (fillfactor = 25);
    WITH clean AS (SELECT ${value} AS x FROM generate_series(1, 10000000) s(i))
    INSERT INTO t SELECT x ${deviation ? `+ random_normal(0, ${deviation})` : ""}, sha256(x::text::bytea) FROM clean;
    CREATE INDEX ON t (a);
    VACUUM ANALYZE;`;
}

const LINEAR = "100000 * (i::double precision / 10000000)";
const CYCLIC = "100000 * (mod(i, 10000000 / 100)::double precision / (10000000 / 100))";
const RAMPS = {
  uniform: ramps("100000 * random()", 0),
  linear: ramps(LINEAR, 0),
  linear_1: ramps(LINEAR, 1000),
  linear_10: ramps(LINEAR, 10000),
  linear_25: ramps(LINEAR, 25000),
  cyclic: ramps(CYCLIC, 0),
  cyclic_1: ramps(CYCLIC, 1000),
  cyclic_10: ramps(CYCLIC, 10000),
  cyclic_25: ramps(CYCLIC, 25000),
};

describe("uniform, linear and cyclic", () => {
  test.for(Object.keys(RAMPS))("%s has 555,556 pages, and its layout is worked out", (name) => {
    const table = tableOf(RAMPS[name]);
    expect(table.data.heap.blocks).toBe(555_556);
    expect(table.assumptions(new Set(["a"]))).toEqual([]);
  });

  // His ranges start at random. Under wide noise the start matters, and is the one that gives his count of rows.
  test.for([
    { name: "uniform", from: 20000, width: 9, rows: 896, pages: 896 },
    { name: "uniform", from: 20000, width: 1066, rows: 106_557, pages: 97_492 },
    { name: "uniform", from: 20000, width: 12138, rows: 1_213_766, pages: 501_608 },
    { name: "linear", from: 20000, width: 1066, rows: 106_601, pages: 5923 },
    { name: "linear", from: 20000, width: 12138, rows: 1_213_800, pages: 67_434 },
    { name: "linear_1", from: 20000, width: 1066, rows: 106_617, pages: 25_750 },
    { name: "linear_1", from: 20000, width: 12138, rows: 1_213_656, pages: 87_618 },
    { name: "linear_10", from: 25000, width: 1066, rows: 106_051, pages: 83_362 },
    { name: "linear_10", from: 400, width: 1066, rows: 57_244, pages: 44_630 },
    { name: "linear_10", from: 27000, width: 12138, rows: 1_212_479, pages: 266_324 },
    { name: "cyclic", from: 20000, width: 1066, rows: 106_700, pages: 6022 },
    { name: "cyclic", from: 20000, width: 12138, rows: 1_213_900, pages: 67_533 },
  ])("$name: a range of $width lies on $pages heap pages", ({ name, from, width, rows, pages }) => {
    const script = `${RAMPS[name]} SELECT * FROM t WHERE a BETWEEN ${from} AND ${from + width}`;
    for (const settings of [INDEX_SCAN, BITMAP_SCAN]) {
      const { summary, buffers } = prediction(script, settings);
      expectWithin(0.05, summary.rows, rows);
      expectWithin(0.05, buffers.heap.reads, pages);
    }
  });
});

function steps({ step, fuzz, fuzz2, sign, fillfactor, order }) {
  return `
    CREATE UNLOGGED TABLE t (a bigint, b text) WITH (fillfactor = ${fillfactor});
    SELECT setseed(0.25);
    INSERT INTO t SELECT a, b FROM (
      SELECT r, a, b, generate_series(0, ${step} - 1) AS p FROM (
        SELECT row_number() OVER () AS r, a, b FROM (
          SELECT ${sign}i AS a, md5(i::text) AS b FROM generate_series(1, 10000000 / ${step}) s(i)
          ORDER BY ${fuzz === "shuffled" ? "random()" : `i + ${fuzz} * (random() - 0.5)`}
        ) keys
      ) numbered
    ) copies ORDER BY r * ${step} + p + ${fuzz2} * (random() - 0.5);
    CREATE INDEX idx ON t (a ${order}) WITH (deduplicate_items = off);
    VACUUM FREEZE t; ANALYZE t; CHECKPOINT;`;
}

describe("step, fuzz and fuzz2", () => {
  test.for([
    { fillfactor: 20, pages: 476_191 },
    { fillfactor: 40, pages: 238_096 },
    { fillfactor: 100, pages: 93_458 },
  ])("fillfactor $fillfactor gives $pages pages", ({ fillfactor, pages }) => {
    expect(tableOf(steps({ step: 4, fuzz: 16, fuzz2: 32, sign: "", fillfactor, order: "" })).data.heap.blocks).toBe(
      pages,
    );
  });

  // Each range is [first key, keys, blocks read, buffer hits].
  test.for([
    {
      data: { step: 8, fuzz: 262144, fuzz2: 2, sign: "", fillfactor: 20, order: "ASC" },
      ranges: [
        [9702, 1024, 1353, 28],
        [7715, 8192, 9953, 1223],
        [32462, 131072, 89_674, 89_650],
      ],
    },
    {
      data: { step: 2, fuzz: 0, fuzz2: 2, sign: "-", fillfactor: 40, order: "ASC" },
      ranges: [
        [-6566, 4096, 219, 85],
        [-556044, 524288, 27_834, 12_652],
        [-3050188, 3024288, 160_543, 72_088],
      ],
    },
    {
      data: { step: 32, fuzz: "shuffled", fuzz2: 8, sign: "", fillfactor: 20, order: "ASC" },
      ranges: [
        [7593, 4096, 11_091, 63],
        [24929, 32768, 85_155, 3742],
        [23871, 282768, 485_236, 281_573],
      ],
    },
    {
      data: { step: 32, fuzz: 262144, fuzz2: 32, sign: "-", fillfactor: 100, order: "DESC" },
      ranges: [
        [-48583, 16384, 20_666, 5039],
        [-75738, 64018, 51_040, 49_147],
        [-303131, 282768, 117_710, 325_477],
      ],
    },
  ])("step $data.step, fuzz $data.fuzz, fuzz2 $data.fuzz2", ({ data, ranges }) => {
    const selects = ranges.map(
      ([from, keys]) => `SELECT * FROM t WHERE a BETWEEN ${from} AND ${from + keys - 1} ORDER BY a ${data.order};`,
    );
    read(steps(data) + selects.join(""), INDEX_SCAN).queries.forEach((query, at) => {
      const [, keys, reads, hits] = ranges[at];
      const { summary } = predicted(query);
      expect(summary.rows).toBe(keys * data.step);
      expectWithin(0.05, summary.reads, reads);
      expect(summary.reads + summary.hits).toSatisfy((accesses) => isNear(accesses, reads + hits));
    });
  });

  test("the forward and backward case has the published hits only with deduplication", () => {
    const script = steps({ step: 32, fuzz: 1, fuzz2: 8, sign: "", fillfactor: 20, order: "" });
    const hits = (text, order) =>
      prediction(`${text} SELECT * FROM t WHERE a BETWEEN 16336 AND 49103 ORDER BY a ${order}`).summary.hits;
    const deduplicated = script.replace("items = off", "items = on");
    expectWithin(0.1, hits(deduplicated, "ASC"), 7435);
    expectWithin(0.1, hits(deduplicated, "DESC"), 36_131);
    expectWithin(0.01, hits(script, "DESC"), hits(script, "ASC"));
  });
});
