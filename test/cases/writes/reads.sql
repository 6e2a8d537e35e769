-- name: hot
UPDATE counter SET n = n + 1 WHERE id % 50 = 0;
-- name: full-pages
UPDATE post SET body = 'short' WHERE id <= 3000;
-- name: nothing-changes
UPDATE counter SET id = id WHERE id % 50 = 0;
-- name: rising-keys
INSERT INTO counter SELECT i, 0, repeat('c', 100) FROM generate_series(40001, 50000) i;
-- name: random-keys
INSERT INTO post SELECT i, 1 + i % 7919, gen_random_uuid(), '2026-01-01' FROM generate_series(60001, 60500) i;
-- name: upsert
INSERT INTO counter SELECT i * 50, 1, 'new' FROM generate_series(1, 1000) i ON CONFLICT (id) DO UPDATE SET n = counter.n + excluded.n;
-- name: do-nothing
INSERT INTO counter SELECT i * 50, 1, 'new' FROM generate_series(1, 1000) i ON CONFLICT DO NOTHING;
-- name: merge
MERGE INTO counter c USING (SELECT i * 50 AS id FROM generate_series(1, 1000) i) s ON c.id = s.id WHEN MATCHED THEN UPDATE SET n = 5 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0, 'new');
-- name: two-cascades
DELETE FROM author WHERE id <= 20;
-- name: triggers
UPDATE audited SET n = 1 WHERE id % 40 = 0;
-- name: moving-cte
WITH gone AS (DELETE FROM counter WHERE id <= 10000 RETURNING id, n) INSERT INTO history SELECT id, n, now() FROM gone;
-- name: row-locks
SELECT id FROM counter WHERE id % 100 = 0 FOR UPDATE SKIP LOCKED;
-- name: partitions
UPDATE reading SET pad = 'x' WHERE day BETWEEN 9 AND 10;
-- name: one-partition
DELETE FROM reading WHERE day < 3;
-- name: routed
INSERT INTO reading SELECT i % 20, 50000 + i, repeat('p', 80) FROM generate_series(1, 8000) i;
-- name: pending-list
INSERT INTO tagged SELECT i, ARRAY[i % 100, i % 5003] FROM generate_series(1, 10000) i;
-- name: new-index
CREATE INDEX ON post (body, at);
-- name: rewrite
ALTER TABLE counter ALTER n TYPE bigint;
-- name: foreign-key
ALTER TABLE reply ADD FOREIGN KEY (id) REFERENCES post;
-- name: cluster
CLUSTER post USING post_token_idx;
-- name: refresh
REFRESH MATERIALIZED VIEW recent;
-- name: vacuum
VACUUM queue;
