-- A bitmap scan on cloud storage, under three I/O settings.
--
-- The matching rows are scattered, so nearly each needs a read of
-- its own. What matters is how many reads are in flight at once.

CREATE TABLE readings (id bigint, sensor int, payload text);

INSERT INTO readings
SELECT i, floor(random() * 100000), md5(i::text)
FROM generate_series(1, 20000000) AS i;

CREATE INDEX ON readings (sensor);
VACUUM ANALYZE readings;

SET scanlens.device = 'ebs-io2';

-- No prefetching: one read at a time.
SET effective_io_concurrency = 0;
SELECT * FROM readings WHERE sensor BETWEEN 500 AND 524;

-- The defaults: three I/O workers, each with one read at a time.
RESET effective_io_concurrency;
SELECT * FROM readings WHERE sensor BETWEEN 500 AND 524;

-- io_uring needs no workers. A real server takes this setting only
-- at a restart; Scanlens takes it here.
SET io_method = 'io_uring';
SELECT * FROM readings WHERE sensor BETWEEN 500 AND 524;
