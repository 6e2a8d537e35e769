-- Call records that arrive up to ten minutes late.
CREATE TABLE calls (started_at timestamptz, details text);
INSERT INTO calls SELECT timestamptz '2025-01-01' + (i / 10 + (random() * 600)::int) * interval '1 s', repeat('x', 900)
FROM generate_series(1, 3000000) i;
CREATE INDEX ON calls (started_at);
VACUUM ANALYZE;
SET scanlens.device = 'hdd';
SELECT * FROM calls WHERE started_at >= '2025-01-02' AND started_at < '2025-01-02 03:00';
