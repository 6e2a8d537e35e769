SELECT setseed(0.3);
CREATE EXTENSION pg_trgm;
CREATE TABLE place (id int PRIMARY KEY, spot point, corner point, host inet, open int4range, token text, pad text);
INSERT INTO place
SELECT i, point(random() * 1000, random() * 1000), point(random() * 1000, random() * 1000),
  ('10.' || i % 200 || '.' || i / 200 % 250 || '.' || i % 7)::inet, int4range(i, i + 300), md5(i::text), repeat('p', 100)
FROM generate_series(1, 60000) i;
CREATE INDEX place_spot ON place USING gist (spot);
CREATE INDEX place_corner ON place USING spgist (corner);
CREATE INDEX place_host ON place USING spgist (host);
CREATE INDEX place_open ON place USING gist (open);
CREATE INDEX place_token ON place USING hash (token);
CREATE TABLE post (id int PRIMARY KEY, tags int[], meta jsonb, facts jsonb, title text, body text);
INSERT INTO post
SELECT i, ARRAY[i % 500, 1000 + i / 1000], jsonb_build_object('kind', i % 300, 'k' || i % 400, true),
  jsonb_build_object('batch', i / 500), md5(i::text), 'walking past gate' || i % 350 || ' ' || repeat('x', 60)
FROM generate_series(1, 60000) i;
CREATE INDEX post_tags ON post USING gin (tags);
CREATE INDEX post_meta ON post USING gin (meta);
CREATE INDEX post_facts ON post USING gin (facts jsonb_path_ops);
CREATE INDEX post_title ON post USING gin (title gin_trgm_ops);
CREATE INDEX post_body ON post USING gin (to_tsvector('english', body));
VACUUM ANALYZE;
