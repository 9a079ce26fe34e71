#include "mcp/base/text.h"
#include "mcp/preview/workbench.h"

namespace countersign {
namespace {

// The table {0}, with its partitions and the tables that inherit from it.
constexpr std::string_view withFamily = R"(
    WITH RECURSIVE family(oid) AS (
        SELECT {0} UNION SELECT inhrelid FROM pg_catalog.pg_inherits, family WHERE inhparent = family.oid) )";

constexpr std::string_view relationQuery = R"(
    SELECT c.oid, nspname, relname, pg_catalog.pg_table_is_visible(c.oid), relkind,
           EXISTS (SELECT FROM pg_catalog.pg_rewrite WHERE ev_class = c.oid AND ev_type <> '1'),
           EXISTS (SELECT FROM pg_catalog.pg_class JOIN family USING (oid) WHERE relkind = 'f'),
           relkind = 'r' AND (SELECT count(*) > 1 FROM family),
           pg_catalog.row_security_active(c.oid),
           EXISTS (SELECT FROM pg_catalog.pg_policy WHERE polrelid = c.oid AND (polcmd <> '*'
                   OR polwithcheck IS NOT NULL AND pg_catalog.pg_get_expr(polwithcheck, c.oid)
                      IS DISTINCT FROM pg_catalog.pg_get_expr(polqual, c.oid))),
           pg_catalog.has_table_privilege(c.oid, 'SELECT'), pg_catalog.has_table_privilege(c.oid, 'INSERT'),
           pg_catalog.has_table_privilege(c.oid, 'UPDATE'), pg_catalog.has_table_privilege(c.oid, 'DELETE'),
           EXISTS (SELECT FROM pg_catalog.pg_constraint JOIN family ON confrelid = family.oid
                   WHERE confrelid <> c.oid AND conparentid = 0),
           (SELECT min(proname::text) FROM pg_catalog.pg_attrdef a
            JOIN pg_catalog.pg_depend ON classid = 'pg_catalog.pg_attrdef'::regclass AND objid = a.oid
                                      AND refclassid = 'pg_catalog.pg_proc'::regclass
            JOIN pg_catalog.pg_proc p ON p.oid = refobjid
            WHERE adrelid = c.oid AND provolatile = 'v' AND prolang NOT IN (12, 13))
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE c.oid = {0})";

constexpr std::string_view attributesQuery = R"(
    SELECT attname, pg_catalog.format_type(atttypid, atttypmod),
           pg_catalog.format_type(coalesce(nullif(typbasetype, 0), atttypid), -1),
           coalesce(pg_catalog.pg_get_expr(adbin, adrelid), typdefault),
           attnotnull OR typnotnull, typcategory = 'S', attidentity, attgenerated
    FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = atttypid
    LEFT JOIN pg_catalog.pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attrelid = {0} AND attnum > 0 AND NOT attisdropped ORDER BY attnum)";

// Through JSON, since older servers lack some columns.
constexpr std::string_view uniqueKeysQuery = R"(
    SELECT relname, indisunique AND indisvalid AND indpred IS NULL
                    AND pg_catalog.to_jsonb(i) -> 'indnullsnotdistinct' IS DISTINCT FROM 'true',
           (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = indrelid AND attnum = indkey[n]), ''
    FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = indexrelid,
         pg_catalog.generate_series(0, indnkeyatts - 1) n
    WHERE indrelid = {0} AND (indisunique OR indisexclusion) ORDER BY NOT indisprimary, relname, n)";

// A partitioned table's key has a copy for each of its partitions.
constexpr std::string_view referrersQuery = R"(
    WITH action(code, name) AS (VALUES ('c', 'CASCADE'), ('n', 'SET NULL'), ('d', 'SET DEFAULT'))
    SELECT k.oid, nspname, relname,
           (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = conrelid AND attnum = conkey[i]),
           (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = confrelid AND attnum = confkey[i]),
           (SELECT name FROM action WHERE code = confdeltype::text),
           (SELECT name FROM action WHERE code = confupdtype::text),
           coalesce(nullif(pg_catalog.to_jsonb(k) -> 'confdelsetcols', 'null') @> pg_catalog.to_jsonb(conkey[i]), true)
    FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_class c ON c.oid = conrelid
    JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace, pg_catalog.generate_subscripts(conkey, 1) i
    WHERE confrelid = {0} AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint whole
                                          WHERE whole.oid = k.conparentid AND whole.confrelid = {0})
    ORDER BY k.oid, i)";

constexpr std::string_view familyTriggersQuery = R"(
    SELECT DISTINCT tgname, tgtype & 4, tgtype & 16, tgtype & 8, tgqual IS NOT NULL OR tgrelid <> {0}, attname
    FROM pg_catalog.pg_trigger JOIN family ON tgrelid = family.oid
    LEFT JOIN pg_catalog.pg_attribute ON attrelid = tgrelid AND attnum = ANY (tgattr)
    WHERE NOT tgisinternal AND tgenabled <> 'D' ORDER BY 1, 5)";

class PostgreSqlRules final : public EngineRules {
public:
    Spelling spelling() const override
    {
        return {.insertOverride = "OVERRIDING SYSTEM VALUE",
                .runDeferred = "SET CONSTRAINTS ALL IMMEDIATE",
                .countAllChanges = "SELECT sum(pg_catalog.pg_stat_get_xact_tuples_inserted(oid) + "
                                   "pg_catalog.pg_stat_get_xact_tuples_updated(oid) + "
                                   "pg_catalog.pg_stat_get_xact_tuples_deleted(oid)) "
                                   "FROM pg_catalog.pg_class WHERE relkind = 'r' AND oid >= 16384"};
    }

    Result<TableFacts> describe(Workbench &bench, const TableName &name) override
    {
        const auto ask = [&bench](std::string_view first, std::string_view rest,
                                  const std::string &oid) {
            return bench.rows(replaced(std::string(first).append(rest), "{0}", oid));
        };
        const std::string written =
            (name.schema.empty() ? "" : bench.quote(name.schema) + ".") + bench.quote(name.name);
        const auto found = ask(withFamily, relationQuery,
                               fmt::format("pg_catalog.to_regclass({})::oid", bench.mark(written)));
        RETURN_IF_FAILED(found);
        if (found->empty())
            return obstacle("{} is not a table of this database.", name.name);
        TableFacts table = relationOf(bench, found->front());
        const std::string oid = found->front().text(0) + "::oid";

        const auto attributes = ask(attributesQuery, {}, oid);
        RETURN_IF_FAILED(attributes);
        std::ranges::transform(*attributes, std::back_inserter(table.columns), attributeOf);
        RETURN_IF_FAILED(ask(uniqueKeysQuery, {}, oid).map([&](const auto &rows) {
            table.addUniqueKeys(rows);
        }));
        RETURN_IF_FAILED(
            ask(referrersQuery, {}, oid).map([&](const auto &rows) { table.addReferrers(rows); }));
        RETURN_IF_FAILED(ask(withFamily, familyTriggersQuery, oid).map([&](const auto &rows) {
            addTriggers(table, rows);
        }));

        // A key does not reach into the tables that inherit.
        if (found->front().isTrue(7))
            table.key.clear();
        for (const size_t column : table.key)
            table.rowIdentity.push_back(bench.names(table, {column}));
        if (table.key.empty())
            table.rowIdentity = {"tableoid", "ctid"};
        return table;
    }

    Result<std::map<std::string, Stability>>
    unstableFunctions(Workbench &bench, std::span<const std::string> names) const override
    {
        // 12 and 13 are the languages "internal" and "c".
        const auto rows = bench.rows(fmt::format(
            "SELECT lower(proname), bool_or(prolang NOT IN (12, 13)) FROM pg_catalog.pg_proc "
            "WHERE provolatile = 'v' AND lower(proname) IN ({}) GROUP BY 1",
            bench.marks(names)));
        RETURN_IF_FAILED(rows);
        std::map<std::string, Stability> unstable;
        for (const Row &row : *rows)
            unstable[row.text(0)] = row.isTrue(1) ? Stability::MayWrite : Stability::Volatile;
        for (const char *name : {"txid_current", "pg_current_xact_id", "pg_backend_pid"})
            unstable[name] = Stability::Volatile;
        for (const char *name : {"now", "age", "transaction_timestamp", "statement_timestamp",
                                 "clock_timestamp", "timeofday"})
            unstable[name] = Stability::Clock;
        return unstable;
    }

    Result<bool> hasView(Workbench &bench, std::span<const std::string> names) const override
    {
        return bench.findsRow(
            fmt::format("SELECT 1 FROM pg_catalog.pg_class WHERE relkind = 'v' AND "
                        "oid >= 16384 AND relname IN ({}) LIMIT 1",
                        bench.marks(names)));
    }

    // Sessions pin standard_conforming_strings.
    std::string literal(Workbench &, const Datum &value, const ColumnFacts &column) const override
    {
        if (value.isNull())
            return carrier("NULL", column);
        const std::string text =
            value.kind == Datum::Kind::Binary ? "\\x" + toHex(value.text) : value.text;
        return carrier("'" + replaced(text, "'", "''") + "'", column);
    }

    std::string carrier(std::string expression, const ColumnFacts &column) const override
    {
        return fmt::format("CAST(({}) AS {})", expression, column.plainType);
    }

    Conversion conversion(const std::string &expression, const ColumnFacts &column) const override
    {
        const std::string carried = carrier(expression, column);
        const std::string value = fmt::format("CAST({} AS {})", carried, column.type);
        // A cast cuts or pads these to their length, where an assignment fails.
        const auto isLimited = [&](const char *type) { return column.plainType.starts_with(type); };
        if (column.type == column.plainType
            || std::ranges::none_of(std::array{"character", "bpchar", "bit", "\"bit\""}, isLimited))
            return {value};
        const std::string given = fmt::format("CAST({} AS text)", carried);
        return {value, fmt::format("rtrim(CAST({} AS text)) = rtrim({})", value, given), given};
    }

    bool asksForCounter(const Datum &) const override { return false; }

    // Without it the snapshot still fails a write whose rows have changed.
    std::string lockClause(const TableFacts &table, std::string_view alias) const override
    {
        return table.mayUpdate ? fmt::format(" FOR NO KEY UPDATE OF {}", alias) : "";
    }

private:
    static TableFacts relationOf(const Workbench &bench, const Row &row)
    {
        TableFacts table{.id = {row.text(1), row.text(2)},
                         .title = row.isTrue(3) ? row.text(2) : row.text(1) + "." + row.text(2),
                         .sqlName = bench.quote(row.text(1)) + "." + bench.quote(row.text(2)),
                         .foldsNames = false,
                         .hidesRows = row.isTrue(8),
                         .isPartitioned = row.text(4) == "p",
                         .mayInsert = row.isTrue(11),
                         .mayUpdate = row.isTrue(12),
                         .mayDelete = row.isTrue(13)};
        const auto say = [&table](std::string &where, bool holds, std::string_view sentence) {
            if (holds)
                where = replaced(sentence, "{}", table.title);
        };
        say(table.whyOpaque, row.isTrue(5), "{} has a rule, which can rewrite the statement.");
        say(table.whyOpaque, row.isTrue(6), "{} has rows on another server.");
        say(table.whyOpaque, row.text(4) == "v", "{} is a view.");
        say(table.whyUnreadable, table.hidesRows && row.isTrue(9),
            "The row security policies of {} differ for reading and writing.");
        say(table.whyUnreadable, !row.isTrue(10), "This account may not read all of {}.");
        say(table.whyReferrersUnknown, row.isTrue(14), "Foreign keys refer to parts of {}.");
        say(table.whyNoUndo, row.isTrue(7), "Other tables inherit from {}, so it has no key.");
        table.functionOfDefault = row.text(15);
        return table;
    }

    static ColumnFacts attributeOf(const Row &row)
    {
        const bool isCounter = !row.text(6).empty() || row.text(3).starts_with("nextval(");
        return {.name = row.text(0),
                .type = row.text(1),
                .plainType = row.text(2),
                .defaultValue = row.text(3),
                .filling = !row.text(7).empty() ? ColumnFacts::Filling::Generated
                           : isCounter          ? ColumnFacts::Filling::Counter
                                                : ColumnFacts::Filling::Given,
                .isNullable = !row.isTrue(4),
                .isTextual = row.isTrue(5),
                .takesUpdates = row.text(6) != "a"};
    }

    // Each column of an UPDATE OF makes an entry of its own. A row that moves to another partition
    // is deleted and inserted.
    static void addTriggers(TableFacts &table, const std::vector<Row> &rows)
    {
        for (const Row &row : rows) {
            const bool mayFireOnMove = table.isPartitioned && !row.isTrue(2);
            table.triggers.push_back({row.text(0), row.isTrue(1), row.isTrue(2) || mayFireOnMove,
                                      row.isTrue(3), row.isTrue(4) || mayFireOnMove});
            if (row.nullable(5))
                table.triggers.back().columns = {row.text(5)};
        }
    }
};

} // namespace

std::unique_ptr<EngineRules> makePostgreSqlRules()
{
    return std::make_unique<PostgreSqlRules>();
}

} // namespace countersign
