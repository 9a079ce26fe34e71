#include "mcp/tools/schema_json.h"

#include "mcp/base/json.h"
#include "mcp/base/text.h"
#include "mcp/sql/lexer.h"

namespace countersign {
namespace {

std::string quotedIfNeeded(const std::string &name)
{
    return name.find_first_of(".\"") == std::string::npos ? name : sql::quotedName(name);
}

template <typename Item, typename ToText>
void addList(JsonObjectText &object, std::string_view key, const std::vector<Item> &items,
             ToText toText)
{
    if (!items.empty())
        object.raw(key, jsonArray(items, toText));
}

std::string columnJson(const ColumnDescription &column)
{
    JsonObjectText object;
    object.string("name", column.name)
        .string("type", column.type)
        .boolean("nullable", column.isNullable);
    if (column.defaultValue)
        object.string("default", *column.defaultValue);
    addList(object, "enum_labels", column.enumLabels, jsonString);
    return object.stringIfAny("generated", column.generated)
        .stringIfAny("comment", column.comment)
        .finish();
}

std::string foreignKeyJson(const ForeignKey &key)
{
    const auto unusual = [](const std::string &action) {
        return action == "NO ACTION" ? "" : action;
    };
    return JsonObjectText()
        .stringIfAny("name", key.name)
        .raw("columns", jsonArray(key.columns, jsonString))
        .stringIfAny("references_schema", key.target.schema)
        .string("references_table", key.target.name)
        .raw("references_columns", jsonArray(key.targetColumns, jsonString))
        .stringIfAny("on_delete", unusual(key.onDelete))
        .stringIfAny("on_update", unusual(key.onUpdate))
        .finish();
}

std::string indexJson(const Index &index)
{
    return JsonObjectText()
        .string("name", index.name)
        .raw("columns", jsonArray(index.columns, jsonString))
        .boolean("unique", index.isUnique)
        .stringIfAny("where", index.condition)
        .finish();
}

std::string definitionJson(const NamedDefinition &item)
{
    return JsonObjectText()
        .stringIfAny("name", item.name)
        .string("definition", item.definition)
        .finish();
}

JsonObjectText summaryObject(const TableSummary &table)
{
    JsonObjectText object;
    object.stringIfAny("schema", table.id.schema)
        .string("name", table.id.name)
        .string("kind", table.kind);
    if (table.rowEstimate)
        object.number("row_estimate", *table.rowEstimate);
    object.stringIfAny("comment", table.comment);
    return object;
}

} // namespace

std::string displayName(const TableSummary &table)
{
    return (table.needsSchema ? quotedIfNeeded(table.id.schema) + "." : "")
           + quotedIfNeeded(table.id.name);
}

std::string tableJson(const TableDescription &table)
{
    JsonObjectText object = summaryObject(table.table);
    object.raw("columns", jsonArray(table.columns, columnJson));
    addList(object, "primary_key", table.primaryKey, jsonString);
    addList(object, "foreign_keys", table.foreignKeys, foreignKeyJson);
    addList(object, "indexes", table.indexes, indexJson);
    addList(object, "checks", table.checks, definitionJson);
    addList(object, "triggers", table.triggers, definitionJson);
    return object.stringIfAny("definition", table.definition).finish();
}

std::string tableOutlineJson(const TableDescription &table)
{
    JsonObjectText columns;
    for (const ColumnDescription &column : table.columns)
        columns.string(column.name, column.type + (column.isNullable ? "" : " NOT NULL"));
    JsonObjectText object = summaryObject(table.table);
    object.raw("columns", columns.finish());
    addList(object, "primary_key", table.primaryKey, jsonString);
    addList(object, "foreign_keys", table.foreignKeys, [&table](const ForeignKey &key) {
        const std::string target = displayName(
            {.id = key.target, .needsSchema = key.target.schema != table.table.id.schema});
        return jsonString(
            fmt::format("({}) -> {}({})", joined(key.columns), target, joined(key.targetColumns)));
    });
    return object.finish();
}

} // namespace countersign
