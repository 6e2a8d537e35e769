CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TABLE t (
  i int, s smallint, b bigint, n numeric(10, 2), r real, f float8, x text, v varchar(20), c char(5),
  d date, ts timestamp, tz timestamptz, span interval, flag boolean, u uuid, m mood, tags text[], j jsonb, "Order" int
);
