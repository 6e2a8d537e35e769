-- Tomas Vondra's data sets for the pgsql-hackers thread "index prefetching", at a tenth of their size or less.
create table t (a bigint, b text) with (fillfactor = 20);
insert into t
select a, b from (
  select r, a, b, generate_series(0, 32 - 1) as p from (
    select row_number() over () as r, a, b from (
      select i as a, md5(i::text) as b from generate_series(1, 10000) s(i) order by i + 1 * (random() - 0.5)
    ) keys
  ) numbered
) copies order by r * 32 + p + 8 * (random() - 0.5);
create index t_a on t (a);
vacuum (freeze, analyze) t;
SELECT * FROM t WHERE a BETWEEN 1000 AND 3000 ORDER BY a;
SELECT * FROM t WHERE a BETWEEN 1000 AND 3000 ORDER BY a DESC;

drop index t_a;
create index t_a on t (a) with (deduplicate_items = off);
create index t_hash on t (hashint8(a));
cluster t using t_hash;
vacuum (freeze, analyze) t;
SELECT * FROM t WHERE a BETWEEN 1000 AND 1300 ORDER BY a;

create unlogged table pairs (a bigint, b text) with (fillfactor = 20);
insert into pairs
select a, b from (
  select r, a, b, generate_series(0, 2 - 1) as p from (
    select row_number() over () as r, a, b from (
      select i as a, md5(i::text) as b from generate_series(1, 150000) s(i) order by i + 16 * (random() - 0.5)
    ) keys
  ) numbered
) copies order by r * 2 + p + 8 * (random() - 0.5);
create index on pairs (a) with (deduplicate_items = off);
vacuum (freeze, analyze) pairs;
SELECT * FROM pairs WHERE a BETWEEN 1615 AND 45404 ORDER BY a;

create unlogged table fours (a bigint, b text) with (fillfactor = 20);
insert into fours
select a, b from (
  select r, a, b, generate_series(0, 4 - 1) as p from (
    select row_number() over () as r, a, b from (
      select i as a, md5(i::text) as b from generate_series(1, 75000) s(i) order by i + 0 * (random() - 0.5)
    ) keys
  ) numbered
) copies order by r * 4 + p + 8 * (random() - 0.5);
create index on fours (a desc) with (deduplicate_items = off);
vacuum (freeze, analyze) fours;
SELECT * FROM fours WHERE a BETWEEN 940 AND 22715 ORDER BY a DESC;

create unlogged table fuzzy (a bigint, b text) with (fillfactor = 40);
insert into fuzzy
select a, b from (
  select r, a, b, generate_series(0, 8 - 1) as p from (
    select row_number() over () as r, a, b from (
      select -i as a, md5(i::text) as b from generate_series(1, 50000) s(i) order by i + 4096 * (random() - 0.5)
    ) keys
  ) numbered
) copies order by r * 8 + p + 128 * (random() - 0.5);
create index on fuzzy (a) with (deduplicate_items = off);
vacuum (freeze, analyze) fuzzy;
SELECT * FROM fuzzy WHERE a BETWEEN -20000 AND -19000 ORDER BY a;

create unlogged table shuffled (a bigint, b text) with (fillfactor = 100);
insert into shuffled
select a, b from (
  select r, a, b, generate_series(0, 16 - 1) as p from (
    select row_number() over () as r, a, b from (
      select i as a, md5(i::text) as b from generate_series(1, 40000) s(i) order by random()
    ) keys
  ) numbered
) copies order by r * 16 + p + 2048 * (random() - 0.5);
create index on shuffled (a) with (deduplicate_items = off);
vacuum (freeze, analyze) shuffled;
SELECT * FROM shuffled WHERE a BETWEEN 1000 AND 1050 ORDER BY a;

create table linear_25 (a double precision, b text) with (fillfactor = 25);
create table cyclic_1 (like linear_25) with (fillfactor = 25);
create table cyclic_10 (like linear_25) with (fillfactor = 25);
create table cyclic_25 (like linear_25) with (fillfactor = 25);
with clean as (select 100000 * (i::double precision / 300000) as x from generate_series(1, 300000) s(i))
insert into linear_25 select x + random_normal(0, 25000), sha256(x::text::bytea) from clean;
with clean as (select 100000 * (mod(i, 30000)::double precision / 30000) as x from generate_series(1, 300000) s(i))
insert into cyclic_1 select x + random_normal(0, 1000), sha256(x::text::bytea) from clean;
with clean as (select 100000 * (mod(i, 30000)::double precision / 30000) as x from generate_series(1, 300000) s(i))
insert into cyclic_10 select x + random_normal(0, 10000), sha256(x::text::bytea) from clean;
with clean as (select 100000 * (mod(i, 30000)::double precision / 30000) as x from generate_series(1, 300000) s(i))
insert into cyclic_25 select x + random_normal(0, 25000), sha256(x::text::bytea) from clean;
create index on linear_25 (a);
create index on cyclic_1 (a);
create index on cyclic_10 (a);
create index on cyclic_25 (a);
vacuum analyze linear_25, cyclic_1, cyclic_10, cyclic_25;
set enable_seqscan = off;
set enable_bitmapscan = off;
SELECT * FROM linear_25 WHERE a BETWEEN 20000 AND 32138;
SELECT * FROM cyclic_1 WHERE a BETWEEN 20000 AND 21066;
SELECT * FROM cyclic_1 WHERE a BETWEEN 20000 AND 32138;
SELECT * FROM cyclic_10 WHERE a BETWEEN 5000 AND 17138;
SELECT * FROM cyclic_25 WHERE a BETWEEN 20000 AND 32138;
