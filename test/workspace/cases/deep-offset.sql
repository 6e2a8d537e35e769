-- A page far into one operator's rows.
CREATE TABLE stop_times (id bigint PRIMARY KEY, operator_id int, headsign text);
INSERT INTO stop_times SELECT i, i / 500000, md5(i::text) FROM generate_series(1, 1000000) i;
VACUUM ANALYZE;
SELECT * FROM stop_times WHERE operator_id = 0 ORDER BY id LIMIT 1000 OFFSET 400000;
