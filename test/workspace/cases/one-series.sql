-- One sensor's history, from weekly partitions in which the sensors take turns.
CREATE TABLE readings (series int, at timestamptz, value float8) PARTITION BY RANGE (at);
CREATE TABLE week_1 PARTITION OF readings FOR VALUES FROM ('2025-01-06') TO ('2025-01-13');
CREATE TABLE week_2 PARTITION OF readings FOR VALUES FROM ('2025-01-13') TO ('2025-01-20');
CREATE TABLE week_3 PARTITION OF readings FOR VALUES FROM ('2025-01-20') TO ('2025-01-27');
INSERT INTO readings SELECT i % 500, timestamptz '2025-01-06' + i * interval '0.6 s', random()
FROM generate_series(0, 3023999) i;
CREATE INDEX ON readings (series, at);
VACUUM ANALYZE;
SET scanlens.device = 'hdd';
SELECT * FROM readings WHERE series = 7 AND at >= '2025-01-13';
