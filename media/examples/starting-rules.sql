-- When to start prefetching: at once makes LIMIT 1 slower.
--
-- With the unreleased patch, a prefetched read goes through an I/O
-- worker. For one row, that hand-off costs more than it can save.
--
-- Click "Compare settings", choose Starting rules, and sweep limit.

-- One row to a page, in no order of sk.
CREATE TABLE t (pk int, sk int, payload text DEFAULT repeat('x', 1000))
  WITH (fillfactor = 10);
INSERT INTO t VALUES (generate_series(1, 10000000), random() * 10000000);
CREATE INDEX ON t (sk);
VACUUM ANALYZE t;

-- A laptop, with the index in shared buffers.
SET scanlens.server = 'index-prefetch-2025';
SET scanlens.cache = 'indexes';
SET scanlens.read_latency = '68us';
SET scanlens.worker_handoff = '90us';
SET effective_io_concurrency = 10;

-- With everything cached, the rule makes no difference. Uncomment this:
-- SET scanlens.cache = 'warm';

\set sk random(1, 9990000)

-- The patch's own rule: start at the second leaf page.
SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 1;
SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 32;

SET scanlens.prefetch_start = 'always';

SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 1;
SELECT * FROM t WHERE sk >= :sk ORDER BY sk LIMIT 32;
