#include "mcp/base/text.h"
#include "mcp/preview/workbench.h"
#include "mcp/sql/dml.h"

#include <charconv>

namespace countersign {
namespace {

std::string affinityOf(std::string_view declared, bool isStrict)
{
    const std::string type = uppered(declared);
    const auto has = [&type](const char *part) { return type.find(part) != std::string::npos; };
    if (has("INT"))
        return "INTEGER";
    if (has("CHAR") || has("CLOB") || has("TEXT"))
        return "TEXT";
    if (has("BLOB") || type.empty() || (isStrict && type == "ANY"))
        return "BLOB";
    return has("REAL") || has("FLOA") || has("DOUB") ? "REAL" : "NUMERIC";
}

std::vector<sql::Token> tokensOfDefinition(std::string_view text)
{
    auto tokens = sql::tokenize(sql::Dialect::Sqlite, text).value_or(std::vector<sql::Token>());
    std::erase_if(tokens,
                  [](const auto &token) { return token.kind == sql::Token::Kind::Comment; });
    return tokens;
}

bool resolvesConflicts(std::string_view createTable)
{
    const std::vector<sql::Token> tokens = tokensOfDefinition(createTable);
    return std::ranges::adjacent_find(tokens,
                                      [](const sql::Token &first, const sql::Token &next) {
                                          return first.isWord("conflict")
                                                 && next.isAnyWord({"replace", "ignore"});
                                      })
           != tokens.end();
}

TriggerFacts sqliteTrigger(std::string name, std::string_view createTrigger)
{
    TriggerFacts trigger{std::move(name)};
    bool isInColumns = false;
    for (const sql::Token &token : tokensOfDefinition(createTrigger)) {
        const bool hasEvent = trigger.onInsert || trigger.onUpdate || trigger.onDelete;
        if (!hasEvent) {
            trigger.onInsert = token.isWord("insert");
            trigger.onUpdate = token.isWord("update");
            trigger.onDelete = token.isWord("delete");
        } else if (token.isAnyWord({"when", "begin"}) && !isInColumns) {
            trigger.isConditional = token.isWord("when");
            return trigger;
        } else if (token.isWord(isInColumns ? "on" : "of")) {
            isInColumns = !isInColumns;
        } else if (isInColumns && !token.isSymbol(',')) {
            trigger.columns.push_back(token.name());
        }
    }
    return {trigger.name, true, true, true, true};
}

class SqliteRules final : public EngineRules {
public:
    Spelling spelling() const override
    {
        return {.nameQuote = '`', .countAllChanges = "SELECT total_changes()"};
    }

    Result<TableFacts> describe(Workbench &bench, const TableName &name) override
    {
        // Not pragma_table_list, which would prepare every view.
        const auto found = bench.rows(fmt::format(
            "SELECT type, name, sql FROM sqlite_schema WHERE tbl_name = {} COLLATE NOCASE "
            "AND type <> 'index' ORDER BY type = 'trigger'",
            bench.mark(name.name)));
        RETURN_IF_FAILED(found);
        if (found->empty())
            return obstacle("{} is not a table of this database.", name.name);
        const Row &own = found->front();
        TableFacts table{.id = {"", own.text(1)},
                         .title = own.text(1),
                         .sqlName = "main." + bench.quote(own.text(1))};
        const std::string definition = own.text(2);
        if (own.text(0) == "view" || definition.starts_with("CREATE VIRTUAL")) {
            table.whyOpaque = fmt::format("{} is a {}.", table.title,
                                          own.text(0) == "view" ? "view" : "virtual table");
        }
        if (resolvesConflicts(definition)) {
            table.whyConflictsOpaque = fmt::format(
                "{} is declared with ON CONFLICT, so a row may replace others or be skipped.",
                table.title);
        }
        for (const Row &trigger : std::span(*found).subspan(1))
            table.triggers.push_back(sqliteTrigger(trigger.text(1), trigger.text(2)));
        if (table.whyOpaque.empty()) {
            RETURN_IF_FAILED(addColumnsAndKeys(bench, table, definition));
            table.lacksReferrers = true;
        }
        return table;
    }

    Result<> findReferrers(Workbench &bench, TableFacts &table) const override
    {
        // A key that names no columns refers to the primary key.
        const auto rows = bench.rows(fmt::format(
            "SELECT k.id, '', s.name, k.`from`, "
            "coalesce(k.`to`, (SELECT name FROM pragma_table_info({0}) WHERE pk = k.seq + 1)), "
            "k.on_delete, k.on_update, 1 FROM sqlite_schema s, pragma_foreign_key_list(s.name) k "
            "WHERE s.type = 'table' AND s.sql LIKE '%references%' AND k.`table` = {0} COLLATE "
            "NOCASE "
            "ORDER BY s.name, k.id, k.seq",
            bench.mark(table.id.name)));
        RETURN_IF_FAILED(rows);
        table.addReferrers(*rows);
        return {};
    }

    Result<std::map<std::string, Stability>>
    unstableFunctions(Workbench &, std::span<const std::string>) const override
    {
        std::map<std::string, Stability> unstable;
        for (const char *name :
             {"random", "randomblob", "changes", "total_changes", "last_insert_rowid"})
            unstable[name] = Stability::Volatile;
        return unstable;
    }

    Result<bool> hasView(Workbench &bench, std::span<const std::string> names) const override
    {
        return bench.findsRow(fmt::format("SELECT 1 FROM sqlite_schema WHERE type = 'view' "
                                          "AND name COLLATE NOCASE IN ({})",
                                          bench.marks(names)));
    }

    // RETURNING gives a whole REAL as an integer.
    std::string exact(std::string reference, const ColumnFacts &column) const override
    {
        return column.plainType == "REAL"
                   ? fmt::format("iif(typeof({0}) IN ('integer', 'real'), {0} * 1.0, {0})",
                                 reference)
                   : reference;
    }

    // Bound, since SQLite does not read every decimal as the nearest double.
    std::string literal(Workbench &bench, const Datum &value, const ColumnFacts &) const override
    {
        if (value.kind == Datum::Kind::Binary)
            return fmt::format("x'{}'", toHex(value.text));
        if (value.kind != Datum::Kind::Number)
            return value.isNull() ? "NULL" : bench.mark(value.text);
        if (toInteger(value.text))
            return value.text;
        double number = 0;
        std::from_chars(value.text.data(), value.text.data() + value.text.size(), number);
        return bench.mark(number);
    }

    // A CAST converts what affinity leaves alone. Comparing with one applies the affinity itself.
    Conversion conversion(const std::string &expression, const ColumnFacts &column) const override
    {
        if (column.plainType == "BLOB")
            return {fmt::format("+({})", expression)};
        const std::string_view stored =
            column.plainType == "TEXT"
                ? "iif(typeof(cs_v) IN ('integer', 'real'), CAST(cs_v AS TEXT), cs_v)"
            : column.plainType == "REAL"
                ? "iif({n} <> cs_v, cs_v, CAST(cs_v AS REAL) + 0.0)"
                : "CASE WHEN {n} <> cs_v THEN cs_v WHEN {n} = CAST({n} AS INTEGER) AND "
                  "{n} > -9223372036854775807 THEN CAST({n} AS INTEGER) ELSE {n} END";
        return {fmt::format("(SELECT {} FROM (SELECT +({}) AS cs_v))",
                            replaced(stored, "{n}", "CAST(cs_v AS NUMERIC)"), expression)};
    }

    bool asksForCounter(const Datum &value) const override { return value.isNull(); }

    // BEGIN IMMEDIATE has locked everything.
    std::string lockClause(const TableFacts &, std::string_view) const override { return {}; }

private:
    static Result<> addColumnsAndKeys(Workbench &bench, TableFacts &table,
                                      std::string_view definition)
    {
        const std::string name = bench.mark(table.id.name);
        const auto columns = bench.rows(fmt::format(
            "SELECT name, type, `notnull`, dflt_value, pk, hidden FROM pragma_table_xinfo({})",
            name));
        RETURN_IF_FAILED(columns);
        const auto keys = bench.rows(fmt::format(
            "SELECT i.name, NOT i.partial, c.name, c.coll, i.origin "
            "FROM pragma_index_list({}) i, pragma_index_xinfo(i.name) c WHERE i.`unique` AND c.key "
            "ORDER BY i.origin <> 'pk', i.name, c.seqno",
            name));
        RETURN_IF_FAILED(keys);
        const std::string options = lowered(definition.substr(definition.rfind(')') + 1));
        const bool keyHasIndex = !keys->empty() && keys->front().text(4) == "pk";
        for (const Row &row : *columns) {
            const bool isRowId = row.isTrue(4) && !keyHasIndex;
            if (isRowId)
                table.uniqueKeys.push_back({"rowid", {table.columns.size()}, {""}});
            const std::string affinity =
                affinityOf(row.text(1), options.find("strict") != std::string::npos);
            table.columns.push_back(
                {.name = row.text(0),
                 .type = row.text(1),
                 .plainType = affinity,
                 .defaultValue = equalsIgnoringCase(row.text(3), "null") ? "" : row.text(3),
                 .filling = isRowId         ? ColumnFacts::Filling::Counter
                            : row.isTrue(5) ? ColumnFacts::Filling::Generated
                                            : ColumnFacts::Filling::Given,
                 .isNullable = !row.isTrue(2) && !isRowId,
                 .isTextual = affinity == "TEXT",
                 .isListed = !row.isTrue(5),
                 .mayBeReferredTo = false});
        }
        table.addUniqueKeys(*keys);
        // SQLite refuses a write that meets a foreign key to any other column.
        for (const UniqueKey &unique : table.uniqueKeys) {
            for (const size_t column : unique.columns)
                table.columns[column].mayBeReferredTo = true;
        }
        // It may hold NULLs here. A write that meets one is taken as having no key.
        if (keyHasIndex)
            table.key = table.uniqueKeys.front().columns;
        if (options.find("without") == std::string::npos && !table.column("_rowid_"))
            table.rowIdentity = {"_rowid_"};
        else
            for (const size_t column : table.key)
                table.rowIdentity.push_back(bench.names(table, {column}));
        return {};
    }
};

} // namespace

std::unique_ptr<EngineRules> makeSqliteRules()
{
    return std::make_unique<SqliteRules>();
}

} // namespace countersign
