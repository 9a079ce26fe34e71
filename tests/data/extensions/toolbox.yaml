kind: source
name: db
type: postgres
host: 127.0.0.1
port: 1
database: shop
user: reader
password: ${TEST_YAML_PASSWORD:p@ss}
---
kind: tool
name: orders_of
type: postgres-sql
source: db
description: Orders above ${TEST_YAML_UNSET:a sum}
statement: |
  SELECT id, total FROM orders
  WHERE status = ANY($2) AND total > $1 AND $1 >= 0 AND '{"a":1}'::jsonb ? 'a' -- not $9
  ORDER BY id LIMIT $3
parameters:
  - {name: above, type: float, description: A sum}
  - name: statuses
    type: array
    description: Statuses
    items: {name: s, type: string, description: A status, allowedValues: [new, 'pa"id']}
  - {name: n, type: integer, description: Rows, default: 2, minValue: 1, maxValue: 10}
---
kind: tool
name: count_rows
type: postgres-sql
source: db
description: Count rows
statement: SELECT count(*) FROM {{.t}}
templateParameters:
  - {name: t, type: string, description: A table, excludedValues: ['pg_.*'], escape: double-quotes}
---
kind: toolset
name: support
tools: [orders_of]
---
kind: tool
name: guarded
type: postgres-sql
source: db
statement: SELECT 1
authRequired: [staff]
---
kind: tool
name: fetch
type: http
source: web
---
kind: prompt
name: review
description: Review SQL
messages:
  - content: "Review {{.sql}}"
arguments:
  - {name: sql, description: The SQL}
