/** The manual's example of a migration. */
export const MIGRATION = {
  settings: { "scanlens.schema": ["schema.sql"], "scanlens.device": "ebs-gp3" },
  files: {
    "schema.sql": `CREATE TABLE customers (id bigint PRIMARY KEY, name text);
CREATE TABLE orders (
  id bigint PRIMARY KEY, customer_id bigint REFERENCES customers ON DELETE CASCADE,
  total int, status text, created_at timestamptz);
-- scanlens: customers rows=2M
-- scanlens: customers.id min=1 max=2000000 layout=ascending
-- scanlens: orders rows=100M
`,
    "0042_totals.sql": `ALTER TABLE orders ADD COLUMN currency text NOT NULL DEFAULT 'EUR';

ALTER TABLE orders ALTER COLUMN total TYPE bigint;

CREATE INDEX ON orders (created_at);

ALTER TABLE orders ADD CHECK (total >= 0);

DELETE FROM customers WHERE id <= 30;
`,
  },
};
