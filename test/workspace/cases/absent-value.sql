-- The newest row of an item that has none.
CREATE TABLE trend (id bigint PRIMARY KEY, item_id int, module text, total int);
INSERT INTO trend SELECT i, 2 * (random() * 400)::int, 'quiz', i % 97 FROM generate_series(1, 1000000) i;
CREATE INDEX ON trend (item_id);
VACUUM ANALYZE;
SELECT * FROM trend WHERE item_id = 401 AND module = 'quiz' ORDER BY id DESC LIMIT 1;
