-- Two columns that are indexed alike, of which one is in the heap's order.
CREATE TABLE test (ordered bigint, shuffled bigint, filler text);
INSERT INTO test SELECT i, (random() * 10000000)::bigint, repeat('x', 100) FROM generate_series(1, 10000000) i;
CREATE INDEX ON test (ordered);
CREATE INDEX ON test (shuffled);
ANALYZE;
SET scanlens.device = 'ebs-gp3';
SELECT count(ordered) FROM test WHERE ordered < 50000;
SELECT count(shuffled) FROM test WHERE shuffled < 50000;
