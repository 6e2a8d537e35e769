-- The ways in which a script can fill and reshape a table.
create table readings (sensor int, at timestamp, value float8);
insert into readings
select s, t, random() from generate_series(1, 200) s, generate_series(timestamp '2025-01-01', '2025-01-02', '1 minute') t;
create index on readings (sensor);
create index on readings (at);
vacuum analyze readings;
SELECT * FROM readings WHERE sensor = 17;
SELECT * FROM readings WHERE at = '2025-01-01 12:00';

truncate readings;
insert into readings
select s, t, random() from generate_series(timestamp '2025-01-01', '2025-01-02', '1 minute') t cross join generate_series(1, 200) s;
vacuum analyze readings;
SELECT * FROM readings WHERE sensor = 17;

truncate readings;
insert into readings
select s, t, random() from generate_series(1, 200) s, generate_series(timestamp '2025-01-01', '2025-01-02', '1 minute') t
order by t, s;
vacuum analyze readings;
SELECT * FROM readings WHERE sensor = 17;
SELECT * FROM readings WHERE at BETWEEN '2025-01-01 12:00' AND '2025-01-01 13:00';

cluster readings using readings_sensor_idx;
analyze readings;
SELECT * FROM readings WHERE sensor BETWEEN 17 AND 20;
SELECT sensor FROM readings WHERE sensor BETWEEN 17 AND 20;

create schema app;
create type app.mood as enum ('sad', 'fine', 'glad');
create table app.people as
with ids as (select generate_series(1, 200000) as id)
select id, 'name ' || id as name, (random() * 80)::int as age, (array['sad', 'fine', 'glad'])[1 + id % 3]::app.mood as mood
from ids order by random();
set search_path = app, public;
alter table people add primary key (id), add column joined date default '2020-01-01';
alter table people rename column age to years;
create index on people (years, mood);
vacuum analyze people;
SELECT * FROM people WHERE id BETWEEN 100 AND 400;
SELECT count(*) FROM people WHERE years = 30 AND mood = 'glad';
SELECT count(*) FROM people WHERE joined IS NOT NULL;

create table visits (id int generated always as identity, person int, page varchar(30), doubled int generated always as (person * 2) stored);
insert into visits (person, page) select p.id, '/page/' || n from people p, generate_series(1, 3) n;
create index on visits (person);
create index on visits (doubled);
vacuum analyze visits;
SELECT * FROM visits WHERE person BETWEEN 100 AND 300;
SELECT * FROM visits WHERE doubled = 5000;
SELECT count(*) FROM visits WHERE page = '/page/2';

create table jobs (id int primary key, state text, body text) with (fillfactor = 70);
insert into jobs select i, 'done', repeat('j', 20 + (random() * 200)::int) from generate_series(1, 150000) i;
vacuum jobs;
insert into jobs select i, 'queued', repeat('j', 50) from generate_series(150001, 160000) i;
insert into jobs values (160001, 'stuck', null);
create index on jobs (state);
analyze jobs;
SELECT * FROM jobs WHERE state = 'queued';
SELECT * FROM jobs WHERE state = 'stuck';
SELECT id FROM jobs WHERE id > 155000;
SELECT * FROM jobs WHERE id BETWEEN 20000 AND 40000;
SELECT count(body) FROM jobs;

create table evens as select i, i % 10 as digit, md5(random()::text) from generate_series(1, 400000) i where i % 2 = 0;
create index on evens (i);
alter table evens alter column digit type bigint;
vacuum analyze evens;
SELECT * FROM evens WHERE i BETWEEN 10000 AND 30000;
SELECT sum(digit) FROM evens;

create table months as
select m, n, repeat('m', 300) from generate_series(date '2015-01-01', '2024-12-01', '1 month') m, generate_series(500, 1, -1) n limit 50000;
create index on months (m, n);
vacuum analyze months;
SELECT * FROM months WHERE m = '2020-02-01' ORDER BY n;
SELECT count(repeat) FROM months;
