#include "mcp/database/mysql/mysql_descriptions.h"

#include "mcp/base/text.h"
#include "mcp/sql/lexer.h"

namespace countersign {
namespace {

// Of a string in a column's type, where the server escapes just these.
std::string labelOf(std::string_view literal)
{
    const std::string escaped = sql::unquoted(literal);
    std::string label;
    for (size_t i = 0; i < escaped.size(); ++i) {
        const bool isEscape = escaped[i] == '\\';
        const char c = escaped[isEscape ? ++i : i];
        const size_t special = isEscape ? std::string_view("nr0").find(c) : std::string_view::npos;
        label += special == std::string_view::npos ? c : "\n\r"[special];
    }
    return label;
}

std::vector<std::string> labelsOf(const std::string &type)
{
    std::vector<std::string> labels;
    if (!type.starts_with("enum(") && !type.starts_with("set("))
        return labels;
    for (const sql::Token &token :
         sql::tokenize(sql::Dialect::MySql, type).value_or(std::vector<sql::Token>())) {
        if (token.kind == sql::Token::Kind::String)
            labels.push_back(labelOf(token.text));
    }
    return labels;
}

void addColumn(TableDescription &table, const Row &row)
{
    // EXTRA holds auto_increment, ON UPDATE, INVISIBLE and the kind of a generated column.
    const std::string extra(trimmed(replaced(row.text(5), "DEFAULT_GENERATED", "")));
    table.columns.push_back(
        {.name = row.text(1),
         .type = row.text(2),
         .isNullable = row.text(3) == "YES",
         .defaultValue = row.nullable(4),
         .generated = row.text(6).empty() ? extra : fmt::format("{} AS ({})", extra, row.text(6)),
         .enumLabels = labelsOf(row.text(2)),
         .comment = row.text(7)});
}

template <typename Item>
Item &named(std::vector<Item> &items, const std::string &name)
{
    const auto found = std::ranges::find(items, name, &Item::name);
    return found == items.end() ? items.emplace_back(Item{.name = name}) : *found;
}

void addIndexColumn(TableDescription &table, const Row &row)
{
    if (row.text(1) == "PRIMARY") {
        table.primaryKey.push_back(row.text(3));
        return;
    }
    Index &index = named(table.indexes, row.text(1));
    index.isUnique = !row.isTrue(2);
    index.columns.push_back(fmt::format("{}{}{}", row.nullable(3).value_or("(expression)"),
                                        row.nullable(4) ? "(" + row.text(4) + ")" : "",
                                        row.text(5) == "D" ? " DESC" : ""));
}

void addForeignKeyColumn(TableDescription &table, const Row &row)
{
    ForeignKey &key = named(table.foreignKeys, row.text(1));
    key.columns.push_back(row.text(2));
    key.target = {row.text(3), row.text(4)};
    key.targetColumns.push_back(row.text(5));
}

void addForeignKeyActions(TableDescription &table, const Row &row)
{
    ForeignKey &key = named(table.foreignKeys, row.text(1));
    key.onDelete = row.text(2);
    key.onUpdate = row.text(3);
}

void addCheck(TableDescription &table, const Row &row)
{
    table.checks.push_back({row.text(1), row.text(2)});
}

void addTrigger(TableDescription &table, const Row &row)
{
    table.triggers.push_back(
        {row.text(1), fmt::format("{} {} FOR EACH ROW {}", row.text(2), row.text(3), row.text(4))});
}

void addDefinition(TableDescription &table, const Row &row)
{
    table.definition = row.text(1);
}

// MariaDB gives a default as an expression. MySQL gives a constant one as its bare value.
constexpr std::string_view mariaDbColumns =
    "SELECT TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, NULLIF(COLUMN_DEFAULT, 'NULL'), "
    "EXTRA, "
    "GENERATION_EXPRESSION, COLUMN_COMMENT FROM information_schema.COLUMNS "
    "WHERE TABLE_SCHEMA = ? AND TABLE_NAME IN ({}) ORDER BY ORDINAL_POSITION";
constexpr std::string_view mySqlColumns =
    "SELECT TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, IF(COLUMN_DEFAULT IS NULL OR "
    "NUMERIC_PRECISION IS NOT NULL OR EXTRA LIKE '%DEFAULT_GENERATED%', COLUMN_DEFAULT, "
    "QUOTE(COLUMN_DEFAULT)), EXTRA, "
    "GENERATION_EXPRESSION, COLUMN_COMMENT FROM information_schema.COLUMNS "
    "WHERE TABLE_SCHEMA = ? AND TABLE_NAME IN ({}) ORDER BY ORDINAL_POSITION";

constexpr std::string_view mariaDbChecks =
    "SELECT TABLE_NAME, CONSTRAINT_NAME, CHECK_CLAUSE FROM information_schema.CHECK_CONSTRAINTS "
    "WHERE CONSTRAINT_SCHEMA = ? AND TABLE_NAME IN ({})";
constexpr std::string_view mySqlChecks =
    "SELECT TABLE_NAME, CONSTRAINT_NAME, CHECK_CLAUSE FROM information_schema.TABLE_CONSTRAINTS "
    "JOIN information_schema.CHECK_CONSTRAINTS USING (CONSTRAINT_SCHEMA, CONSTRAINT_NAME) "
    "WHERE CONSTRAINT_TYPE = 'CHECK' AND TABLE_SCHEMA = ? AND TABLE_NAME IN ({})";

} // namespace

std::vector<MySqlDescriptionPart> mySqlDescriptionParts(bool isMariaDb)
{
    return {
        {isMariaDb ? mariaDbColumns : mySqlColumns, addColumn},
        {"SELECT TABLE_NAME, INDEX_NAME, NON_UNIQUE, COLUMN_NAME, SUB_PART, COLLATION "
         "FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = ? AND TABLE_NAME IN ({}) "
         "ORDER BY INDEX_NAME, SEQ_IN_INDEX",
         addIndexColumn},
        {"SELECT TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, "
         "REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE "
         "WHERE TABLE_SCHEMA = ? AND TABLE_NAME IN ({}) AND REFERENCED_TABLE_NAME IS NOT NULL "
         "ORDER BY CONSTRAINT_NAME, ORDINAL_POSITION",
         addForeignKeyColumn},
        {"SELECT TABLE_NAME, CONSTRAINT_NAME, DELETE_RULE, UPDATE_RULE "
         "FROM information_schema.REFERENTIAL_CONSTRAINTS "
         "WHERE CONSTRAINT_SCHEMA = ? AND TABLE_NAME IN ({})",
         addForeignKeyActions},
        {isMariaDb ? mariaDbChecks : mySqlChecks, addCheck},
        {"SELECT EVENT_OBJECT_TABLE, TRIGGER_NAME, ACTION_TIMING, EVENT_MANIPULATION, "
         "ACTION_STATEMENT "
         "FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE IN "
         "({}) "
         "ORDER BY ACTION_TIMING, EVENT_MANIPULATION, ACTION_ORDER",
         addTrigger},
        {"SELECT TABLE_NAME, VIEW_DEFINITION FROM information_schema.VIEWS "
         "WHERE TABLE_SCHEMA = ? AND TABLE_NAME IN ({})",
         addDefinition},
        {"SELECT TABLE_NAME, CONCAT(PARTITION_METHOD, ' (', IFNULL(PARTITION_EXPRESSION, ''), ')') "
         "FROM information_schema.PARTITIONS WHERE TABLE_SCHEMA = ? AND TABLE_NAME IN ({}) "
         "AND PARTITION_ORDINAL_POSITION = 1",
         addDefinition}};
}

} // namespace countersign
