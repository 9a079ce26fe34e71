#include "mcp/base/text.h"
#include "mcp/preview/derivation.h"

namespace countersign {
namespace {

std::string identityOf(const TableFacts &table, std::string_view alias,
                       std::string_view suffix = {})
{
    std::vector<std::string> names;
    names.reserve(table.rowIdentity.size());
    for (const std::string &name : table.rowIdentity)
        names.push_back(fmt::format("{}.{}{}", alias, name, suffix));
    return joined(names);
}

Result<> requireIdentity(const TableFacts &table, std::string_view forWhat)
{
    if (table.rowIdentity.empty())
        return obstacle("{} has no key, so {} cannot be told.", table.title, forWhat);
    return {};
}

Result<std::pair<long long, size_t>> countAndDigest(Workbench &bench, const std::string &query)
{
    std::pair<long long, size_t> sums;
    ColumnList all;
    RETURN_IF_FAILED(bench.stream(query, [&](Data row) {
        while (all.size() < row.size())
            all.push_back(all.size());
        ++sums.first;
        sums.second += hashOf({std::move(row), {}}, all);
    }));
    return sums;
}

// Whichever way the engine breaks ties, the LIMIT must take the same rows.
Result<> checkLimitIsDecided(Workbench &bench, const TableFacts &table, const Selection &selection)
{
    RETURN_IF_FAILED(requireIdentity(table, "the rows within its LIMIT"));
    const auto takenWith = [&](std::string_view direction) {
        return countAndDigest(
            bench, selection.query(identityOf(table, selection.alias),
                                   ", " + identityOf(table, selection.alias, direction)));
    };
    const auto rising = takenWith(" ASC");
    RETURN_IF_FAILED(rising);
    const auto falling = takenWith(" DESC");
    RETURN_IF_FAILED(falling);
    if (*rising != *falling)
        return obstacle(
            "Rows tie in its ORDER BY, so the database is free to pick those within the LIMIT.");
    return {};
}

Result<bool> findsRowTwice(Workbench &bench, const TableFacts &table, const Selection &selection)
{
    RETURN_IF_FAILED(requireIdentity(table, "the rows that its join finds"));
    return bench.findsRow(fmt::format("{} GROUP BY {} HAVING count(*) > 1 LIMIT 1",
                                      selection.query("1"), identityOf(table, selection.alias)));
}

// The same rows, each once, and with the other tables out of reach.
Selection withoutJoin(Selection join, const TableFacts &table, std::string from, std::string alias)
{
    const std::string with = std::exchange(join.with, {});
    const std::string where = fmt::format("({}) IN ({})", identityOf(table, alias),
                                          join.query(identityOf(table, join.alias)));
    return {with, std::move(from), where, std::move(alias)};
}

// With no `values`, the rows are deleted.
Result<> addMatched(Workbench &bench, const Selection &selection,
                    const std::vector<NewValue> &values, DerivedRows &rows)
{
    const TableFacts &table = *rows.table;
    if (!selection.limit.empty())
        RETURN_IF_FAILED(checkLimitIsDecided(bench, table, selection));
    std::string items = bench.exact(table, allColumns(table), selection.alias);
    for (const NewValue &value : values) {
        for (const std::string &item : value.items())
            items += ", " + item;
    }
    // Of very many rows only the first are read whole, and of the rest just which they are.
    const bool readsFirstOnly = selection.limit.empty() && !table.key.empty();
    const std::string cut =
        readsFirstOnly
            ? fmt::format(" ORDER BY {} LIMIT {}", bench.names(table, table.key, selection.alias),
                          maxKeptRows + 1)
            : "";
    size_t count = 0;
    RETURN_IF_FAILED(bench.stream(
        selection.query(items) + cut + bench.lock(table, selection.alias), [&](Data cells) {
            size_t at = table.columns.size();
            Data after = values.empty() ? Data() : Data(cells.begin(), cells.begin() + at);
            for (const NewValue &value : values)
                after[value.column()] =
                    unlessRefusedNull(value.take(cells, at), table.columns[value.column()]);
            cells.resize(table.columns.size());
            rows.add({std::move(cells), std::move(after)});
            ++count;
        }));
    if (!readsFirstOnly || count <= maxKeptRows)
        return {};
    const auto all =
        countAndDigest(bench, selection.query(bench.names(table, table.key, selection.alias)));
    RETURN_IF_FAILED(all);
    (values.empty() ? rows.counts.deletes : rows.counts.updates) += all->first - count;
    rows.digest += all->second;
    return {};
}

std::string expressionOf(const WriteAnalysis &write, const sql::Dml::Assignment &assignment)
{
    std::string whole = write.excerpts(assignment.value);
    if (assignment.partCount == 0)
        return whole;
    std::vector<std::string> names;
    names.reserve(assignment.partCount);
    for (size_t i = 0; i < assignment.partCount; ++i)
        names.push_back(fmt::format("cs_{}", i));
    return fmt::format("(WITH cs_parts({}) AS {} SELECT cs_{} FROM cs_parts)", joined(names), whole,
                       assignment.part);
}

} // namespace

std::string targetInFrom(const Workbench &bench, const WriteAnalysis &write)
{
    return fmt::format("{}{}{}", write.target.isOnly ? "ONLY " : "", write.table->sqlName,
                       write.target.alias.empty() ? "" : " AS " + write.alias(bench));
}

Result<> addUpdates(Workbench &bench, const WriteAnalysis &write, Selection selection,
                    const std::function<bool(sql::Span)> &isUnknown, DerivedRows &rows)
{
    const TableFacts &table = *rows.table;
    const Result<bool> isAmbiguous =
        selection.isJoined ? findsRowTwice(bench, table, selection) : false;
    RETURN_IF_FAILED(isAmbiguous);
    std::vector<NewValue> values;
    for (size_t i = 0; i < table.columns.size(); ++i) {
        const ColumnFacts &column = table.columns[i];
        const auto place = std::ranges::find(write.assigned, i);
        if (place == write.assigned.end()) {
            if (column.isGenerated() || column.isSetOnUpdate)
                values.emplace_back(i, Datum{Datum::Kind::SetAtCommit,
                                             column.isGenerated() ? "generated" : "ON UPDATE"});
            continue;
        }
        const sql::Dml::Assignment &assignment =
            write.dml.assignments[place - write.assigned.begin()];
        if (const auto fixed = NewValue::fixedBy(write, assignment.value, column))
            values.emplace_back(i, *fixed);
        else if (isUnknown && isUnknown(assignment.value))
            values.emplace_back(
                i, Datum{Datum::Kind::SetAtCommit,
                         std::string(sql::writtenText(write.tokens, assignment.value))});
        else
            values.emplace_back(bench, table, i, expressionOf(write, assignment));
    }
    if (!*isAmbiguous)
        return addMatched(bench, rows.updated.emplace(std::move(selection)), values, rows);
    // It makes no difference which match is taken, if the values compile without the other tables.
    if (write.dml.kind == sql::Dml::Kind::Update) {
        rows.updated = withoutJoin(selection, table, targetInFrom(bench, write), selection.alias);
        if (Result<> added = addMatched(bench, *rows.updated, values, rows);
            added || added.error().code != Error::Code::Database)
            return added;
    }
    return obstacle("Its join matches a row of {} more than once, so the database is free to pick "
                    "the new values.",
                    table.title);
}

Result<> addDeletes(Workbench &bench, Selection selection, DerivedRows &rows)
{
    const TableFacts &table = *rows.table;
    // A join may find a row many times.
    if (selection.isJoined) {
        RETURN_IF_FAILED(requireIdentity(table, "the rows that its join finds"));
        selection =
            withoutJoin(std::move(selection), table, table.sqlName + " AS cs_row", "cs_row");
    }
    return addMatched(bench, rows.deleted.emplace(std::move(selection)), {}, rows);
}

Result<DerivedRows> deriveUpdateOrDelete(Workbench &bench, const WriteAnalysis &write)
{
    const sql::Dml &dml = write.dml;
    const std::string references = write.excerpts(dml.references);
    Selection selection{.with = write.excerpts(dml.with),
                        .from = write.dialect == sql::Dialect::MySql
                                    ? references
                                    : references + (dml.isJoined ? ", " : "")
                                          + targetInFrom(bench, write),
                        .where = dml.where.empty() ? "TRUE" : write.excerpts(dml.where),
                        .alias = write.alias(bench),
                        .orderBy = write.excerpts(dml.orderBy),
                        .limit = write.excerpts(dml.limit),
                        .isJoined = dml.isJoined};
    if (dml.isJoined && !dml.limit.empty())
        return obstacle("It has both a join and a LIMIT.");
    // MySQL may have the target on the empty side of an outer join.
    if (dml.isJoined && !write.table->rowIdentity.empty())
        selection.where = fmt::format("({}) AND {}.{} IS NOT NULL", selection.where,
                                      selection.alias, write.table->rowIdentity.front());
    const bool isDelete = dml.kind == sql::Dml::Kind::Delete;
    DerivedRows rows{write.table, isDelete ? allColumns(*write.table)
                                           : columnsShownFor(*write.table, write.assigned)};
    RETURN_IF_FAILED(isDelete ? addDeletes(bench, std::move(selection), rows)
                              : addUpdates(bench, write, std::move(selection), {}, rows));
    return rows;
}

} // namespace countersign
