CREATE EXTENSION citext;
CREATE TYPE stage AS ENUM ('draft', 'live');
CREATE TABLE post (id bigint PRIMARY KEY, price numeric(30, 10), stage stage, name text COLLATE "en-US-x-icu",
  plain text, email citext, at timestamptz, day timestamptz);
INSERT INTO post SELECT 1800000000000000000 + i, 123456789012345678 + i * 0.0000000001,
  CASE WHEN i <= 100 THEN 'draft' ELSE 'live' END::stage, chr(65 + i % 26) || 'name' || i, chr(65 + i % 26) || 'name' || i,
  'U' || i || '@example.com', timestamptz '2026-03-07 00:00+00' + i * interval '1 minute', '2026-01-01'
FROM generate_series(1, 5000) i;
ALTER TYPE stage ADD VALUE 'review' BEFORE 'live';
ALTER TYPE stage ADD VALUE 'idea' BEFORE 'draft';
SET timezone = 'Asia/Tokyo';
INSERT INTO post SELECT i, 1, 'review', 'zoe', 'zoe', CASE WHEN i % 2 = 0 THEN 'Same' ELSE 'sAME' END,
  '2020-01-01', '2026-01-01' FROM generate_series(9007199254740990, 9007199254741009) i;
RESET timezone;
CREATE INDEX ON post (stage);
CREATE INDEX ON post (name);
CREATE INDEX ON post (email);
CREATE INDEX ON post (at);
CREATE TABLE tag (name varchar(20) COLLATE "sv-x-icu");
INSERT INTO tag SELECT (ARRAY['z', 'Z', 'ä', 'a', 'B', 'az1'])[1 + i % 6] FROM generate_series(1, 6000) i;
CREATE INDEX ON tag (name varchar_pattern_ops);
ANALYZE post, tag;
