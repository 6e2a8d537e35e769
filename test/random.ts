/** Seeded tables and queries, for the property tests and the differential test. */

export function generator(seed) {
  let state = seed * 0x9e3779b1 + 1;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const int = (from, to) => from + Math.floor(next() * (to - from + 1));
  return { int, pick: (choices) => choices[int(0, choices.length - 1)], chance: (share) => next() < share };
}

const NAMES = ["a", "b", "c"];

/** Three tables, each with a key `id`, a reference `up` to the one before, and columns `k`, `v` and `pad`. */
export function randomSchema({ int, pick, chance }, maxRows = 30_000) {
  const sizes = [int(200, maxRows / 10), int(maxRows / 10, maxRows / 2), int(maxRows / 3, maxRows)];
  const tables = NAMES.map((name, at) => {
    const [rows, parents] = [sizes[at], sizes[at - 1] ?? 50];
    const column = (values) =>
      pick([
        `1 + i % ${values}`,
        `1 + (i - 1) / ${Math.ceil(rows / values)}`,
        `1 + (${rows} - i) / ${Math.ceil(rows / values)}`,
        `1 + floor(random() * ${values})::int`,
      ]);
    const [kinds, values] = [pick([5, 20, 100]), pick([500, 2000])];
    const isPartitioned = at === 2 && chance(0.3);
    const edges = ["MINVALUE", Math.floor(rows / 3), Math.floor(rows / 2), "MAXVALUE"];
    const partition = (edge, number) =>
      `CREATE TABLE ${name}${number} PARTITION OF ${name} FOR VALUES FROM (${edge}) TO (${edges[number + 1]});`;
    const sql = [
      `CREATE TABLE ${name} (id int PRIMARY KEY, up int NOT NULL, k int, v int, pad text)${isPartitioned ? " PARTITION BY RANGE (id)" : ""};`,
      ...(isPartitioned ? edges.slice(0, -1).map(partition) : []),
      `INSERT INTO ${name} SELECT i, ${column(parents)}, ${column(kinds)}, ${column(values)}, repeat('x', ${pick([10, 100, 400])}) FROM generate_series(1, ${rows}) i;`,
      ...[pick(["up", "up", "up, v"]), pick(["v", "k, v", "v DESC"])]
        .filter(() => chance(0.85))
        .map((keys) => `CREATE INDEX ON ${name} (${keys});`),
      `VACUUM (FREEZE, ANALYZE) ${name};`,
    ];
    return { name, rows, kinds, values, sql: sql.join("\n") };
  });
  return { tables, sql: tables.map(({ sql }) => sql).join("\n") };
}

export function randomQuery({ int, pick, chance }, { tables }) {
  const condition = ({ name, rows, kinds, values }) => {
    const [id, value] = [int(1, rows), int(1, values)];
    return pick([
      `${name}.id = ${id}`,
      `${name}.id BETWEEN ${id} AND ${id + pick([10, 100, 1000])}`,
      `${name}.id < ${pick([20, 200])}`,
      `${name}.v = ${value}`,
      `${name}.v BETWEEN ${value} AND ${value + pick([3, 30])}`,
      `${name}.v IN (${value}, ${int(1, values)}, ${int(1, values)})`,
      `${name}.k = ${int(1, kinds)}`,
      `${name}.k = ${int(1, kinds)} AND ${name}.v > ${value}`,
      `(${name}.v = ${value} OR ${name}.id = ${id})`,
    ]);
  };
  const at = int(0, 1);
  const [parent, child, any] = [tables[at], tables[at + 1], pick(tables)];
  const [p, c, t] = [parent.name, child.name, any.name];
  const [on, either] = [`${c}.up = ${p}.id`, pick([parent, child])];
  const top = (name) => (chance(0.3) ? ` ORDER BY ${name}.${pick(["id", "id DESC"])} LIMIT ${pick([1, 20, 300])}` : "");
  return pick([
    () => `SELECT ${pick(["*", "id"])} FROM ${t} WHERE ${condition(any)}${top(t)}`,
    () => `SELECT ${pick(["count(*)", "max(v)", "sum(v), min(id)"])} FROM ${t} WHERE ${condition(any)}`,
    () => `SELECT k, count(*) FROM ${t} WHERE ${condition(any)} GROUP BY k`,
    () => `SELECT DISTINCT ${pick(["k", "up"])} FROM ${t} WHERE ${condition(any)}`,
    () => `SELECT * FROM ${p} JOIN ${c} ON ${on} WHERE ${condition(either)}${top(pick([p, c]))}`,
    () =>
      `SELECT ${p}.k, count(*) FROM ${p} JOIN ${c} ON ${on}${chance(0.5) ? ` WHERE ${condition(either)}` : ""} GROUP BY 1`,
    () => `SELECT ${p}.id, ${c}.v FROM ${p} LEFT JOIN ${c} ON ${on} WHERE ${condition(parent)}${top(p)}`,
    () => `SELECT ${p}.* FROM ${p} LEFT JOIN ${c} ON ${on} AND ${condition(child)} WHERE ${c}.up IS NULL`,
    () => `SELECT a.k, c.v FROM a JOIN b ON b.up = a.id JOIN c ON c.up = b.id WHERE ${condition(any)}${top(t)}`,
    () =>
      `SELECT * FROM ${p} WHERE ${condition(parent)} AND ${pick(["", "NOT "])}EXISTS (SELECT FROM ${c} WHERE ${on} AND ${condition(child)})`,
    () => `SELECT * FROM ${c} WHERE up IN (SELECT id FROM ${p} WHERE ${condition(parent)})`,
    () => `SELECT * FROM ${p} WHERE id ${pick(["", "NOT "])}IN (SELECT up FROM ${c} WHERE ${condition(child)})`,
    () => `SELECT id, (SELECT count(*) FROM ${c} WHERE ${on}) FROM ${p} WHERE ${p}.id < ${pick([10, 60])}`,
    () => `SELECT * FROM ${c} WHERE up = (SELECT max(id) - ${int(0, 50)} FROM ${p})`,
    () =>
      `SELECT ${p}.id, l.v FROM ${p}, LATERAL (SELECT v FROM ${c} WHERE ${on} ORDER BY v LIMIT 2) l WHERE ${p}.id < ${pick([10, 60])}`,
    () =>
      `SELECT * FROM ${p} JOIN (SELECT up, count(*) n FROM ${c} WHERE ${condition(child)} GROUP BY up) s ON s.up = ${p}.id`,
    () =>
      `WITH w AS MATERIALIZED (SELECT * FROM ${p} WHERE ${condition(parent)}) SELECT ${c}.id FROM w JOIN ${c} ON ${c}.up = w.id`,
    () =>
      `SELECT id, v FROM ${p} WHERE ${condition(parent)} UNION ${pick(["", "ALL "])}SELECT id, v FROM ${c} WHERE ${condition(child)}`,
    () =>
      `SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY k ORDER BY id) n FROM ${t} WHERE ${condition(any)}) s WHERE n <= 2`,
  ])();
}

/** Gives each table searchable columns and a history of deletes and updates, which VACUUM may or may not have followed. */
export function aged({ int, pick, chance }, { tables, sql }) {
  const histories = tables.flatMap(({ name, rows, kinds, values }) => {
    const some = () =>
      pick([
        `id < ${int(1, rows / 3)}`,
        `id % ${int(3, 9)} = 0`,
        `k = ${int(1, kinds)}`,
        `id > ${rows - int(1, rows / 5)}`,
      ]);
    const change = () =>
      pick([
        `DELETE FROM ${name} WHERE ${some()};`,
        `UPDATE ${name} SET pad = pad || 'y' WHERE ${some()};`,
        `UPDATE ${name} SET v = 1 + floor(random() * ${values}) WHERE ${some()};`,
      ]);
    return [
      `CREATE INDEX ON ${name} USING gin (tags);`,
      `CREATE INDEX ON ${name} USING ${pick(["hash", "btree", "brin"])} (code);`,
      ...Array.from({ length: int(1, 3) }, () => change() + (chance(0.4) ? ` VACUUM ${name};` : "")),
      `${chance(0.6) ? "VACUUM " : ""}ANALYZE ${name};`,
    ];
  });
  const widened = sql
    .replaceAll("pad text)", "pad text, tags int[], code int)")
    .replaceAll(
      " FROM generate_series",
      ", ARRAY[floor(random() ^ 2 * 300)::int, 1000 + i % 7], i / 3 FROM generate_series",
    );
  return { tables, sql: [widened, ...histories].join("\n") };
}

/** For an aged schema. */
export function randomSearch({ int, pick }, { tables }) {
  const { name, rows } = pick(tables);
  const condition = pick([
    `tags @> ARRAY[${int(0, 299)}]`,
    `tags && ARRAY[${int(0, 299)}, ${int(0, 299)}]`,
    `tags @> ARRAY[${int(0, 30)}, ${int(1000, 1006)}]`,
    `code = ${int(1, rows / 3)}`,
  ]);
  return `SELECT * FROM ${name} WHERE ${condition}`;
}

/** For an aged schema. */
export function randomWrite({ int, pick }, { tables }) {
  const { name, rows, kinds, values } = pick(tables);
  const [id, value] = [int(1, rows), int(1, values)];
  const condition = pick([
    `id BETWEEN ${id} AND ${id + pick([0, 30, 1000])}`,
    `v BETWEEN ${value} AND ${value + pick([0, 30])}`,
    `k = ${int(1, kinds)}`,
  ]);
  return pick([
    `DELETE FROM ${name} WHERE ${condition}`,
    `UPDATE ${name} SET ${pick(["pad = 'z'", "v = v + 1", "up = 1"])} WHERE ${condition}`,
    `INSERT INTO ${name} SELECT id + ${rows}, up, k, v, pad, tags, code FROM ${name} WHERE ${condition}`,
  ]);
}
