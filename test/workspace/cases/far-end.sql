-- A tenant whose rows are all old.
CREATE TABLE records (id bigint, tenant uuid, updated_at timestamptz);
INSERT INTO records SELECT i, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', timestamptz '2020-01-01' + i * interval '1 s'
FROM generate_series(1, 50000) i;
INSERT INTO records SELECT i, gen_random_uuid(), timestamptz '2020-01-01' + i * interval '1 s'
FROM generate_series(50001, 1000000) i;
CREATE INDEX ON records (tenant);
CREATE INDEX ON records (updated_at);
VACUUM ANALYZE;
SELECT * FROM records WHERE tenant = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' ORDER BY updated_at LIMIT 100;
SELECT * FROM records WHERE tenant = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' ORDER BY updated_at DESC LIMIT 100;
