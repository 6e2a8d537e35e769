-- name: hot-range
SELECT * FROM hot WHERE id BETWEEN 20000 AND 30000;
-- name: hot-other-index
SELECT * FROM hot WHERE k BETWEEN 100 AND 200;
-- name: hot-index-only
SELECT count(*) FROM hot WHERE id < 20000;
-- name: hot-new-values
SELECT * FROM hot WHERE views = 2 ORDER BY id LIMIT 200;
-- name: half-hot-range
SELECT * FROM half_hot WHERE id BETWEEN 20000 AND 26000;
-- name: half-hot-all
SELECT sum(views) FROM half_hot;
-- name: half-hot-index-only
SELECT count(*) FROM half_hot WHERE id < 30000;
-- name: rekeyed-new
SELECT * FROM rekeyed WHERE state = 'new';
-- name: rekeyed-range
SELECT * FROM rekeyed WHERE id < 10000 ORDER BY id;
-- name: full-pages-range
SELECT * FROM full_pages WHERE id BETWEEN 10000 AND 20000 ORDER BY id;
-- name: full-pages-bitmap
SELECT * FROM full_pages WHERE k = 5;
-- name: full-pages-first
SELECT * FROM full_pages LIMIT 10;
-- name: full-pages-posting-lists
SELECT * FROM full_pages ORDER BY k LIMIT 500;
-- name: again-all
SELECT sum(views) FROM again;
-- name: again-range
SELECT * FROM again WHERE id BETWEEN 50000 AND 60000;
-- name: again-index-only
SELECT count(*) FROM again WHERE id < 30000;
-- name: thinned-range
SELECT * FROM thinned WHERE id BETWEEN 50000 AND 70000;
-- name: thinned-index-only
SELECT id FROM thinned ORDER BY id LIMIT 10000;
-- name: thinned-kept-value
SELECT * FROM thinned WHERE k = 20;
-- name: thinned-deleted-values
SELECT * FROM thinned WHERE k BETWEEN 21 AND 29;
-- name: holed-all
SELECT max(pad) FROM holed;
-- name: holed-first
SELECT * FROM holed LIMIT 10;
-- name: holed-oldest
SELECT * FROM holed ORDER BY at LIMIT 10;
-- name: holed-across
SELECT * FROM holed WHERE id BETWEEN 95000 AND 145000;
-- name: holed-newest
SELECT * FROM holed ORDER BY id DESC LIMIT 5000;
-- name: refilled-all
SELECT max(pad) FROM refilled;
-- name: refilled-new
SELECT * FROM refilled WHERE id > 100000 AND id <= 104000;
-- name: refilled-batch
SELECT * FROM refilled WHERE batch = 2;
-- name: refilled-index-only
SELECT id FROM refilled WHERE id > 70000 AND id < 90000;
-- name: refilled-heap-fetches
SELECT id FROM refilled WHERE id < 10000;
-- name: rolling-all
SELECT max(pad) FROM rolling;
-- name: rolling-new-day
SELECT * FROM rolling WHERE day = 11 LIMIT 10;
-- name: rolling-old-day
SELECT * FROM rolling WHERE day = 4 LIMIT 10;
-- name: rolling-range
SELECT * FROM rolling WHERE id BETWEEN 95000 AND 105000;
-- name: tenant-gone
SELECT * FROM tenants WHERE tenant = 7 ORDER BY seq LIMIT 10;
-- name: tenant-newest
SELECT * FROM tenants WHERE tenant = 8 ORDER BY seq DESC LIMIT 100;
-- name: tenant-posting-lists
SELECT * FROM tenants WHERE kind >= 5 ORDER BY kind LIMIT 320;
-- name: tenant-bitmap
SELECT * FROM tenants WHERE kind = 100;
-- name: tenant-index-only
SELECT id FROM tenants WHERE id BETWEEN 90000 AND 110000;
-- name: queue-next
SELECT * FROM queue WHERE state = 'waiting' ORDER BY state, id LIMIT 1;
-- name: queue-all
SELECT max(pad) FROM queue;
-- name: queue-done
SELECT * FROM queue WHERE id BETWEEN 30000 AND 40000 ORDER BY id;
-- name: queue-waiting
SELECT count(*) FROM queue WHERE id > 140000;
-- name: late-index-value
SELECT * FROM late_index WHERE k BETWEEN 100 AND 105;
-- name: late-index-all
SELECT max(pad) FROM late_index;
-- name: pairs-all
SELECT max(pad) FROM pairs;
-- name: pairs-some
SELECT * FROM pairs WHERE a BETWEEN 100 AND 120;
-- name: huge-range
SELECT * FROM huge WHERE id BETWEEN 250000 AND 400000;
-- name: huge-index-only
SELECT count(*) FROM huge WHERE id > 1400000;
-- name: huge-first
SELECT * FROM huge LIMIT 1;
