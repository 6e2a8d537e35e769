CREATE TABLE author (id int PRIMARY KEY, name text, posts int NOT NULL DEFAULT 0);
INSERT INTO author SELECT i, 'author ' || i FROM generate_series(1, 20000) i;
CREATE TABLE post (id int PRIMARY KEY, author_id int NOT NULL REFERENCES author ON DELETE CASCADE, token uuid, at timestamptz, tags int[], body text);
INSERT INTO post SELECT i, 1 + i % 20000, gen_random_uuid(), timestamptz '2025-01-01' + i * interval '1 minute', ARRAY[i % 100, i % 5003], repeat('b', 80) FROM generate_series(1, 60000) i;
CREATE INDEX ON post (author_id);
CREATE INDEX ON post (token);
CREATE INDEX ON post (at);
CREATE TABLE reply (id int PRIMARY KEY, post_id int REFERENCES post ON DELETE SET NULL, body text);
INSERT INTO reply SELECT i, i, repeat('r', 60) FROM generate_series(1, 30000) i;
CREATE TABLE counter (id int PRIMARY KEY, n int, pad text) WITH (fillfactor = 70);
INSERT INTO counter SELECT i, 0, repeat('c', 100) FROM generate_series(1, 40000) i;
CREATE TABLE history (counter_id int, n int, at timestamptz);
CREATE TABLE audited (id int PRIMARY KEY, n int, changed_at timestamptz, pad text) WITH (fillfactor = 50);
INSERT INTO audited SELECT i, 0, '2025-01-01', repeat('a', 100) FROM generate_series(1, 20000) i;
CREATE INDEX ON audited (changed_at);
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.changed_at := now(); RETURN NEW; END $$;
CREATE FUNCTION record_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'UPDATE' THEN
    INSERT INTO history VALUES (NEW.id, NEW.n, now());
    UPDATE counter SET n = n + 1 WHERE id = OLD.id;
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER stamp BEFORE UPDATE ON audited FOR EACH ROW EXECUTE FUNCTION stamp();
CREATE TRIGGER record AFTER UPDATE OR DELETE ON audited FOR EACH ROW EXECUTE FUNCTION record_change();
CREATE TABLE reading (day int, value int, pad text) PARTITION BY RANGE (day);
CREATE TABLE reading_1 PARTITION OF reading FOR VALUES FROM (0) TO (10);
CREATE TABLE reading_2 PARTITION OF reading FOR VALUES FROM (10) TO (20);
INSERT INTO reading SELECT i / 2000, i, repeat('p', 80) FROM generate_series(0, 39999) i;
CREATE INDEX ON reading (value);
CREATE TABLE tagged (id int, tags int[]);
INSERT INTO tagged SELECT i, ARRAY[i % 100, i % 5003] FROM generate_series(1, 30000) i;
CREATE INDEX ON tagged USING gin (tags);
CREATE MATERIALIZED VIEW recent AS SELECT id, body FROM post WHERE id > 30000;
CREATE TABLE queue (id int PRIMARY KEY, pad text);
INSERT INTO queue SELECT i, repeat('q', 100) FROM generate_series(1, 50000) i;
VACUUM ANALYZE;
DELETE FROM queue WHERE id % 3 = 0;
