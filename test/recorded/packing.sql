-- Rows of mixed sizes, which the free space map puts slightly out of order.
create table a (id int, body text);
insert into a select i, case when random() < 0.3 then repeat('a', 120) end from generate_series(1, 300000) i;
create table b (id int, body text);
insert into b select i, repeat('b', (random() * 1000)::int) from generate_series(1, 100000) i;
create table c (id int, body text);
insert into c select i, case when i % 20 = 0 then repeat('c', 1500) else 'c' end from generate_series(1, 200000) i;
create table d (id int, body text);
insert into d select i, 'user' || i || '@example.com' from generate_series(1, 300000) i;
create table e (id int, body text);
insert into e select i, repeat('e', 10 + i % 90) from generate_series(1, 300000) i;
create index on a (id);
create index on b (id);
create index on c (id);
create index on d (id);
create index on e (id);
vacuum analyze a, b, c, d, e;

SELECT * FROM a WHERE id BETWEEN 50000 AND 100000;
SELECT * FROM b WHERE id BETWEEN 50000 AND 70000;
SELECT * FROM c WHERE id BETWEEN 50000 AND 100000;
SELECT * FROM d WHERE id BETWEEN 1 AND 60000;
SELECT * FROM e WHERE id BETWEEN 50000 AND 100000;
SELECT count(body) FROM a;
SELECT count(body) FROM b;
SELECT count(body) FROM c;
SELECT count(body) FROM d;
SELECT count(body) FROM e;
