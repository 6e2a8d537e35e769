// A generated application: tables of 2,000 rows that each refer to the one before, its migrations and its queries.
const range = (count) => Array.from({ length: count }, (_, at) => at);

const createTable = (at) => `CREATE TABLE t${at} (
    id bigint PRIMARY KEY,
    parent_id bigint NOT NULL ${at % 10 > 0 ? `REFERENCES t${at - 1}` : ""},
    tenant_id int NOT NULL,
    state text NOT NULL,
    name text,
    amount numeric(10, 2),
    created_at timestamptz NOT NULL,
    deleted_at timestamptz
  );`;
const createIndexes = (at) => [
  `CREATE INDEX ON t${at} (parent_id);`,
  `CREATE INDEX ON t${at} (tenant_id, created_at);`,
];

/** For a real server. */
export const setupOf = (tables) =>
  range(tables)
    .flatMap((at) => [
      createTable(at),
      `INSERT INTO t${at} SELECT i, 1 + floor(random() * i), floor(random() ^ 2 * 50), (ARRAY['new', 'open', 'done'])[1 + i % 3],
        md5(i::text), random() * 1000, timestamptz '2025-01-01' + i * interval '1 hour' FROM generate_series(1, 2000) i;`,
      ...createIndexes(at),
    ])
    .join("\n") + "\nVACUUM ANALYZE;";

/** Three for each table. */
export const migrationsOf = (tables) => [
  ...range(tables).map(createTable),
  ...range(tables).map((at) => createIndexes(at).join("\n")),
  ...range(tables).map((at) => `ALTER TABLE t${at} ADD COLUMN note text;`),
];

/** Five for each table. */
export const queriesOf = (tables) =>
  range(tables).flatMap((at) => [
    `SELECT * FROM t${at} WHERE id = $1;`,
    `SELECT * FROM t${at} WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY created_at DESC LIMIT 50;`,
    `SELECT state, count(*) FROM t${at} WHERE tenant_id = $1 GROUP BY state;`,
    `SELECT c.id, p.name FROM t${at} c JOIN t${Math.max(0, at - 1)} p ON p.id = c.parent_id WHERE c.tenant_id = $1 ORDER BY c.created_at LIMIT 20;`,
    `UPDATE t${at} SET state = $2 WHERE id = $1;`,
  ]);
