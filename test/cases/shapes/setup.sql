-- Every value is computed, so that a prediction from this script can be exact.
CREATE TABLE node (id int PRIMARY KEY, parent int, kind int NOT NULL, name text NOT NULL, pad text);
INSERT INTO node SELECT i, CASE WHEN i > 1 THEN (i + 2) / 4 END, i % 50, 'node' || i, repeat('x', 200) FROM generate_series(1, 60000) i;
CREATE INDEX node_parent ON node (parent);
CREATE TABLE note (id int PRIMARY KEY, node_id int NOT NULL, city int NOT NULL, country int NOT NULL, tags int[] NOT NULL, body text);
INSERT INTO note SELECT i, i / 3, i / 50 % 400, i / 50 % 400 / 10, ARRAY[i, i + 7], repeat('y', 120) FROM generate_series(1, 90000) i;
CREATE INDEX note_node ON note (node_id);
CREATE INDEX note_city ON note (city);
CREATE STATISTICS note_place (dependencies, ndistinct) ON city, country FROM note;
CREATE TABLE pair (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL, pad text);
INSERT INTO pair SELECT i, i % 40, i % 40 + 1, repeat('p', 100) FROM generate_series(1, 60000) i;
CREATE INDEX pair_a_b ON pair (a, b);
CREATE STATISTICS pair_common (mcv) ON a, b FROM pair;

CREATE TABLE log (day int NOT NULL, line text);
CREATE TABLE log_old (CHECK (day < 100)) INHERITS (log);
CREATE TABLE log_new (CHECK (day >= 100 AND day < 200)) INHERITS (log);
INSERT INTO log_old SELECT i / 300, repeat('l', 100) FROM generate_series(0, 29999) i;
INSERT INTO log_new SELECT 100 + i / 100, repeat('l', 100) FROM generate_series(0, 9999) i;

CREATE TABLE part (day int NOT NULL, pad text) PARTITION BY RANGE (day);
CREATE TABLE part_1 PARTITION OF part FOR VALUES FROM (0) TO (100);
CREATE TABLE part_2 PARTITION OF part FOR VALUES FROM (100) TO (200);
INSERT INTO part SELECT i / 200, repeat('q', 100) FROM generate_series(0, 39999) i;

CREATE FUNCTION twice(n int) RETURNS int LANGUAGE sql RETURN n * 2;
CREATE FUNCTION label(name text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN upper(name); END $$;
CREATE INDEX node_label ON node (label(name));
CREATE FUNCTION notes_of(wanted int) RETURNS SETOF note LANGUAGE sql STABLE AS $$ SELECT * FROM note WHERE node_id = wanted $$;
CREATE FUNCTION notes_in(wanted int, most int DEFAULT 1000) RETURNS TABLE (id int, node_id int) LANGUAGE plpgsql AS $$
BEGIN
  IF wanted < 0 THEN RETURN; END IF;
  RETURN QUERY SELECT n.id, n.node_id FROM note n WHERE n.city = wanted LIMIT most;
END $$;
CREATE FUNCTION grandparent_name(child int) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  above int;
  found_row record;
BEGIN
  SELECT parent INTO above FROM node WHERE id = child;
  SELECT parent, kind INTO found_row FROM node WHERE id = above;
  RETURN (SELECT name FROM node WHERE id = found_row.parent);
END $$;
CREATE FUNCTION notes_below(above int) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
  total bigint := 0;
  child record;
BEGIN
  FOR child IN SELECT id FROM node WHERE parent BETWEEN above AND above + 200 LOOP
    total := total + (SELECT count(body) FROM note WHERE node_id = child.id * 7);
  END LOOP;
  RETURN total;
END $$;
CREATE FUNCTION rarely_costly(n int) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF n % 100 <> 0 THEN RETURN 0; END IF;
  RETURN (SELECT count(*) FROM pair WHERE pad = 'none');
END $$;
CREATE FUNCTION my_city() RETURNS int LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN current_setting('app.city')::int; END $$;

DO $$ BEGIN CREATE ROLE staff; CREATE ROLE clerk IN ROLE staff; CREATE ROLE auditor BYPASSRLS; EXCEPTION WHEN duplicate_object THEN NULL; END $$;
CREATE TABLE secret (id int PRIMARY KEY, city int NOT NULL, amount numeric NOT NULL, title text COLLATE "C" NOT NULL, pad text);
INSERT INTO secret SELECT i, i / 20000, i, 'title' || i, repeat('s', 100) FROM generate_series(1, 60000) i;
CREATE INDEX secret_amount ON secret (amount);
CREATE INDEX secret_title ON secret (title);
ALTER TABLE secret ENABLE ROW LEVEL SECURITY;
CREATE POLICY by_city ON secret TO staff USING (city = my_city());
CREATE VIEW all_secrets AS SELECT * FROM secret;
CREATE VIEW own_secrets WITH (security_invoker) AS SELECT * FROM secret;
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM secret WHERE city = 0;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC;
VACUUM ANALYZE;
