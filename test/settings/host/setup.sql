-- A table that fits in shared buffers, so that the queries of cases.json take nothing but CPU time.
CREATE TABLE t (id int PRIMARY KEY, a int, b int, c int, d int, e int, f int, g int, h int, r int);
INSERT INTO t
SELECT i, i % 10, i % 1000, i, i, i, i, i, i, random() * 1000000 FROM generate_series(1, 300000) i;
VACUUM ANALYZE t;
