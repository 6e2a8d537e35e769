-- Tables that fit in shared buffers, so that the queries on them take nothing but CPU time.
CREATE TABLE t (id int PRIMARY KEY, a int, b int, c int, d int, e int, f int, g int, h int, r int);
INSERT INTO t
SELECT i, i % 10, i % 1000, i, i, i, i, i, i, random() * 1000000 FROM generate_series(1, 300000) i;
VACUUM ANALYZE t;

-- The types of an application's table.
CREATE TABLE w (
  id int PRIMARY KEY, k int, price numeric(12,2), rate numeric(12,2), code text, name text, at timestamptz,
  doc jsonb, note text, r int
);
INSERT INTO w
SELECT i, i % 1000, i * 7919 % 100003 / 100.0, i % 10 / 100.0, 'c' || i % 1000, md5(i::text),
  timestamptz '2025-01-01' + i * interval '1 minute', jsonb_build_object('a', i, 'b', 'x'), repeat(md5(i::text), 3),
  i * 7919 % 100003
FROM generate_series(1, 100000) i;
VACUUM ANALYZE w;
