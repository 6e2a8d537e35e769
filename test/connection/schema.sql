-- A little of everything that a snapshot must carry. It runs on PostgreSQL 13 and later.
CREATE SCHEMA "Sales Dept";
CREATE TYPE "Sales Dept".mood AS ENUM ('sad', 'it''s ok', 'happy');
CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
CREATE DOMAIN quantity AS positive NOT NULL;

CREATE TABLE customers (id int PRIMARY KEY WITH (fillfactor = 70), email text COLLATE "C" UNIQUE, gone int, mood "Sales Dept".mood);
ALTER TABLE customers DROP gone;
INSERT INTO customers SELECT i, 'c' || i || '@example.com', (enum_range(NULL::"Sales Dept".mood))[1 + i % 3] FROM generate_series(1, 20000) i;
CREATE INDEX ON customers (lower(email));

CREATE TABLE "Sales Dept".orders (
  id bigint, customer_id int REFERENCES customers, day date NOT NULL, items quantity, tags text[], span int4range,
  twice int GENERATED ALWAYS AS (items * 2) STORED, PRIMARY KEY (id, day)
) PARTITION BY RANGE (day);
CREATE TABLE "Sales Dept".orders_2024 PARTITION OF "Sales Dept".orders FOR VALUES FROM (MINVALUE) TO ('2025-01-01');
CREATE TABLE orders_later PARTITION OF "Sales Dept".orders DEFAULT;
INSERT INTO "Sales Dept".orders
SELECT i, 1 + (i * 7919) % 20000, date '2024-01-01' + i / 60, 1 + i % 5, ARRAY['t' || i % 9], int4range(i, i + 2) FROM generate_series(1, 40000) i;
CREATE INDEX ON "Sales Dept".orders (customer_id);
CREATE INDEX ON orders_later USING brin (day) WITH (pages_per_range = 16);
CREATE INDEX ON orders_later USING gin (tags);
CREATE INDEX ON orders_later USING hash (items);
CREATE INDEX ON orders_later (day DESC NULLS LAST) INCLUDE (id) WHERE items = 1;
ALTER TABLE orders_later ADD EXCLUDE USING gist (span WITH =);

CREATE TABLE documents (id int, body text) WITH (fillfactor = 50);
ALTER TABLE documents ALTER body SET STORAGE EXTERNAL;
INSERT INTO documents SELECT i, repeat(md5(i::text), 200) FROM generate_series(1, 300) i;
CREATE TABLE old_documents (year int) INHERITS (documents);

CREATE TABLE "odd ""name"";
-- scanlens snapshot end 0" ("a'b
\q" text, "select" int);
INSERT INTO "odd ""name"";
-- scanlens snapshot end 0" SELECT (ARRAY[E'x''); DROP TABLE customers; --', E'two\nlines\\', '{"é"}'])[1 + i % 3], i FROM generate_series(1, 30000) i;
CREATE INDEX odd_select ON "odd ""name"";
-- scanlens snapshot end 0" ("select");

CREATE VIEW z_happy AS SELECT id, email FROM customers WHERE mood = 'happy';
CREATE VIEW a_first_happy AS SELECT * FROM z_happy WHERE id < 100;
CREATE MATERIALIZED VIEW totals AS SELECT customer_id, sum(items) AS items FROM "Sales Dept".orders GROUP BY 1;

CREATE TABLE secrets AS SELECT 'classified' AS word FROM generate_series(1, 100);
CREATE TABLE tenants AS SELECT 'confidential' AS word FROM generate_series(1, 100);
ALTER TABLE tenants ENABLE ROW LEVEL SECURITY;
VACUUM ANALYZE;
ANALYZE "Sales Dept".orders;
CREATE TABLE fresh AS SELECT generate_series(1, 1000) AS a;

GRANT USAGE ON SCHEMA "Sales Dept" TO PUBLIC;
GRANT SELECT ON ALL TABLES IN SCHEMA public, "Sales Dept" TO PUBLIC;
REVOKE SELECT ON secrets FROM PUBLIC;
