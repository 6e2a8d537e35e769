// The lock that each form of DDL takes, and whether it scans or rewrites its table, against a real server.
import { describe, expect, test } from "vitest";
import { useServer } from "../connection/helpers";
import { hasPostgres } from "../connection/server.mjs";
import { LOCK_MODES } from "../../src/sql/utility-syntax";
import { change } from "../script";

const SETUP = `
CREATE TABLE parent (id int PRIMARY KEY);
INSERT INTO parent SELECT i FROM generate_series(1, 2000) i;
CREATE TABLE t (
  id int NOT NULL, parent_id int, other_id int, n int, proved int CHECK (proved IS NOT NULL), short varchar(20), body text,
  price numeric(8, 2), at timestamp, seen timestamp, net cidr, twice int GENERATED ALWAYS AS (id * 2) STORED,
  CONSTRAINT positive CHECK (n > 0));
INSERT INTO t SELECT i, i, i, i, i, 'a', 'b', 1, '2026-01-01', '2026-01-01', '10.0.0.0/8' FROM generate_series(1, 2000) i;
ALTER TABLE t ADD CONSTRAINT later CHECK (id > 0) NOT VALID;
ALTER TABLE t ADD CONSTRAINT other FOREIGN KEY (other_id) REFERENCES parent NOT VALID;
CREATE UNIQUE INDEX t_id ON t (id);
CREATE INDEX t_seen ON t (seen);
CREATE INDEX t_short ON t (short);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE FUNCTION pick() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
CREATE TRIGGER touched BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION touch();
CREATE TABLE whole (day int) PARTITION BY RANGE (day);
CREATE TABLE attached PARTITION OF whole FOR VALUES FROM (-9) TO (0);
CREATE TABLE piece (day int);
CREATE TABLE bounded (day int NOT NULL CHECK (day >= 0 AND day < 9));
INSERT INTO piece VALUES (1);
INSERT INTO bounded VALUES (1);
CREATE MATERIALIZED VIEW totals AS SELECT id FROM parent;
VACUUM ANALYZE;`;

const ALTERATIONS = `
ADD COLUMN x int
ADD COLUMN x int DEFAULT 7 NOT NULL
ADD COLUMN x timestamptz DEFAULT now()
ADD COLUMN x timestamptz DEFAULT clock_timestamp()
ADD COLUMN x uuid DEFAULT gen_random_uuid()
ADD COLUMN x int DEFAULT pick()
ADD COLUMN x serial
ADD COLUMN x int GENERATED ALWAYS AS IDENTITY
ADD COLUMN x int GENERATED ALWAYS AS (id + 1) STORED
ADD COLUMN x int GENERATED ALWAYS AS (id + 1) VIRTUAL
ADD COLUMN x int UNIQUE
ADD COLUMN x int CHECK (x > 0)
ADD COLUMN x int REFERENCES parent
ADD COLUMN IF NOT EXISTS n int DEFAULT random()
DROP COLUMN body
RENAME COLUMN body TO words
RENAME TO renamed
ALTER n TYPE bigint
ALTER n TYPE int
ALTER body TYPE text USING upper(body)
ALTER short TYPE varchar(40)
ALTER short TYPE varchar(10)
ALTER short TYPE text
ALTER short TYPE varchar(20) COLLATE "POSIX"
ALTER body TYPE varchar
ALTER body TYPE varchar(99)
ALTER price TYPE numeric(10, 2)
ALTER price TYPE numeric(10, 3)
ALTER price TYPE numeric
ALTER at TYPE timestamptz
ALTER seen TYPE timestamptz
ALTER net TYPE inet
ALTER n SET NOT NULL
ALTER proved SET NOT NULL
ALTER id SET NOT NULL
ALTER id DROP NOT NULL
ALTER n SET DEFAULT 1
ALTER n DROP DEFAULT
ALTER n SET STATISTICS 500
ALTER n SET (n_distinct = 5)
ALTER body SET STORAGE EXTERNAL
ALTER body SET COMPRESSION pglz
ALTER twice SET EXPRESSION AS (id * 3)
ALTER twice DROP EXPRESSION
ADD CHECK (n < 1e6)
ADD CHECK (n < 1e6) NOT VALID
ADD FOREIGN KEY (parent_id) REFERENCES parent
ADD FOREIGN KEY (parent_id) REFERENCES parent NOT VALID
ADD PRIMARY KEY (n)
ADD UNIQUE (n)
ADD CONSTRAINT t_key UNIQUE USING INDEX t_id
VALIDATE CONSTRAINT later
VALIDATE CONSTRAINT other
VALIDATE CONSTRAINT positive
DROP CONSTRAINT positive
DROP CONSTRAINT other
SET (fillfactor = 70)
RESET (fillfactor)
SET UNLOGGED
SET LOGGED
CLUSTER ON t_id
DISABLE TRIGGER touched
ENABLE ROW LEVEL SECURITY
REPLICA IDENTITY FULL
ALTER n SET DEFAULT 1, ALTER parent_id TYPE bigint`;

/** Each with the table whose fate is compared. */
const FORMS = [
  ...ALTERATIONS.trim()
    .split("\n")
    .map((action) => [`ALTER TABLE t ${action}`, "t"]),
  ["CREATE INDEX ON t (n)", "t"],
  ["CREATE INDEX ON t USING brin (n)", "t"],
  ["CREATE INDEX IF NOT EXISTS t_id ON t (id)", "t"],
  ["DROP INDEX t_seen", "t"],
  ["REINDEX TABLE t", "t"],
  ["REINDEX INDEX t_id", "t"],
  ["CLUSTER t USING t_id", "t"],
  ["CREATE TRIGGER again AFTER INSERT ON t EXECUTE FUNCTION touch()", "t"],
  ["DROP TRIGGER touched ON t", "t"],
  ["CREATE POLICY mine ON t USING (n = 1)", "t"],
  ["CREATE STATISTICS pair ON id, n FROM t", "t"],
  ["LOCK t IN SHARE ROW EXCLUSIVE MODE", "t"],
  ["CREATE TABLE child (id int REFERENCES parent)", "parent"],
  ["ALTER TABLE whole ATTACH PARTITION piece FOR VALUES FROM (0) TO (9)", "piece"],
  ["ALTER TABLE whole ATTACH PARTITION bounded FOR VALUES FROM (0) TO (9)", "bounded"],
  ["ALTER TABLE whole DETACH PARTITION attached", "attached"],
];

describe.runIf(hasPostgres())("on a real server", () => {
  const server = useServer({}, SETUP);

  function real(sql, table) {
    const output = server.psql(`BEGIN;
      CREATE TEMP TABLE was AS SELECT oid AS id, relname, relfilenode AS file FROM pg_class WHERE relkind IN ('r', 'p') AND oid > 16000;
      ${sql};
      SELECT json_build_object(
        'locks', (SELECT json_agg(json_build_array(relname, mode)) FROM pg_locks JOIN was ON relation = id WHERE relname <> 'was'),
        'rewrites', pg_relation_filenode(id) <> file, 'scans', pg_stat_get_xact_numscans(id) > 0)
      FROM was WHERE relname = '${table}';
      ROLLBACK;`);
    const { locks, rewrites, scans } = JSON.parse(output);
    const weakestFirst = locks.sort(([, a], [, b]) => LOCK_MODES.indexOf(a) - LOCK_MODES.indexOf(b));
    return {
      locks: Object.fromEntries(weakestFirst),
      effect: (rewrites && "rewrites") || (scans && "scans") || "changes only the catalog",
    };
  }

  test.each(FORMS)("%s", (sql, table) => {
    const { Locks, Effect } = change(SETUP, sql).explain;
    const { locks, effect } = real(sql, table);
    const ours = Object.fromEntries(Locks.map(({ Relation, Mode }) => [Relation, Mode]));
    const blocking = Object.entries(locks).filter(([name, mode]) => name === table || mode !== "AccessShareLock");
    expect({ ...ours, effect: Effect }).toMatchObject({ ...Object.fromEntries(blocking), effect });
  });
});
