# Say here what these tools are for.
kind: tool
name: MODULE_example
type: TYPE
source: "CONNECTION"
description: Have the database double a number.
statement: SELECT 2 * PLACEHOLDER AS doubled
parameters:
  - {name: number, type: integer, description: What to double, default: 1}
