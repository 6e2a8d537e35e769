-- Today's rows have been inserted and then updated since the last vacuum.
CREATE TABLE notifications (service_id int, created_at timestamptz, status text, key_type text, body text);
CREATE INDEX ON notifications (service_id, created_at, status, key_type);
INSERT INTO notifications
SELECT (random() * 50)::int, timestamptz '2025-06-01' + i * interval '1 s', 'delivered', 'normal', repeat('x', 200)
FROM generate_series(0, 863999) i;
VACUUM ANALYZE;
INSERT INTO notifications
SELECT (random() * 50)::int, timestamptz '2025-06-11' + i * interval '0.5 s', 'created', 'normal', repeat('x', 200)
FROM generate_series(0, 172799) i;
UPDATE notifications SET status = 'delivered' WHERE created_at >= '2025-06-11';
SELECT status, count(*) FROM notifications
WHERE service_id = 7 AND created_at >= '2025-06-11' AND key_type <> 'test' GROUP BY status;
