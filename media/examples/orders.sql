-- An application's table, with hints in place of its data.
--
-- A hint states what production looks like, and applies to the
-- queries below it. Change one and watch the lenses follow.

CREATE TABLE orders (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  customer_id bigint NOT NULL,
  total numeric(10, 2) NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON orders (customer_id);

-- scanlens: orders rows=10M all_visible=90%
-- scanlens: orders.customer_id distinct=50k layout=scattered

-- One order.
SELECT * FROM orders WHERE id = 4200000;

-- A customer's orders: each lies on a page of its own.
SELECT * FROM orders WHERE customer_id = 1234;

-- Counting them needs the heap only for pages not all visible.
SELECT count(*) FROM orders WHERE customer_id = 1234;

-- A deep page of a list reads everything before it.
SELECT * FROM orders ORDER BY id DESC LIMIT 20 OFFSET 100000;

-- No index on total: the whole table is read.
SELECT sum(total) FROM orders;
