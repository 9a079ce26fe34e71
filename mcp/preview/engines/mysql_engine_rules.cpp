#include "mcp/base/text.h"
#include "mcp/database/mysql/mysql_connection.h"
#include "mcp/preview/engines/mysql_conversion.h"
#include "mcp/preview/workbench.h"

#include <QRegularExpression>

namespace countersign {
namespace {

constexpr std::string_view repeatedHour = " (in the repeated hour)";
// In hex it must fit the usual max_allowed_packet.
constexpr size_t maxLiteralBytes = 4 << 20;

class MySqlRules final : public EngineRules {
public:
    // An id of 0 and a date that strict mode refuses must go back in as they were.
    Spelling spelling() const override
    {
        return {.nameQuote = '`',
                .beforeUndo = "SET sql_mode = CONCAT('NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', "
                              "IF(FIND_IN_SET('PAD_CHAR_TO_FULL_LENGTH', @@sql_mode), "
                              "',PAD_CHAR_TO_FULL_LENGTH', ''))",
                .rowPrefix = m_isMariaDb ? "" : "ROW",
                .hasReturning = m_isMariaDb};
    }

    Result<TableFacts> describe(Workbench &bench, const TableName &name) override
    {
        const auto found = bench.rows(fmt::format(
            "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_SCHEMA <=> DATABASE(), TABLE_TYPE, ENGINE, "
            "(SELECT TRANSACTIONS FROM information_schema.ENGINES e WHERE e.ENGINE = t.ENGINE), "
            "VERSION() LIKE '%MariaDB%', FIND_IN_SET('NO_AUTO_VALUE_ON_ZERO', @@sql_mode) "
            "FROM information_schema.TABLES t WHERE TABLE_SCHEMA = {} AND TABLE_NAME = {}",
            name.schema.empty() ? "DATABASE()" : bench.mark(name.schema), bench.mark(name.name)));
        RETURN_IF_FAILED(found);
        if (found->empty())
            return obstacle("{} is not a table of this database.", name.name);
        const Row &own = found->front();
        m_isMariaDb = own.isTrue(6);
        m_keepsZero = own.isTrue(7);
        TableFacts table{.id = {own.text(0), own.text(1)},
                         .title = own.isTrue(2) ? own.text(1) : own.text(0) + "." + own.text(1),
                         .sqlName = bench.quote(own.text(0)) + "." + bench.quote(own.text(1)),
                         .isTransactional = own.text(5) != "NO"};
        if (own.text(3) == "VIEW" || own.text(3) == "SEQUENCE") {
            table.whyOpaque = fmt::format("{} is a {}.", table.title, lowered(own.text(3)));
            return table;
        }
        if (own.text(3) == "SYSTEM VERSIONED")
            table.whyNoUndo = fmt::format("{} keeps its own history of rows.", table.title);
        RETURN_IF_FAILED(addColumns(bench, table));
        RETURN_IF_FAILED(addKeys(bench, table));
        RETURN_IF_FAILED(addTriggers(bench, table));
        table.lacksReferrers = own.text(4) == "InnoDB";
        if (table.lacksReferrers)
            RETURN_IF_FAILED(addRights(bench, table));
        return table;
    }

    Result<> findReferrers(Workbench &bench, TableFacts &table) const override
    {
        const auto rows = bench.rows(fmt::format(
            "SELECT k.CONSTRAINT_NAME, k.TABLE_SCHEMA, k.TABLE_NAME, COLUMN_NAME, "
            "REFERENCED_COLUMN_NAME, DELETE_RULE, UPDATE_RULE, 1 "
            "FROM information_schema.KEY_COLUMN_USAGE k JOIN "
            "information_schema.REFERENTIAL_CONSTRAINTS r "
            "ON BINARY r.CONSTRAINT_SCHEMA = k.TABLE_SCHEMA AND BINARY r.TABLE_NAME = k.TABLE_NAME "
            "AND r.CONSTRAINT_NAME = k.CONSTRAINT_NAME "
            "WHERE k.TABLE_SCHEMA NOT IN ({0}) AND r.CONSTRAINT_SCHEMA NOT IN ({0}) AND {1} "
            "ORDER BY 2, 3, 1, ORDINAL_POSITION",
            mySqlSystemSchemas,
            isTable(bench, table.id, "BINARY REFERENCED_TABLE_SCHEMA",
                    "BINARY k.REFERENCED_TABLE_NAME")));
        RETURN_IF_FAILED(rows);
        table.addReferrers(*rows);
        return {};
    }

    // What a stored function says of itself is not enforced.
    Result<std::map<std::string, Stability>>
    unstableFunctions(Workbench &bench, std::span<const std::string> names) const override
    {
        const auto stored = bench.rows(
            fmt::format("SELECT LOWER(ROUTINE_NAME) FROM information_schema.ROUTINES WHERE "
                        "ROUTINE_TYPE = 'FUNCTION' AND ROUTINE_NAME IN ({})",
                        bench.marks(names)));
        RETURN_IF_FAILED(stored);
        std::map<std::string, Stability> unstable;
        for (const char *name : {"now", "curdate", "curtime", "sysdate"})
            unstable[name] = Stability::Clock;
        for (const char *name :
             {"rand", "uuid", "uuid_short", "uuid_v4", "uuid_v7", "sys_guid", "random_bytes",
              "encrypt", "last_insert_id", "row_count", "found_rows", "connection_id", "sleep",
              "benchmark", "nextval", "lastval", "setval", "rownum"})
            unstable[name] = Stability::Volatile;
        for (const Row &row : *stored)
            unstable[row.text(0)] = Stability::MayWrite;
        return unstable;
    }

    Result<bool> hasView(Workbench &bench, std::span<const std::string> names) const override
    {
        return bench.findsRow(
            fmt::format("SELECT 1 FROM information_schema.TABLES WHERE TABLE_NAME IN ({}) "
                        "AND TABLE_SCHEMA NOT IN ({}) AND TABLE_TYPE = 'VIEW' LIMIT 1",
                        bench.marks(names), mySqlSystemSchemas));
    }

    std::string exact(std::string reference, const ColumnFacts &column) const override
    {
        // When the clocks go back, local time names two instants.
        if (column.plainType == "timestamp") {
            return fmt::format("CONCAT({0}, IF(UNIX_TIMESTAMP({0}) <> UNIX_TIMESTAMP(CONCAT({0})), "
                               "'{1}', ''))",
                               reference, repeatedHour);
        }
        return column.type.ends_with("zerofill") ? reference + " + 0" : reference;
    }

    std::string literal(Workbench &, const Datum &value, const ColumnFacts &column) const override
    {
        if (value.isNull())
            return "NULL";
        if (value.kind == Datum::Kind::Binary) {
            return column.plainType == "bit"
                       ? fmt::format("CAST(0x{} AS UNSIGNED)", toHex(value.text))
                       : fmt::format("_binary x'{}'", toHex(value.text));
        }
        if (column.plainType == "float" || column.plainType == "double")
            return fmt::format("CAST('{}' AS {})", value.text, column.plainType);
        if (value.kind == Datum::Kind::Number || column.plainType == "decimal")
            return value.text;
        return fmt::format("_utf8mb4 x'{}'", toHex(value.text));
    }

    bool canWriteBack(const Datum &value, const ColumnFacts &column) const override
    {
        return value.text.size() <= maxLiteralBytes
               && (column.plainType != "timestamp" || !value.text.ends_with(repeatedHour));
    }

    std::string carrier(std::string expression, const ColumnFacts &column) const override
    {
        const bool isBytes = isMySqlBinaryType(column.plainType) || column.plainType == "bit";
        // A quotient has more digits than it prints.
        const bool isFloat = column.plainType == "float" || column.plainType == "double";
        if ((isFloat || column.plainType == "decimal") && contains(expression, '/'))
            expression =
                fmt::format("CAST(({}) AS {})", expression, isFloat ? "DOUBLE" : "DECIMAL(65,30)");
        // A derived table would cut it to the length of its spelling: 1e-7 to 0.00, and ? to
        // nothing.
        return fmt::format("IF(TRUE, CAST(({0}) AS {1}), CAST(NULL AS {1}(70000)))", expression,
                           isBytes ? "BINARY" : "CHAR");
    }

    Conversion conversion(const std::string &expression, const ColumnFacts &column) const override
    {
        return mySqlConversion(expression, column);
    }

    bool asksForCounter(const Datum &value) const override
    {
        return value.isNull() || (value.text == "0" && !m_keepsZero);
    }

    std::string lockClause(const TableFacts &table, std::string_view) const override
    {
        return table.mayUpdate ? " FOR UPDATE" : "";
    }

private:
    static std::string isTable(Workbench &bench, const TableName &id, const char *schemaColumn,
                               const char *tableColumn = "TABLE_NAME")
    {
        return fmt::format("{} = {} AND {} = {}", schemaColumn, bench.mark(id.schema), tableColumn,
                           bench.mark(id.name));
    }

    static Result<> addColumns(Workbench &bench, TableFacts &table)
    {
        const auto rows = bench.rows(
            "SELECT COLUMN_NAME, COLUMN_TYPE, DATA_TYPE, COLLATION_NAME, CHARACTER_MAXIMUM_LENGTH, "
            "NULLIF(COLUMN_DEFAULT, 'NULL'), IS_NULLABLE, LOWER(EXTRA), PRIVILEGES "
            "FROM information_schema.COLUMNS WHERE "
            + isTable(bench, table.id, "TABLE_SCHEMA") + " ORDER BY ORDINAL_POSITION");
        RETURN_IF_FAILED(rows);
        for (const Row &row : *rows) {
            const auto has = [&row](size_t column, const char *part) {
                return row.text(column).find(part) != std::string::npos;
            };
            table.columns.push_back(
                {.name = row.text(0),
                 .type = row.text(1),
                 .plainType = row.text(2),
                 .collation = row.text(3),
                 .length = row.integer(4).value_or(0),
                 .defaultValue = row.nullable(5) && row.text(5).empty() ? "''" : row.text(5),
                 .filling = has(7, " generated")       ? ColumnFacts::Filling::Generated
                            : has(7, "auto_increment") ? ColumnFacts::Filling::Counter
                                                       : ColumnFacts::Filling::Given,
                 .isNullable = row.text(6) == "YES",
                 .isTextual = row.nullable(3).has_value(),
                 .isListed = !has(7, "invisible"),
                 .isSetOnUpdate = has(7, "on update"),
                 .mayBeReferredTo = false});
            table.mayInsert &= has(8, "insert");
            table.mayUpdate &= has(8, "update");
        }
        // Columns that the account has no right to are not even listed.
        const auto everything = bench.rows(fmt::format("SELECT * FROM {} LIMIT 0", table.sqlName));
        if (!everything && everything.error().code != Error::Code::Database)
            return fail(everything.error());
        if (!everything)
            table.whyUnreadable = fmt::format("This account may not read all of {}.", table.title);
        return {};
    }

    static Result<> addKeys(Workbench &bench, TableFacts &table)
    {
        auto rows = bench.rows("SELECT INDEX_NAME, SUB_PART IS NULL, COLUMN_NAME, '', NON_UNIQUE "
                               "FROM information_schema.STATISTICS WHERE "
                               + isTable(bench, table.id, "TABLE_SCHEMA")
                               + " ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX");
        RETURN_IF_FAILED(rows);
        // InnoDB lets a foreign key refer to any index.
        for (const Row &row : *rows) {
            if (const auto column = table.column(row.text(2)))
                table.columns[*column].mayBeReferredTo = true;
        }
        std::erase_if(*rows, [](const Row &row) { return row.isTrue(4); });
        table.addUniqueKeys(*rows);
        for (const size_t column : table.key)
            table.rowIdentity.push_back(bench.names(table, {column}));
        return {};
    }

    static Result<> addTriggers(Workbench &bench, TableFacts &table)
    {
        const auto rows = bench.rows(
            "SELECT TRIGGER_NAME, EVENT_MANIPULATION FROM information_schema.TRIGGERS WHERE "
            + isTable(bench, table.id, "EVENT_OBJECT_SCHEMA", "EVENT_OBJECT_TABLE")
            + " ORDER BY 1");
        RETURN_IF_FAILED(rows);
        for (const Row &row : *rows) {
            const std::string event = row.text(1);
            table.triggers.push_back(
                {row.text(0), event == "INSERT", event == "UPDATE", event == "DELETE"});
        }
        return {};
    }

    Result<> addRights(Workbench &bench, TableFacts &table)
    {
        RETURN_IF_FAILED(learnGrants(bench));
        table.mayDelete = isGranted("DELETE", table.id);
        if (!isGranted("REFERENCES|INSERT|UPDATE|DELETE", {})) {
            table.whyReferrersUnknown =
                fmt::format("This account cannot see every foreign key that refers to {}. "
                            "GRANT REFERENCES ON *.* would show them.",
                            table.title);
        }
        return {};
    }

    // information_schema leaves out what a role grants.
    Result<> learnGrants(Workbench &bench)
    {
        if (!m_grants.empty())
            return {};
        const auto rows = bench.rows("SHOW GRANTS");
        RETURN_IF_FAILED(rows);
        for (const Row &row : *rows)
            m_grants.push_back(QString::fromStdString(row.text(0)));
        return {};
    }

    // For an empty name: on every table.
    bool isGranted(const QString &privileges, const TableName &table) const
    {
        const QRegularExpression grant(
            QString(
                R"(^GRANT (?:[A-Z ,]*, )?(?:ALL PRIVILEGES|%1)(?:, [A-Z ,]*)? ON (\*|`.+?`)\.(\*|`.+?`) TO )")
                .arg(privileges));
        return std::ranges::any_of(m_grants, [&](const QString &line) {
            const QRegularExpressionMatch match = grant.match(line);
            return match.hasMatch() && covers(match.captured(1), table.schema)
                   && covers(match.captured(2), table.name);
        });
    }

    // `granted` is * or a quoted name, which may be a pattern as for LIKE.
    static bool covers(const QString &granted, const std::string &name)
    {
        const QString glob = granted.mid(1, granted.size() - 2).remove('\\').replace('%', '*');
        return granted == "*"
               || (!name.empty()
                   && QRegularExpression::fromWildcard(glob, Qt::CaseInsensitive)
                          .match(QString::fromStdString(name))
                          .hasMatch());
    }

    bool m_isMariaDb = false;
    bool m_keepsZero = false;
    std::vector<QString> m_grants;
};

} // namespace

std::unique_ptr<EngineRules> makeMySqlRules()
{
    return std::make_unique<MySqlRules>();
}

} // namespace countersign
