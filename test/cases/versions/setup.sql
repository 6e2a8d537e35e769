CREATE TABLE item (id int PRIMARY KEY, shelf int NOT NULL, kind int NOT NULL, pad text);
INSERT INTO item SELECT i, i / 500, i % 50, repeat('p', 60) FROM generate_series(1, 100000) i;
CREATE INDEX item_place ON item (shelf, kind);
CREATE TABLE shelf (id int PRIMARY KEY, pad text);
INSERT INTO shelf SELECT i, repeat('s', 60) FROM generate_series(0, 299) i;
VACUUM ANALYZE;
