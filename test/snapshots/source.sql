-- The database of these snapshots, on PostgreSQL 18. Scanlens 0.1.0 wrote format-1.sql. A released one is never written again.
CREATE TABLE orders (id int PRIMARY KEY, customer int, status text, placed date);
INSERT INTO orders
SELECT i, i / 50 * 7919 % 600, CASE WHEN i % 100 = 0 THEN 'failed' WHEN i % 10 = 0 THEN 'open' ELSE 'paid' END, date '2025-01-01' + i / 100
FROM generate_series(1, 30000) i;
CREATE INDEX ON orders (customer);
CREATE TABLE notes (body text);
ALTER TABLE notes ALTER body SET STORAGE EXTERNAL;
INSERT INTO notes SELECT repeat('x', 5000) FROM generate_series(1, 100);
VACUUM ANALYZE;
