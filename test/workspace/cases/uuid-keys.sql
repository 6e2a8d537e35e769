-- One index-only scan over three kinds of key.
CREATE TABLE keys (serial bigint, v7 uuid, v4 uuid, filler text);
INSERT INTO keys SELECT i, uuidv7(), gen_random_uuid(), repeat('x', 1000) FROM generate_series(1, 1500000) i;
CREATE INDEX ON keys (serial);
CREATE INDEX ON keys (v7);
CREATE INDEX ON keys (v4);
VACUUM ANALYZE;
SET max_parallel_workers_per_gather = 0;
SET scanlens.cache = 'warm';
SELECT count(serial) FROM keys;
SELECT count(v7) FROM keys;
SELECT count(v4) FROM keys;
