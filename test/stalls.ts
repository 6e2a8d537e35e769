// Schemas and queries of ordinary size on which a careless algorithm takes minutes. Tests count their work, and the benchmark times them.

const range = (count) => Array.from({ length: count }, (_, at) => at);
const day = (offset) => new Date(Date.UTC(2010, 0, 1 + offset)).toISOString().slice(0, 10);

/** Each view names the column of the one before three times. The last is `v`. */
export function stackedViews(count) {
  const name = (at) => (at === count ? "v" : `v${at}`);
  const views = range(count).map(
    (at) => `CREATE VIEW ${name(at + 1)} AS SELECT id, CASE WHEN k > ${at} THEN k - 1 ELSE k END AS k FROM v${at};`,
  );
  return `CREATE TABLE t (id bigint PRIMARY KEY, k int NOT NULL, s text, at timestamptz);
    CREATE INDEX ON t (k);
    CREATE VIEW v0 AS SELECT id, k FROM t;
    ${views.join("\n")}`;
}

/** Tables joined by a key and by their tenant. */
export function tenantJoin(count) {
  const tables = range(count).map(
    (at) => `CREATE TABLE t${at} (id bigint PRIMARY KEY, tenant int, f bigint); CREATE INDEX ON t${at} (tenant, f);`,
  );
  const joins = range(count - 1).map(
    (at) => `JOIN t${at + 1} ON t${at + 1}.id = t${at}.f AND t${at + 1}.tenant = t0.tenant`,
  );
  return `${tables.join("\n")} SELECT count(*) FROM t0 ${joins.join(" ")}`;
}

const PARTITIONS = {
  range: (at) => `FOR VALUES FROM ('${day(at)}') TO ('${day(at + 1)}')`,
  list: (at) => `FOR VALUES IN (${at})`,
  hash: (at, count) => `FOR VALUES WITH (MODULUS ${count}, REMAINDER ${at})`,
};
const KEYS = { range: "at", list: "k", hash: "id" };

/** The table `e`, partitioned by each strategy in turn: `{ range: 100, hash: 10 }` has 1,000 leaves. */
export function partitioned(levels) {
  const by = ([strategy] = []) => (strategy ? ` PARTITION BY ${strategy} (${KEYS[strategy]})` : "");
  const under = (parent, [level, ...deeper]) =>
    range(level?.[1] ?? 0).flatMap((at) => [
      `CREATE TABLE ${parent}_${at} PARTITION OF ${parent} ${PARTITIONS[level[0]](at, level[1])}${by(deeper[0])};`,
      ...under(`${parent}_${at}`, deeper),
    ]);
  const all = Object.entries(levels);
  return `CREATE TABLE e (id bigint, at date NOT NULL, k int)${by(all[0])};
    CREATE INDEX ON e (id);
    ${under("e", all).join("\n")}`;
}

export const COMPOSITE_KEY = `
  CREATE TABLE project (id uuid PRIMARY KEY DEFAULT gen_random_uuid());
  CREATE TABLE prov (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), name text NOT NULL,
    project uuid NOT NULL REFERENCES project, UNIQUE (project, name));
  CREATE TABLE repo (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), prov text NOT NULL, project uuid NOT NULL,
    prov_id uuid, FOREIGN KEY (project, prov) REFERENCES prov (project, name));`;

export const JOIN_ON_SUBQUERY = `
  -- scanlens: w rows=500
  -- scanlens: act rows=500
  CREATE TABLE w (id uuid PRIMARY KEY, tenant uuid NOT NULL, hash bytea);
  CREATE TABLE act (id uuid PRIMARY KEY, name text);
  CREATE TABLE link (a uuid NOT NULL REFERENCES act, b uuid NOT NULL REFERENCES w);
  CREATE UNIQUE INDEX ON link (a, b);
  CREATE INDEX ON link (b);
  SELECT r.hash, act.name
  FROM (SELECT h.hash, (SELECT w.id FROM w WHERE w.tenant = $2 AND w.hash = h.hash LIMIT 1) AS id
        FROM unnest($1::bytea[]) h(hash)) r
  JOIN link ON link.b = r.id JOIN act ON act.id = link.a`;

/** Lookups that each land in another large group of an index's first key. */
export function tenantLookups(rows, query) {
  return `-- scanlens: item rows=${rows}
    -- scanlens: item.tenant distinct=10000
    -- scanlens: item.code distinct=${rows / 10}
    -- scanlens: wanted rows=50000
    -- scanlens: wanted.tenant distinct=10000
    CREATE TABLE item (tenant int NOT NULL, code text NOT NULL, at timestamptz, note text);
    CREATE INDEX ON item (tenant, code);
    CREATE TABLE wanted (tenant int NOT NULL, code text NOT NULL);
    ${query}`;
}
