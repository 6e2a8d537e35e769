-- name: gist-box
SELECT * FROM place WHERE spot <@ box '(100,100),(160,160)';
-- name: gist-nearest
SELECT * FROM place ORDER BY spot <-> point '(500,500)' LIMIT 100;
-- name: gist-range
SELECT * FROM place WHERE open @> 30000;
-- name: gist-overlap
SELECT * FROM place WHERE open && int4range(1000, 4000);
-- name: spgist-box
SELECT * FROM place WHERE corner <@ box '(100,100),(160,160)';
-- name: spgist-nearest
SELECT * FROM place ORDER BY corner <-> point '(500,500)' LIMIT 100;
-- name: spgist-network
SELECT * FROM place WHERE host <<= inet '10.7.0.0/16';
-- name: hash
SELECT * FROM place WHERE token = 'c4ca4238a0b923820dcc509a6f75849b';
-- name: array-contains
SELECT * FROM post WHERE tags @> ARRAY[7];
-- name: array-overlaps
SELECT * FROM post WHERE tags && ARRAY[1003, 1040];
-- name: jsonb-key
SELECT * FROM post WHERE meta ? 'k17';
-- name: jsonb-contains
SELECT * FROM post WHERE meta @> '{"kind": 17}';
-- name: jsonb-path
SELECT * FROM post WHERE facts @> '{"batch": 17}';
-- name: trigram
SELECT * FROM post WHERE title LIKE '%abcd%';
-- name: text-search
SELECT * FROM post WHERE to_tsvector('english', body) @@ to_tsquery('english', 'walks & gate12');
