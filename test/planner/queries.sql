-- One statement on each line. A SET holds until the next RESET ALL.
-- Equality, ranges, lists and NULLs
select * from orders
select * from orders where id = 1234
select * from orders where id <> 1234
select * from orders where id < 100
select * from orders where id <= 3000
select * from orders where id > 299990
select * from orders where id >= 400000
select * from orders where id < -5
select * from orders where id between 1000 and 60000
select * from orders where id > 5000 and id < 4000
select * from orders where id > 90000 and id < 4000
select * from orders where id > 10 and id > 2000 and id < 9000 and id <= 8000
select * from orders where customer = 0
select * from orders where customer = 7
select * from orders where customer = 15000
select * from orders where customer between 5000 and 5200
select * from orders where customer < 3
select * from orders where customer in (1, 500, 19000)
select * from orders where customer in (100, 200, 300, 400, 500, 600, 700, 800, 900, 1000)
select * from orders where customer not in (0, 1, 2)
select * from orders where region not in (0, 1, 2, 3, 4, 5, 6, 7, 8, 9)
select * from orders where id in (5, 6, 7, 100000, 200000)
select * from orders where id = any ('{5}')
select * from orders where status = 'cancelled'
select * from orders where status = 'lost'
select * from orders where status <> 'shipped'
select * from orders where status > 'd'
select * from orders where total between 100 and 101
select total, customer from orders where total between 100 and 120
select * from orders where total = 55.55
select * from orders where weight < 20
select * from orders where weight > 200
select * from orders where created >= '2024-06-01' and created < '2024-06-02'
select * from orders where due = '2024-05-05'
select * from orders where due between '2024-05-05' and '2024-05-20'
select * from orders where token = 'c4ca4238-a0b9-2382-0dcc-509a6f75849b'
select * from orders where token > 'f4ca4238-a0b9-2382-0dcc-509a6f75849b'
select * from orders where mood = 'glad'
select * from orders where mood >= 'calm'
select * from orders where mood is null
select * from orders where coupon is null
select * from orders where coupon is not null
select * from orders where coupon = 77
select * from orders where coupon between 10 and 400
select * from orders where coupon is distinct from 5
select * from orders where customer is not null
select * from orders where customer is null
select * from orders where customer is null or id is null
select * from orders where customer is not null or coupon = 1
select * from orders where customer = coupon
select * from orders where customer < coupon
select * from orders where customer = coupon and coupon = 9
select * from orders where coupon = coupon
select * from orders where id = 1 and id = 2
select * from orders where id = 1 and id = 1
select * from orders where false
select * from orders where coupon = null
select * from orders where id + 1 = 5
select * from orders where id % 10 < 5
select * from orders where id = 5.0
select * from orders where id::text = '5'
select * from orders where random() < 0.01
select * from orders where coalesce(coupon, 0) > 5
select * from orders where date_trunc('day', created) = '2024-03-03'
select * from lines where label between 'c1' and 'c3'
select * from lines where label > 'zz'
select * from lines where label < 'b55'
select * from lines where amount between 600000 and 620000
select * from lines where product = 77
select product from lines where product < 200
select * from tiny where id = 4
select * from tiny where code = 'AX'
select * from tiny where name < 'name 3'
-- Booleans
select * from orders where paid
select * from orders where not paid
select * from orders where paid is null
select * from orders where paid is not true
select * from orders where paid is false and due = '2024-04-04'
select * from orders where paid = true order by due limit 10
select * from orders where not paid order by paid, due limit 10
select * from orders where not (region = 1 or customer > 100)
-- Patterns
select * from orders where note like 'abc%'
select * from orders where note like 'a%'
select * from orders where note like 'ab_d%'
select * from orders where note like '%abc%'
select * from orders where note like 'abcdef'
select * from orders where note not like 'a%'
select * from orders where note ilike '12a%'
select * from orders where note = 'abc'
select * from orders where note > 'ff'
select * from orders order by note limit 1
select * from orders where status like 'c%'
select * from orders where email like 'User12%'
select * from lines where label like 'c12%'
select * from lines where label like '%12'
select * from lines where label like 'c12'
select * from tiny where name like 'name 1%'
-- Expression and partial indexes
select * from orders where lower(email) = 'user777@example.com'
select lower(email) from orders where lower(email) between 'user1' and 'user11'
select * from orders order by lower(email) limit 10
select * from lines where amount % 100 = 7
select * from lines where amount % 100 = 7 and product = 9
select * from orders where status = 'pending'
select created from orders where status = 'pending'
select * from orders where status = 'pending' order by created limit 100
select * from orders where status = 'pending' and created > '2024-11-01'
select * from orders where status in ('pending', 'cancelled')
select * from orders where weight > 75
select * from orders where weight > 70 and due < '2024-02-01'
select * from orders where weight >= 70 and due < '2024-02-01'
select * from orders where weight in (71, 72)
select count(*) from orders where weight > 70
-- Several keys, skip scans and row comparisons
select * from orders where customer = 4242 order by created desc limit 5
select * from orders where customer = 4242 order by created
select * from orders where customer in (4242, 17) and created > '2024-09-01'
select * from orders where customer > 19000 and created > '2024-12-01'
select * from orders where region = 3 and due = '2024-05-05'
select * from orders where region between 2 and 5 and due = '2024-05-05'
select * from orders where region = 3 and coupon = 100
select * from orders where region in (1, 2) and due in ('2024-05-05', '2024-06-06') and coupon is null
select region, due from orders where due > '2024-12-30'
select * from lines where parent = 500
select * from lines where parent = 500 and line = 2
select * from lines where parent in (500, 600) and line = 2
select * from lines where line = 2
select * from lines where parent < 1000 and line = 2
select * from lines where (parent, line) > (100000, 1) order by parent, line limit 3000
select * from lines where (parent, line) <= (100, 1)
select * from lines where (parent, product) > (149000, 1)
select * from lines where (parent, line) = (10, 1)
select * from lines where (parent, line) in ((10, 1), (20, 2))
-- OR and bitmaps
select * from orders where id = 5 or id = 7 or id = 9000
select * from orders where customer = 500 or customer = 700
select * from orders where customer = 500 or total < 1
select * from orders where customer = 500 or customer = 700 or total < 1
select * from orders where id < 100 or id > 299000
select * from orders where id < 100 or id < 200
select * from orders where customer = 500 or weight < 1
select * from orders where customer = 500 or status = 'pending'
select * from orders where (customer = 500 and region = 1) or (customer = 500 and total < 5)
select * from orders where (customer = 500 and created > '2024-05-01') or (region = 2 and due = '2024-03-03')
select * from orders where region = 2 and (due = '2024-03-03' or due > '2025-01-10')
select * from orders where note like 'abc%' or note like 'def%'
select * from orders where total < 20 and customer between 1000 and 1500
select * from orders where total < 20 and customer between 1000 and 1500 and coupon < 900
select * from lines where product < 30 and label < 'b'
select * from lines where (product = 1 or amount < 420000) and (label = 'a1' or parent < 5000)
-- Order and limit
select * from orders order by id
select * from orders order by id desc limit 10
select * from orders order by total
select * from orders order by weight
select * from orders order by weight limit 10
select * from orders order by weight limit 200000
select id from orders order by weight desc nulls last, id
select * from orders order by created desc limit 50000
select * from orders order by id offset 100000 limit 20
select * from orders order by id offset 400000
select * from orders limit 0
select * from orders limit all
select * from orders order by mood limit 5
select * from orders order by mood desc nulls last limit 5
select * from orders order by customer, created limit 10
select * from orders order by customer desc, created limit 10
select * from orders order by region, total limit 10
select * from orders order by created, weight
select * from orders where id = 4 order by id, weight
select * from orders where status = 'cancelled' order by created desc limit 1000
select * from orders where customer between 100 and 300 order by note, total limit 10
select * from orders where false order by weight limit 3
select * from orders order by random() limit 1
select id * 2 as twice, upper(note) from orders where id < 5000 order by twice
select total, id from orders order by 2 desc limit 3
select * from lines order by amount limit 100
select * from lines where product in (5, 6) order by product
select * from tiny order by id
-- Aggregates
select count(*) from orders
select count(*) from lines
select count(*) from orders where created >= '2024-09-01'
select count(*) from orders where false
select sum(total), avg(total), avg(weight), sum(id), sum(customer) from orders
select count(*) filter (where region = 1), sum(total * 2) + 1 from orders
select count(distinct customer) from orders
select count(distinct weight), count(distinct note) from orders
select max(created) from orders
select min(id), max(id) from orders
select max(total) - min(total) from orders
select min(coupon) from orders
select max(weight) from orders
select max(id), count(*) from orders
select max(created) from orders where customer = 9
select min(created) from orders where status = 'pending'
select min(id) from orders where weight > 90
select max(customer) from orders where customer = 9
select max(amount) from lines where amount < 700000
select max(mood) from orders
select max(id) from tiny
select region, count(*) from orders group by region
select status, count(*), avg(total) from orders group by status order by 2 desc
select customer, sum(total) from orders group by customer
select customer, sum(total) from orders group by customer order by customer limit 10
select customer, count(*) from orders group by customer having count(*) > 100
select customer, count(*) from orders group by customer having customer < 10 and sum(total) > 5
select customer from orders group by customer
select due, region, count(*) from orders group by due, region
select due, region, count(*) from orders group by due, region order by region desc
select region, status, count(*) from orders where region = 4 group by region, status
select region, count(*) from orders where region = 4 group by region
select id, note, count(*) from orders group by id, note
select note, count(*) from orders group by note
select note, string_agg(status, ',') from orders group by note
select weight, max(note), avg(customer) from orders group by weight
select date_trunc('month', created) as month, sum(total) from orders group by month order by month
select paid, count(*) from orders group by paid
select region, count(distinct customer) from orders group by region
select parent, sum(amount) from lines group by parent
select label, sum(amount) from lines where product < 500 group by label
select amount % 100, count(*) from lines group by 1
select distinct region from orders
select distinct status from orders order by status
select distinct due, region from orders
select distinct customer from orders order by customer limit 10
select distinct region from orders where region = 2
select distinct weight, note from orders
select distinct count(*) from orders group by region
-- Without statistics
select * from raw where a = 5
select * from raw where a > 5
select * from raw where a between 5 and 50
select * from raw where b = 5
select * from raw where b in (1, 2, 3) and c > 'a'
select * from raw where c = 'x'
select * from raw where c is null or d
select * from raw where d is not true and e <> 'a'
select * from raw where c like 'ab%'
select b, count(*) from raw group by b
select e, f from raw order by e
-- Subqueries that are pulled up
select * from (select id, total * 2 as double from orders where region = 1) s where id < 500
with recent as (select * from orders where created > '2024-12-01') select count(*) from recent where paid
with everything as (select * from orders) select max(id) from everything
select x from (select id from orders) s(x) order by x limit 1
-- Settings
set enable_seqscan = off
select * from orders
select * from orders where weight < 60
select * from orders where customer > 5
select count(*) from lines
select * from tiny where id > 4
set enable_bitmapscan = off
select * from orders where customer > 5
select * from orders where customer = 500 or total < 1
select * from orders where id = 5 or id = 7
reset all
set enable_indexscan = off
select * from orders where id = 5
select * from orders order by id limit 5
select max(id) from orders
select total from orders where total < 5
reset all
set enable_indexonlyscan = off
select total from orders where total < 5
reset all
set enable_sort = off
select * from orders order by total
select * from orders order by weight
select * from orders order by region, weight
reset all
set enable_incremental_sort = off
select * from orders order by region, total limit 10
reset all
set enable_hashagg = off
select status, count(*) from orders group by status
select distinct status from orders
reset all
set work_mem = '64kB'
select * from orders where total < 40
select * from orders order by weight
select * from orders order by weight limit 1000
select customer, sum(weight) from orders group by customer
select distinct label from lines
reset all
set random_page_cost = 1.1
select * from orders where total < 40
select * from orders order by total
set effective_cache_size = '8MB'
select * from orders order by total
select * from orders where customer between 5000 and 5200
set cpu_tuple_cost = 0.03
set cpu_index_tuple_cost = 0.001
set cpu_operator_cost = 0.01
set seq_page_cost = 0.5
select * from orders where region = 3 and coupon = 100
select status, count(*) from orders where total < 500 group by status order by 1
reset all
-- Rarer spellings
select * from orders where email = 'User5@example.com'
select * from orders where email::text = 'User5@example.com'
select * from orders where created > date '2024-12-01'
select * from orders where due > timestamp '2025-01-01 12:00'
select * from orders where created::date = '2024-05-05'
select * from orders where extract(year from created) = 2024
select * from orders where case when paid then total else 0 end > 5
select * from orders where case when paid then region = 1 else false end
select * from orders where paid is not distinct from true
select * from orders where (region = 1) is not true
select * from orders where status is not distinct from 'pending'
select * from orders where id not between 10 and 299000
select * from orders where id between symmetric 100 and 10
select * from orders where id = any(array[1,2,3])
select * from orders where id <> all(array[1,2,3])
select * from orders where id in (1, null, 3)
select * from orders where coupon not in (1, null)
select * from orders where starts_with(note, 'abc')
select * from orders where note ~ '^abc'
select * from orders where note like '%'
select * from orders where note like ''
select * from orders where length(note) = 12
select * from orders where greatest(customer, coupon) > 5
select * from orders where nullif(customer, 0) is null
select * from orders where status || note = 'x'
select * from orders where region in (1,2,3) order by region, due limit 5
select * from orders where (customer, created) > (19000, '2024-05-01') order by customer, created desc limit 5
select * from orders where region = 3 and (due, coupon) > ('2025-01-01', 5)
select * from orders where (created, id) < ('2024-05-01', 5) order by created desc, id desc limit 20
select * from orders where weight > 70 or status = 'pending'
select * from orders where coupon + 1 = 5
select * from orders where customer = coupon order by coupon limit 5
select 1 from orders limit 1
select count(*) from orders having count(*) > 5
select max(id) from orders having max(id) > 5
select max(id) from orders where false
select max(email) from orders
select max(lower(email)) from orders
select bool_or(paid) from orders
select count(id), count(coupon) from orders
select region from orders group by region having region > 3 or count(*) > 3
select region, stddev(total), var_pop(total), sum(total), avg(id), sum(id), sum(weight) from orders group by region
select customer, array_agg(id) from orders group by customer
select customer, json_agg(id) from orders group by customer
select id, total, count(*) from orders group by id
select region + 1, count(*) from orders group by region order by 1
select distinct paid, status from orders
select distinct * from tiny
select * from orders o where o.id = 5 order by o.total
select * from orders order by id fetch first 5 rows only
select * from orders order by id limit null offset 0
select 'a', null, 1.5 from orders
select * from tiny where code like 'A%'
select * from tiny where code > 'C'
select * from tiny where code in ('AX','BX')
select * from lines where amount % 100 in (1,2) order by amount % 100, product limit 4
select * from lines where product = 9 order by amount % 100 limit 4
select * from raw where d order by a limit 4
select * from orders where total > 999.5 order by total desc nulls last limit 3
select * from orders where paid and paid
select * from orders where paid or not paid
select * from orders where id = 5 and random() < 0.5
select * from orders where note ~ 'abc'
select * from lines where label ~ '^c1'
select * from lines where label !~* '12$'
select min(total) from orders where total is not null and mood < 'glad'
