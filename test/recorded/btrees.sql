-- Several keys, lists, skip scans, and indexes that grew with their table.
create table b (id bigserial primary key, tenant int, region text, n int, score int, back int, token uuid default gen_random_uuid(), pad text);
create index grown_score on b (score);
create index grown_back on b (back);
create index grown_tenant_id on b (tenant, id);
create index grown_region on b (region);
create unique index grown_token on b (token);
create index grown_n on b (n);
insert into b (tenant, region, n, score, back, pad)
select floor(random() * 40), (array['north', 'south', 'east', 'west', 'centre'])[1 + floor(random() * 5)], i % 3000,
       random() * 1000000, -i, repeat('x', 40)
from generate_series(1, 600000) i;
vacuum analyze b;

SELECT count(*) FROM b WHERE score < 200000;
SELECT count(*) FROM b WHERE back > -100000;
SELECT count(*) FROM b WHERE tenant = 7;
SELECT count(*) FROM b WHERE region = 'east';
SELECT count(*) FROM b WHERE token < '40000000-0000-0000-0000-000000000000';
SELECT count(*) FROM b WHERE n < 600;
SELECT * FROM b WHERE tenant = 7 ORDER BY id DESC LIMIT 200;

drop index grown_score, grown_back, grown_tenant_id, grown_region, grown_token, grown_n;
create index on b (tenant, score desc);
create index on b (region, n) include (score);
create index on b (n, tenant) with (deduplicate_items = off, fillfactor = 70);
create index on b (back) where tenant < 4;

SELECT * FROM b WHERE tenant = 3 ORDER BY score DESC LIMIT 100;
SELECT * FROM b WHERE tenant = 3 AND score < 5000 ORDER BY score;
SELECT tenant, score FROM b WHERE score BETWEEN 1000 AND 3000;
SELECT tenant, score FROM b WHERE tenant IN (1, 5, 6, 30) AND score > 900000;
SELECT tenant, score FROM b WHERE tenant BETWEEN 10 AND 19 AND score < 100000 ORDER BY tenant DESC, score;
SELECT score FROM b WHERE region = 'west' AND n IN (1, 2, 3, 500, 501, 2999);
SELECT region, score FROM b WHERE n = 1234 ORDER BY region;
SELECT region, n FROM b WHERE (region, n) > ('north', 2990) ORDER BY region, n LIMIT 2000;
SELECT n FROM b WHERE n < 1000 AND tenant = 9;
SELECT * FROM b WHERE tenant < 4 AND back > -20000;
SELECT * FROM b WHERE tenant = 2 ORDER BY back LIMIT 300;
SELECT * FROM b WHERE id IN (1, 400, 800, 1200, 1600, 90000, 90400, 300000, 599999);
SELECT * FROM b WHERE id IN (1, 400, 800, 1200, 1600, 90000, 90400, 300000, 599999) ORDER BY id DESC;
SELECT * FROM b WHERE id = 5 OR id = 50000;
SELECT * FROM b WHERE id < 0;
SELECT * FROM b WHERE id = 1 AND id = 2;
SELECT max(score) FROM b WHERE tenant = 11;
SELECT tenant, count(*) FROM b WHERE tenant > 35 GROUP BY tenant;
SELECT * FROM b ORDER BY id LIMIT 0;
SELECT * FROM b ORDER BY id OFFSET 590000;

set work_mem = '64kB';
set enable_seqscan = off;
SELECT * FROM b WHERE n < 300 AND tenant IN (1, 2, 3, 4);
SELECT * FROM b WHERE tenant BETWEEN 10 AND 29 AND pad <> '';
set enable_indexscan = off;
SELECT * FROM b WHERE id BETWEEN 100000 AND 450000;
SELECT * FROM b WHERE n < 1500;
SELECT * FROM b WHERE tenant = 1 LIMIT 500;
