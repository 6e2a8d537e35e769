-- A directory's entries, joined to their inodes.
CREATE TABLE nodes (inode bigint PRIMARY KEY, length bigint, mode int, owner text);
INSERT INTO nodes SELECT i, i % 4096, 420, md5(i::text) FROM generate_series(1, 3000000) i;
CREATE TABLE edges (parent bigint, name text, inode bigint, UNIQUE (parent, name));
INSERT INTO edges SELECT i / 2000, md5(i::text), (1 + random() * 2999999)::bigint FROM generate_series(1, 3000000) i;
VACUUM ANALYZE;
SET max_parallel_workers_per_gather = 0;
SELECT e.name, n.length FROM edges e JOIN nodes n ON n.inode = e.inode WHERE e.parent = 42;
