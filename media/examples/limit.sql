-- LIMIT: index prefetching does nothing for 1 row, and doubles 1000.
--
-- The unreleased patch of December 2025 starts to prefetch at the
-- second leaf page, which a short scan rarely reaches.
--
-- Click "Compare settings", choose Versions, and sweep limit.

-- One row to a page, in no order of sk.
CREATE TABLE t (pk int, sk int, payload text DEFAULT repeat('x', 1000))
  WITH (fillfactor = 10);
INSERT INTO t VALUES (generate_series(1, 10000000), random() * 10000000);
CREATE INDEX ON t (sk);
VACUUM ANALYZE t;

-- A laptop, with the index in shared buffers.
SET scanlens.cache = 'indexes';
SET scanlens.read_latency = '68us';
SET scanlens.worker_handoff = '90us';
SET effective_io_concurrency = 10;

-- Each lens is a mean over many random starts.
\set sk random(1, 9990000)

SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 1;
SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 100;
SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 1000;

SET scanlens.server = 'index-prefetch-2025';

SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 1;
SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 100;
SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 1000;
