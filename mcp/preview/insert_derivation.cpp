#include "mcp/base/text.h"
#include "mcp/preview/derivation.h"
#include "mcp/preview/new_rows.h"

namespace countersign {
namespace {

using OnConflict = sql::Dml::OnConflict;

// What an upsert does to existing rows is an update or a delete that joins the new ones.
class InsertDerivation {
public:
    InsertDerivation(Workbench &bench, WriteAnalysis &write, const NewRows &newRows)
        : m_bench(bench), m_write(write), m_dml(write.dml), m_table(*write.table), m_new(newRows)
    {
    }

    Result<DerivedRows> run()
    {
        DerivedRows rows{&m_table, allColumns(m_table)};
        Result<std::vector<std::string>> conflicts = conflictConditions();
        RETURN_IF_FAILED(conflicts);
        std::string isInserted = "TRUE";
        if (!conflicts->empty() && m_dml.onConflict != OnConflict::Ignore)
            RETURN_IF_FAILED(addConflicting(*conflicts, rows));
        for (const std::string &conflict : *conflicts) {
            if (m_dml.onConflict != OnConflict::Replace)
                isInserted += fmt::format(" AND NOT EXISTS (SELECT 1 FROM {} WHERE {})",
                                          targetInFrom(m_bench, m_write), conflict);
        }
        RETURN_IF_FAILED(
            m_bench.stream(fmt::format("{} SELECT * FROM cs_new WHERE {}{}", m_new.with(),
                                       isInserted, m_dml.rows.empty() ? "" : " ORDER BY cs_n"),
                           [&](Data cells) { rows.add({{}, m_new.rowOf(cells)}); }));
        if (m_dml.skipsBadRows)
            RETURN_IF_FAILED(screenSkippedRows(rows));
        if (rows.deleted && rows.isComplete)
            pairReplacedRows(rows);
        return rows;
    }

private:
    bool isArbiter(const UniqueKey &key) const
    {
        if (!m_dml.conflictConstraint.empty())
            return key.name == m_dml.conflictConstraint;
        const Result<ColumnList> named = m_table.columnsNamed(m_dml.conflictColumns);
        return m_dml.conflictColumns.empty()
               || (named && std::ranges::is_permutation(*named, key.columns));
    }

    // One for each key on which a new row may meet an existing one.
    Result<std::vector<std::string>> conflictConditions()
    {
        std::vector<std::string> conditions;
        for (const UniqueKey &key : m_table.uniqueKeys) {
            if (m_dml.onConflict == OnConflict::Fail || !isArbiter(key))
                continue;
            const auto isUnknown = [this](size_t i) {
                return !m_new.isFreshWhereUnknown(i)
                       || m_bench.rules().conversion("", m_table.columns[i]).isExact == "FALSE";
            };
            if (!key.isPlain || std::ranges::any_of(key.columns, isUnknown))
                return obstacle(
                    "Whether its rows conflict on the key {} is known only to the database.",
                    key.name);
            Result<std::string> condition = conflictOn(key);
            RETURN_IF_FAILED(condition);
            conditions.push_back(std::move(*condition));
        }
        return conditions;
    }

    Result<std::string> conflictOn(const UniqueKey &key)
    {
        std::vector<std::string> values;
        std::vector<std::string> terms;
        std::vector<std::string> areGiven;
        for (size_t i = 0; i < key.columns.size(); ++i) {
            const size_t column = key.columns[i];
            std::string value = m_new.valueOf(column);
            if (m_table.columns[column].filling == ColumnFacts::Filling::Counter
                && m_bench.rules().asksForCounter({Datum::Kind::Number, "0"}))
                value = fmt::format("NULLIF({}, 0)", value);
            if (!key.collations[i].empty())
                value += " COLLATE " + m_bench.quote(key.collations[i]);
            terms.push_back(m_bench.names(m_table, {column}, m_write.alias(m_bench)) + " = "
                            + value);
            areGiven.push_back(value + " IS NOT NULL");
            values.push_back(std::move(value));
        }
        RETURN_IF_FAILED(refuseIfFound(
            fmt::format("FROM cs_new WHERE {} GROUP BY {} HAVING count(*) > 1",
                        joined(areGiven, " AND "), joined(values)),
            "Two of its rows have the same key, so the outcome depends on their order."));
        return joined(terms, " AND ");
    }

    Result<> refuseIfFound(std::string_view clauses, std::string_view why)
    {
        const auto found =
            m_bench.findsRow(fmt::format("{} SELECT 1 {} LIMIT 1", m_new.with(), clauses));
        RETURN_IF_FAILED(found);
        return *found ? obstacle("{}", why) : Result<>();
    }

    // excluded.name, or MySQL's VALUES(name): its column and its end.
    std::optional<std::pair<size_t, size_t>> newValueAt(size_t i) const
    {
        const sql::TokenList &tokens = m_write.tokens;
        const bool isMySql = m_write.dialect == sql::Dialect::MySql;
        const bool isOne =
            isMySql ? tokens[i].isAnyWord({"values", "value"}) && tokens[i + 1].isSymbol('(')
                    : tokens[i].name() == "excluded" && tokens[i + 1].isSymbol('.');
        const auto column =
            isOne ? m_table.column(sql::nameOf(m_write.dialect, tokens[i + 2])) : std::nullopt;
        return column ? std::optional(std::pair(*column, i + (isMySql ? 4 : 3))) : std::nullopt;
    }

    bool usesUnknown(sql::Span span) const
    {
        for (size_t i = span.first; i < span.end; ++i) {
            const auto value = newValueAt(i);
            if (value && m_new.isUnknown(value->first))
                return true;
        }
        return false;
    }

    Result<> addConflicting(const std::vector<std::string> &conflicts, DerivedRows &rows)
    {
        Selection selection{.with = m_new.with(),
                            .from = "cs_new, " + targetInFrom(m_bench, m_write),
                            .where = joined(conflicts, " OR "),
                            .alias = m_write.alias(m_bench),
                            .isJoined = true};
        if (m_dml.onConflict == OnConflict::Replace)
            return addDeletes(m_bench, std::move(selection), rows);

        if (conflicts.size() > 1) {
            std::vector<std::string> meetings;
            meetings.reserve(conflicts.size());
            for (const std::string &conflict : conflicts)
                meetings.push_back(fmt::format("EXISTS (SELECT 1 FROM {} WHERE {})",
                                               targetInFrom(m_bench, m_write), conflict));
            for (size_t i = 0; i < conflicts.size(); ++i) {
                RETURN_IF_FAILED(refuseIfFound(
                    fmt::format("FROM {} WHERE ({}) AND ({}) IS NOT TRUE AND {}", selection.from,
                                selection.where, conflicts[i], meetings[i]),
                    "One of its rows conflicts with two existing rows, and only one would be "
                    "updated."));
            }
        }
        RETURN_IF_FAILED(screenKeyUpdates(selection));
        for (size_t i = m_dml.assignments.front().value.first; i < m_write.tokens.size(); ++i) {
            if (const auto value = newValueAt(i))
                m_write.excerpts.replace({i, value->second}, m_new.valueOf(value->first));
        }
        if (usesUnknown(m_dml.where))
            return obstacle("Its condition uses a value that is set only at the commit.");
        if (!m_dml.where.empty())
            selection.where =
                fmt::format("({}) AND ({})", selection.where, m_write.excerpts(m_dml.where));
        return addUpdates(
            m_bench, m_write, std::move(selection),
            [this](sql::Span span) { return usesUnknown(span); }, rows);
    }

    // A key that one row's update changes may be what a later row conflicts with. Giving it the new
    // row's own value is safe, since no two new rows share one.
    Result<> screenKeyUpdates(const Selection &selection)
    {
        for (size_t i = 0; m_dml.rows.size() != 1 && i < m_write.assigned.size(); ++i) {
            const size_t column = m_write.assigned[i];
            const sql::Span value = m_dml.assignments[i].value;
            const auto isInKey = [&](const UniqueKey &key) {
                return isArbiter(key) && contains(key.columns, column);
            };
            if (std::ranges::any_of(m_table.uniqueKeys, isInKey)
                && newValueAt(value.first) != std::pair(column, value.end)) {
                RETURN_IF_FAILED(
                    refuseIfFound(fmt::format("FROM {} WHERE {}", selection.from, selection.where),
                                  "It changes the key on which its rows conflict, so the outcome "
                                  "depends on their order."));
            }
        }
        return {};
    }

    Result<> screenSkippedRows(const DerivedRows &rows)
    {
        constexpr std::string_view maySkip =
            "With IGNORE, a row that breaks a constraint is skipped, and one of these may.";
        const TableSummary summary{m_table.id, "table"};
        const auto described = m_bench.session().catalog(m_bench.limits())->describe({&summary, 1});
        RETURN_IF_FAILED(described);
        const auto lacksValue = [](const Change &row) {
            return contains(row.after, refusedNull());
        };
        if (!described->front().checks.empty() || std::ranges::any_of(rows.kept, lacksValue))
            return obstacle("{}", maySkip);
        // SQLite fails on these all the same.
        for (const ForeignKey &key : described->front().foreignKeys) {
            const Result<ColumnList> own = m_table.columnsNamed(key.columns);
            if (m_write.dialect == sql::Dialect::Sqlite || !own)
                continue;
            std::vector<std::string> areGiven;
            std::vector<std::string> areEqual;
            for (size_t i = 0; i < own->size(); ++i) {
                const std::string value = m_new.valueOf((*own)[i]);
                areGiven.push_back(m_new.isUnknown((*own)[i]) ? "TRUE" : value + " IS NOT NULL");
                areEqual.push_back(m_bench.quote(key.targetColumns[i]) + " = " + value);
            }
            RETURN_IF_FAILED(refuseIfFound(
                fmt::format("FROM cs_new WHERE {} AND NOT EXISTS (SELECT 1 FROM {}.{} WHERE {})",
                            joined(areGiven, " AND "), m_bench.quote(key.target.schema),
                            m_bench.quote(key.target.name), joined(areEqual, " AND ")),
                maySkip));
        }
        return {};
    }

    static void pairReplacedRows(DerivedRows &rows)
    {
        std::map<RowId, size_t> deleted;
        Changes paired;
        for (Change &change : rows.kept) {
            const auto id = idOf(change.table, change.isDelete() ? change.before : change.after);
            const auto old = id && change.isInsert() ? deleted.find(*id) : deleted.end();
            if (old == deleted.end()) {
                if (id && change.isDelete())
                    deleted[*id] = paired.size();
                paired.push_back(std::move(change));
                continue;
            }
            paired[old->second].after = std::move(change.after);
            paired[old->second].wasReplaced = true;
            rows.counts = {rows.counts.inserts - 1, rows.counts.updates + 1,
                           rows.counts.deletes - 1};
        }
        rows.kept = std::move(paired);
    }

    Workbench &m_bench;
    WriteAnalysis &m_write;
    const sql::Dml &m_dml;
    const TableFacts &m_table;
    const NewRows &m_new;
};

} // namespace

Result<DerivedRows> deriveInsert(Workbench &bench, WriteAnalysis &write)
{
    const Result<NewRows> newRows = NewRows::of(bench, write);
    RETURN_IF_FAILED(newRows);
    return InsertDerivation(bench, write, *newRows).run();
}

} // namespace countersign
