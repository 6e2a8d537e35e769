-- A path prefix over wide rows, on Aurora.
CREATE TABLE page_views (visitor uuid, path varchar(200), seen_at timestamptz, details jsonb);
CREATE INDEX ON page_views (path varchar_pattern_ops);
-- scanlens: page_views.details width=700
INSERT INTO page_views
SELECT gen_random_uuid(), '/shop/' || md5(random()::text), timestamptz '2025-01-01' + i * interval '1 s', '{}'
FROM generate_series(1, 2000000) i;
VACUUM ANALYZE;
SET scanlens.device = 'aurora';
SET random_page_cost = 1.1;
SELECT visitor, min(seen_at) FROM page_views WHERE path LIKE '/shop/a%' GROUP BY visitor;
