-- A batch of a user's old operations, after they have all been deleted.
CREATE TABLE operations (user_id int, sequence bigint, received_at timestamptz, payload text);
INSERT INTO operations SELECT i % 200, i, timestamptz '2025-01-01' + i * interval '1 s', repeat('x', 200)
FROM generate_series(1, 1000000) i;
CREATE INDEX ON operations (user_id, sequence);
VACUUM ANALYZE;
DELETE FROM operations WHERE user_id = 7;
SET scanlens.device = 'hdd';
SELECT * FROM operations WHERE user_id = 7 AND received_at < '2025-02-01' ORDER BY sequence LIMIT 100;
SELECT * FROM operations WHERE user_id = 7 AND received_at < '2025-02-01';
