-- A column for each kind of expression that a load may use.
create table e (
  id int, half int, saw int, skewed int, bell float8, kind text, pick text, hash text, key uuid, day date,
  at timestamptz, late timestamptz, label text, flag boolean, sparse int, price numeric(8, 2), zigzag int, coarse int
);
insert into e
select i, i / 2, (i * 7) % 5000, (power(random(), 3) * 10000)::int, random_normal(500, 100),
       case when random() < 0.002 then 'rare' when random() < 0.1 then 'some' else 'most' end,
       (array['red', 'green', 'blue', 'grey'])[1 + i % 4], md5(i::text), gen_random_uuid(),
       date '2020-01-01' + i / 400, timestamptz '2024-01-01' + i * interval '1 minute',
       timestamptz '2024-01-01' + i * interval '1 minute' + random() * interval '2 days',
       'item-' || i, random() < 0.03, case when i % 50 = 0 then i end, round((random() * 1000)::numeric, 2),
       abs(i - 200000), (i / 1000) % 20
from generate_series(1, 400000) i;
create index on e (half);
create index on e (saw);
create index on e (skewed);
create index on e (bell);
create index on e (kind);
create index on e (pick, id);
create index on e (hash);
create index on e (key);
create index on e (day desc);
create index on e (at);
create index on e (late);
create index on e (label text_pattern_ops);
create index on e (flag);
create index on e (sparse);
create index on e (price);
create index on e (zigzag);
create index on e (coarse);
create index on e ((id % 100));
vacuum analyze e;

SELECT * FROM e WHERE half BETWEEN 1000 AND 9000;
SELECT * FROM e WHERE saw = 77;
SELECT * FROM e WHERE saw BETWEEN 100 AND 140;
SELECT * FROM e WHERE skewed = 0;
SELECT * FROM e WHERE skewed BETWEEN 9000 AND 9200;
SELECT * FROM e WHERE skewed < 1000;
SELECT * FROM e WHERE bell > 780;
SELECT * FROM e WHERE bell BETWEEN 499 AND 501 ORDER BY bell;
SELECT * FROM e WHERE kind = 'rare';
SELECT count(*) FROM e WHERE kind = 'some';
SELECT * FROM e WHERE pick = 'blue' ORDER BY id DESC LIMIT 3000;
SELECT * FROM e WHERE id BETWEEN 5000 AND 5400;
SELECT * FROM e WHERE hash = 'c4ca4238a0b923820dcc509a6f75849b';
SELECT * FROM e WHERE hash >= 'a0' AND hash < 'a1';
SELECT * FROM e WHERE key > 'ff000000-0000-0000-0000-000000000000';
SELECT * FROM e WHERE day = '2021-03-01';
SELECT * FROM e WHERE day >= '2022-06-01' ORDER BY day DESC LIMIT 5000;
SELECT * FROM e WHERE day >= '2022-06-01' ORDER BY day LIMIT 5000;
SELECT * FROM e WHERE at >= '2024-03-01' AND at < '2024-03-08';
SELECT * FROM e WHERE late >= '2024-03-01' AND late < '2024-03-08' ORDER BY late;
SELECT * FROM e WHERE label = 'item-31337';
SELECT * FROM e WHERE label LIKE 'item-123%';
SELECT * FROM e WHERE label LIKE '%999';
SELECT id FROM e WHERE flag;
SELECT * FROM e WHERE sparse IS NOT NULL AND sparse < 50000;
SELECT count(*) FROM e WHERE sparse IS NULL;
SELECT * FROM e ORDER BY sparse DESC LIMIT 2000;
SELECT * FROM e WHERE price BETWEEN 10 AND 12;
SELECT * FROM e WHERE zigzag < 3000 ORDER BY zigzag;
SELECT * FROM e WHERE coarse = 7;
SELECT * FROM e WHERE id % 100 = 42;
SELECT * FROM e WHERE kind = 'rare' OR saw = 5 OR half = 9;
SELECT * FROM e WHERE flag AND skewed > 8000;
SELECT * FROM e WHERE kind = 'rare' ORDER BY at DESC LIMIT 10;
SELECT * FROM e WHERE flag ORDER BY at LIMIT 500;
SELECT * FROM e WHERE coarse = 19 LIMIT 10;
SELECT * FROM e WHERE id > 390000 ORDER BY at LIMIT 5;
SELECT day, count(*) FROM e GROUP BY day;
SELECT day, count(*) FROM e GROUP BY day ORDER BY day LIMIT 30;
SELECT date_trunc('day', at), avg(price) FROM e WHERE at < '2024-02-01' GROUP BY 1;
SELECT pick, coarse, count(*) FROM e GROUP BY 1, 2;
SELECT DISTINCT half FROM e WHERE half > 20000;
SELECT min(price), max(at) FROM e;
SELECT * FROM e ORDER BY day DESC, price LIMIT 1000;
