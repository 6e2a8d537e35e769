-- A list that takes small fields from a large document.
CREATE TABLE workflows (id bigint PRIMARY KEY, namespace text, document json);
-- scanlens: workflows rows=100k
-- scanlens: workflows.document width=18600
SELECT id, coalesce(document -> 'metadata' ->> 'name', '') FROM workflows ORDER BY id DESC LIMIT 1000;
SELECT id, namespace FROM workflows ORDER BY id DESC LIMIT 1000;
