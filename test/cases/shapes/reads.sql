-- name: descendants
WITH RECURSIVE below AS (SELECT id, name FROM node WHERE id = 30 UNION ALL SELECT n.id, n.name FROM node n JOIN below b ON n.parent = b.id) SELECT * FROM below;
-- name: ancestors
WITH RECURSIVE above (id, parent, depth) AS (SELECT id, parent, 0 FROM node WHERE id = 55555 UNION SELECT n.id, n.parent, depth + 1 FROM node n, above a WHERE n.id = a.parent) SELECT * FROM above;
-- name: recursion-to-a-depth
WITH RECURSIVE below AS (SELECT id, 0 AS depth FROM node WHERE parent IS NULL UNION ALL SELECT n.id, depth + 1 FROM node n JOIN below b ON n.parent = b.id WHERE depth < 5) SELECT count(*) FROM below;
-- name: loose-index-scan
WITH RECURSIVE cities AS ((SELECT city FROM note ORDER BY city LIMIT 1) UNION ALL SELECT (SELECT city FROM note WHERE city > c.city ORDER BY city LIMIT 1) FROM cities c WHERE c.city IS NOT NULL) SELECT * FROM cities;
-- name: endless-recursion-under-a-limit
WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 500 FROM counter) SELECT (SELECT name FROM node WHERE id = n) FROM counter LIMIT 60;
-- name: except
SELECT id FROM node WHERE id < 5000 EXCEPT SELECT node_id FROM note WHERE id < 9000;
-- name: intersect
SELECT kind FROM node WHERE id < 30 INTERSECT SELECT country FROM note;
-- name: rollup
SELECT country, city, count(*) FROM note GROUP BY ROLLUP (country, city);
-- name: cube
SELECT a, b, grouping(a, b), count(*) FROM pair GROUP BY CUBE (a, b);
-- name: with-ties
SELECT * FROM note ORDER BY city FETCH FIRST 5 ROWS WITH TIES;
-- name: sample-of-blocks
SELECT * FROM node TABLESAMPLE SYSTEM (40) REPEATABLE (1);
-- name: sample-of-rows
SELECT * FROM node TABLESAMPLE BERNOULLI (20) REPEATABLE (1) WHERE kind < 25;
-- name: range-of-tids
SELECT * FROM node WHERE ctid >= '(100,0)' AND ctid < '(300,0)';
-- name: array-of-tids
SELECT * FROM node WHERE ctid = ANY (ARRAY(SELECT ctid FROM node WHERE id <= 900));
-- name: unnest-of-a-column
SELECT n.name FROM note, unnest(tags) tag, node n WHERE note.id <= 20 AND n.id = tag * 2000;
-- name: unnest-side-by-side
SELECT n.name, place FROM unnest(ARRAY[100, 20000, 40000], ARRAY['a', 'b', 'c']) WITH ORDINALITY u (id, word, place) JOIN node n USING (id);
-- name: json-elements
SELECT n.name FROM jsonb_array_elements_text('[5, 30000, 59000]') e, LATERAL (SELECT name FROM node WHERE id = e::int LIMIT 1) n;
-- name: set-in-select-list
SELECT id, unnest(tags) FROM note LIMIT 20000;
-- name: heirs
SELECT * FROM log;
-- name: heir-excluded
SELECT * FROM log WHERE day = 150;
-- name: only-the-parent
SELECT * FROM ONLY log;
-- name: dependent-columns
SELECT * FROM note WHERE city = 123 AND country = 12 ORDER BY id LIMIT 5;
-- name: common-combinations
SELECT * FROM pair WHERE a = 7 AND b = 8 ORDER BY id LIMIT 10;
-- name: inlined-function
SELECT * FROM node WHERE id = twice(21);
-- name: indexed-function
SELECT * FROM node WHERE label(name) = 'NODE77';
-- name: inlined-set
SELECT n.id, t.id FROM node n, notes_of(n.id) t WHERE n.id <= 100;
-- name: return-query
SELECT * FROM notes_in(wanted => 7) LIMIT 1;
-- name: select-into
SELECT grandparent_name(id * 500) FROM node WHERE id <= 100;
-- name: query-in-a-loop
SELECT notes_below(500);
-- name: branch-of-a-function
SELECT rarely_costly(id) FROM node WHERE id <= 300;
-- name: branch-never-taken
SELECT rarely_costly(id) FROM node WHERE id < 100;
-- name: lazy-case
SELECT CASE WHEN id > 0 THEN 1 ELSE (SELECT count(body) FROM note) END FROM node WHERE id < 10;
-- name: policy-of-a-group
SET ROLE clerk;
SET app.city = '0';
SELECT * FROM secret WHERE id = 5;
-- name: numeric-is-not-leakproof
SET ROLE clerk;
SET app.city = '0';
SELECT * FROM secret WHERE amount = 5;
-- name: like-is-not-leakproof
SET ROLE clerk;
SET app.city = '0';
SELECT * FROM secret WHERE title LIKE 'title1234%';
-- name: bypassing-role
SET ROLE auditor;
SELECT * FROM secret WHERE amount = 5;
-- name: view-of-the-owner
SET ROLE clerk;
SELECT * FROM all_secrets WHERE amount = 5;
-- name: view-of-the-invoker
SET ROLE clerk;
SET app.city = '0';
SELECT * FROM own_secrets WHERE amount = 5;
-- name: barrier-stops-a-leak
SET ROLE auditor;
SELECT * FROM guarded WHERE amount = 5;
-- name: barrier-passes-the-leakproof
SET ROLE auditor;
SELECT * FROM guarded WHERE id = 5;
-- name: generic-list
SET plan_cache_mode = force_generic_plan;
PREPARE few (int, int, int[]) AS SELECT * FROM node WHERE id IN ($1, $2) OR parent = ANY ($3);
EXECUTE few (5, 50000, '{1000,9000}');
-- name: generic-optional-filter
SET plan_cache_mode = force_generic_plan;
PREPARE optional (int) AS SELECT * FROM node WHERE $1 IS NULL OR id = $1;
EXECUTE optional (5);
-- name: generic-prefix
SET plan_cache_mode = force_generic_plan;
SET ROLE auditor;
PREPARE titled (text, int) AS SELECT * FROM secret WHERE title LIKE $1 LIMIT $2;
EXECUTE titled ('title5999%', 5);
-- name: sixth-run
PREPARE near (int) AS SELECT * FROM note WHERE node_id > $1 ORDER BY id LIMIT 1;
EXECUTE near (100);
EXECUTE near (100);
EXECUTE near (100);
EXECUTE near (100);
EXECUTE near (100);
EXECUTE near (29990);
