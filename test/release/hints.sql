CREATE TABLE events (id bigint PRIMARY KEY, account int, kind int, note text, created_at timestamp, day date);
CREATE INDEX ON events (account);
CREATE INDEX ON events (created_at);
-- scanlens: events rows=2M all_visible=90%
-- scanlens v1: events.account distinct=20k layout=runs(10) nulls=5%
-- scanlens: events.kind distinct=7 layout=cyclic
-- scanlens: events.note width=60 layout=scattered
-- scanlens: events.id layout=ascending
-- scanlens: events.day layout=descending
-- scanlens: events.created_at layout=noisy(5000) min=2024-01-01 max='2025-06-30 12:00'
SELECT * FROM events WHERE account = $1;
SELECT count(*) FROM events WHERE created_at >= '2025-06-01';
