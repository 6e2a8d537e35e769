-- Each table is aged in one way by statements that Scanlens follows, so the script alone describes the database.
SELECT setseed(0.3);

CREATE TABLE hot (id bigint PRIMARY KEY, k int, views int, pad text) WITH (fillfactor = 70);
INSERT INTO hot SELECT i, i / 50, 0, repeat('x', 100) FROM generate_series(1, 100000) i;
CREATE INDEX ON hot (k);
VACUUM ANALYZE hot;
UPDATE hot SET views = views + 1 WHERE id % 5 = 0;
UPDATE hot SET views = views + 1 WHERE random() < 0.2;
ANALYZE hot;

CREATE TABLE half_hot (id bigint PRIMARY KEY, views int, pad text) WITH (fillfactor = 80);
INSERT INTO half_hot SELECT i, 0, repeat('x', 100) FROM generate_series(1, 100000) i;
UPDATE half_hot SET views = 1;
VACUUM ANALYZE half_hot;

CREATE TABLE rekeyed (id bigint PRIMARY KEY, state text, pad text) WITH (fillfactor = 60);
INSERT INTO rekeyed SELECT i, 'old', repeat('x', 100) FROM generate_series(1, 100000) i;
CREATE INDEX ON rekeyed (state);
UPDATE rekeyed SET state = 'new' WHERE id % 4 = 0 AND id <= 20000;
ANALYZE rekeyed;

CREATE TABLE full_pages (id bigint PRIMARY KEY, k int, views int, pad text);
INSERT INTO full_pages SELECT i, i % 100, 0, repeat('x', 100) FROM generate_series(1, 100000) i;
CREATE INDEX ON full_pages (k);
VACUUM ANALYZE full_pages;
UPDATE full_pages SET views = 1;
ANALYZE full_pages;

CREATE TABLE again (id bigint PRIMARY KEY, views int, pad text);
INSERT INTO again SELECT i, 0, repeat('x', 100) FROM generate_series(1, 100000) i;
UPDATE again SET views = views + 1 WHERE id % 10 = 0;
UPDATE again SET views = views + 1 WHERE id % 10 = 1;
UPDATE again SET views = views + 1 WHERE id % 10 = 2;
VACUUM ANALYZE again;

CREATE TABLE thinned (id bigint PRIMARY KEY, k int, pad text);
INSERT INTO thinned SELECT i, i % 1000, repeat('x', 100) FROM generate_series(1, 200000) i;
CREATE INDEX ON thinned (k);
DELETE FROM thinned WHERE id % 10 <> 0;
VACUUM ANALYZE thinned;

CREATE TABLE holed (id bigint PRIMARY KEY, at timestamptz, pad text);
CREATE INDEX ON holed (at);
INSERT INTO holed SELECT i, timestamptz '2026-01-01' + i * interval '1 min', repeat('x', 100) FROM generate_series(1, 200000) i;
DELETE FROM holed WHERE id <= 60000;
DELETE FROM holed WHERE id BETWEEN 100000 AND 140000;
DELETE FROM holed WHERE id > 170000;
VACUUM ANALYZE holed;

CREATE TABLE refilled (id bigserial PRIMARY KEY, batch int, pad text);
CREATE INDEX ON refilled (batch);
INSERT INTO refilled (batch, pad) SELECT 1, repeat('x', 100) FROM generate_series(1, 100000);
DELETE FROM refilled WHERE random() < 0.2;
VACUUM refilled;
INSERT INTO refilled (batch, pad) SELECT 2, repeat('x', 100) FROM generate_series(1, 10000);
ANALYZE refilled;

CREATE TABLE rolling (id bigserial PRIMARY KEY, day int, pad text);
INSERT INTO rolling (day, pad) SELECT i / 10000, repeat('x', 100) FROM generate_series(0, 99999) i;
DELETE FROM rolling WHERE day < 4;
VACUUM rolling;
INSERT INTO rolling (day, pad) SELECT i / 10000, repeat('x', 100) FROM generate_series(100000, 149999) i;
VACUUM ANALYZE rolling;

CREATE TABLE tenants (id bigint PRIMARY KEY, tenant int, seq int, kind int, pad text);
INSERT INTO tenants SELECT i, i % 200, i / 200, i % 499, repeat('x', 100) FROM generate_series(1, 200000) i;
CREATE INDEX ON tenants (tenant, seq);
CREATE INDEX ON tenants (kind);
VACUUM ANALYZE tenants;
DELETE FROM tenants WHERE tenant = 7;
DELETE FROM tenants WHERE id % 3 = 0 AND id > 100000;

CREATE TABLE queue (id bigserial PRIMARY KEY, state text NOT NULL, done_at timestamptz, pad text);
CREATE INDEX ON queue (state, id);
INSERT INTO queue (state, pad) SELECT 'waiting', repeat('x', 60 + (random() * 80)::int) FROM generate_series(1, 150000);
UPDATE queue SET state = 'done', done_at = '2026-01-01' WHERE id <= 70000;
VACUUM queue;
UPDATE queue SET state = 'done', done_at = '2026-01-02' WHERE id > 70000 AND id <= 140000;
ANALYZE queue;

CREATE TABLE late_index (id bigint, k int, pad text);
INSERT INTO late_index SELECT i, (random() * 2000)::int, repeat('x', 100) FROM generate_series(1, 100000) i;
UPDATE late_index SET pad = repeat('y', 200) WHERE id > 40000;
CREATE INDEX ON late_index (k);
ANALYZE late_index;

CREATE TABLE pairs (a int, b int, pad text, PRIMARY KEY (a, b));
INSERT INTO pairs SELECT i % 300, i % 200, repeat('x', 100) FROM generate_series(1, 50000) i ON CONFLICT DO NOTHING;
INSERT INTO pairs SELECT i / 200, i % 200, repeat('x', 100) FROM generate_series(0, 59999) i ON CONFLICT (a, b) DO NOTHING;
VACUUM ANALYZE pairs;

CREATE TABLE huge (id bigint PRIMARY KEY, k int);
INSERT INTO huge SELECT i, i % 7 FROM generate_series(1, 1500000) i;
DELETE FROM huge WHERE id <= 300000;
DELETE FROM huge WHERE k < 3;
VACUUM ANALYZE huge;
