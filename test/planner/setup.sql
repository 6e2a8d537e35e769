-- The tables that record.mjs builds. Autovacuum is off so that each stays as it is left here.
SELECT setseed(0.25);
CREATE TYPE mood AS ENUM ('sad', 'flat', 'calm', 'glad');

CREATE TABLE orders (
  id bigint PRIMARY KEY, customer int NOT NULL, region smallint, status text, total numeric(10, 2), weight float8,
  created timestamptz NOT NULL, due date, token uuid, paid boolean, email varchar(60), mood mood, coupon int, note text
) WITH (autovacuum_enabled = off);
INSERT INTO orders
SELECT i, (random() ^ 3 * 20000)::int, (random() * 11)::int,
  CASE WHEN random() < 0.02 THEN 'pending' WHEN random() < 0.05 THEN 'cancelled' ELSE 'shipped' END,
  random() * 1000, random_normal(50, 10), '2024-01-01'::timestamptz + i * interval '100 s',
  '2024-01-01'::date + (i / 900 + random() * 60)::int, md5(i::text)::uuid,
  CASE WHEN random() < 0.97 THEN random() < 0.9 END, 'User' || i || '@example.com',
  (enum_range(NULL::mood))[1 + (random() ^ 2 * 3)::int], CASE WHEN random() < 0.1 THEN (random() * 5000)::int END,
  left(md5(random()::text), 12)
FROM generate_series(1, 300000) i;
CREATE INDEX orders_customer_created ON orders (customer, created DESC);
CREATE INDEX orders_created ON orders (created);
CREATE INDEX orders_region_due ON orders (region, due, coupon);
CREATE INDEX orders_total ON orders (total) INCLUDE (customer);
CREATE UNIQUE INDEX orders_token ON orders (token);
CREATE INDEX orders_email ON orders (lower(email));
CREATE INDEX orders_pending ON orders (created) WHERE status = 'pending';
CREATE INDEX orders_heavy ON orders (due) WHERE weight > 70;
CREATE INDEX orders_coupon ON orders (coupon) WHERE coupon IS NOT NULL;
CREATE INDEX orders_paid_due ON orders (paid, due);
CREATE INDEX orders_note ON orders (note text_pattern_ops);
CREATE INDEX orders_mood ON orders (mood NULLS FIRST);

CREATE TABLE lines (parent int, line smallint, product int, amount int, label text, PRIMARY KEY (parent, line))
WITH (autovacuum_enabled = off);
INSERT INTO lines
SELECT i / 4, i % 4, random() * 3000, 1000000 - i + random() * 50000, chr(97 + i % 26) || (random() * 9999)::int
FROM generate_series(1, 600000) i;
CREATE INDEX lines_product ON lines (product);
CREATE INDEX lines_amount ON lines (amount DESC);
CREATE INDEX lines_label ON lines (label);
CREATE INDEX lines_bucket ON lines ((amount % 100), product);

CREATE TABLE tiny (id int PRIMARY KEY, code char(3), name text) WITH (autovacuum_enabled = off);
INSERT INTO tiny SELECT i, chr(65 + i % 7) || 'X', 'name ' || i FROM generate_series(1, 60) i;

-- Vacuumed but never analyzed.
CREATE TABLE raw (a int, b int, c text, d boolean, e varchar(20), f numeric(8, 2)) WITH (autovacuum_enabled = off);
INSERT INTO raw SELECT i, i % 500, md5(i::text), i % 2 = 0, i, i % 100 FROM generate_series(1, 80000) i;
CREATE UNIQUE INDEX raw_a ON raw (a);
CREATE INDEX raw_b_c ON raw (b, c);

VACUUM orders, tiny, raw;
ANALYZE orders;
-- Coarser statistics, and a table that is only partly all-visible.
VACUUM lines;
DELETE FROM lines WHERE parent > 100000 AND parent % 20 = 0;
SET default_statistics_target = 20;
ANALYZE lines, tiny;
