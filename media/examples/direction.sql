-- The same blocks, forwards and backwards: why DESC is slower.
--
-- The rows lie in key order, give or take a few places. Both scans
-- read the same blocks, but the kernel reads ahead only forwards.

CREATE TABLE t (a bigint, b text) WITH (fillfactor = 20);

INSERT INTO t
SELECT i / 32 + 1, md5((i / 32)::text)
FROM generate_series(0, 9999999) AS i
ORDER BY i + 8 * (random() - 0.5);

CREATE INDEX idx ON t (a);
VACUUM (FREEZE, ANALYZE) t;

-- Without the page cache, the difference goes. Uncomment this:
-- SET debug_io_direct = 'data';

SELECT * FROM t WHERE a BETWEEN 16336 AND 49103 ORDER BY a;

SELECT * FROM t WHERE a BETWEEN 16336 AND 49103 ORDER BY a DESC;
