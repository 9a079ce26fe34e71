# Sales and stock reports on the demo shop.
kind: tool
name: top_products
type: sqlite-sql
source: demo
description: The products that have sold best, by revenue.
statement: |
  SELECT p.sku, p.name, sum(i.quantity) AS units, sum(i.quantity * i.price_cents) AS revenue_cents
  FROM order_items i
  JOIN products p ON p.id = i.product_id
  JOIN orders o ON o.id = i.order_id AND o.status <> 'cancelled'
  WHERE p.category IN (?)
  GROUP BY p.id ORDER BY revenue_cents DESC LIMIT ?
parameters:
  - name: categories
    type: array
    description: Which categories count
    default: [tea, coffee, pantry]
    items: {name: category, type: string, description: A category, allowedValues: [tea, coffee, pantry]}
  - {name: limit, type: integer, description: How many, default: 10, minValue: 1, maxValue: 100}
---
kind: tool
name: revenue_by
type: sqlite-sql
source: demo
description: Revenue since a day, for each country or tier of customers.
statement: |
  SELECT c.{{.grouping}}, count(*) AS orders, sum(t.total_cents) AS revenue_cents
  FROM order_totals t
  JOIN orders o ON o.id = t.order_id
  JOIN customers c ON c.id = o.customer_id
  WHERE o.status <> 'cancelled' AND o.placed_at >= ?
  GROUP BY 1 ORDER BY revenue_cents DESC
parameters:
  - name: since
    type: string
    description: A day, such as 2026-01-01
    default: "2000-01-01"
    allowedValues: ['\d{4}-\d{2}-\d{2}']
templateParameters:
  - {name: grouping, type: string, description: What to group by, allowedValues: [country, tier], escape: double-quotes}
---
kind: tool
name: low_stock
type: sqlite-sql
source: demo
description: The products that are running out.
statement: SELECT sku, name, stock FROM products WHERE stock < ? ORDER BY stock
parameters:
  - {name: below, type: integer, description: Fewer than this many, default: 20, minValue: 1}
---
kind: prompt
name: sales_review
description: Review sales and stock.
messages:
  - content: >-
      Review the shop's sales since {{.since}} with revenue_by and top_products, then say which of
      the best sellers low_stock shows to be running out.
arguments:
  - {name: since, description: "A day, such as 2026-01-01"}
