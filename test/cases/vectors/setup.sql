SELECT setseed(0.4);
CREATE EXTENSION vector;
CREATE TABLE even (id int PRIMARY KEY, owner int, v vector(24));
INSERT INTO even SELECT i, i % 50, ARRAY(SELECT random() FROM generate_series(1, 24) WHERE i > 0)::vector FROM generate_series(1, 15000) i;
CREATE TABLE clustered (id int PRIMARY KEY, owner int, v vector(96));
INSERT INTO clustered
SELECT i, i % 50, ARRAY(SELECT sin(d * (1 + i * 7919 % 60)) + random() / 2 FROM generate_series(1, 96) d)::vector FROM generate_series(1, 15000) i;
CREATE TABLE listed AS SELECT * FROM even;
CREATE INDEX even_v ON even USING hnsw (v vector_l2_ops);
CREATE INDEX clustered_v ON clustered USING hnsw (v vector_cosine_ops);
CREATE INDEX listed_v ON listed USING ivfflat (v vector_l2_ops) WITH (lists = 30);
VACUUM ANALYZE;
