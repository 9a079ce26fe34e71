#include "mcp/preview/new_rows.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

// An aggregate, or a function that gives a set, decides how many rows there are.
bool mayBeLeftOut(const WriteAnalysis &write, sql::Span item)
{
    const sql::TokenList &tokens = write.tokens;
    for (size_t i = write.dml.query.first; i < write.dml.query.end; ++i) {
        // clang-format off
        const bool isOtherCall = item.holds(i) && tokens[i].isName() && tokens[i + 1].isSymbol('(')
            && write.stabilityOf({i, i + 1}) == Stability::Stable
            && !tokens[i].isAnyWord({"select", "cast", "coalesce", "concat", "md5", "hex", "round", "floor", "trunc",
                                     "abs", "lower", "upper", "left", "substr", "substring", "replace"});
        // clang-format on
        const bool mayNumberIt = tokens[i].kind == sql::Token::Kind::Number
                                 && (tokens[i - 1].isWord("by")
                                     || (i >= item.end && tokens[i - 1].isSymbol(',')
                                         && i > write.dml.queryItems.back().end));
        if (isOtherCall || mayNumberIt)
            return false;
    }
    return true;
}

} // namespace

Result<NewRows> NewRows::of(Workbench &bench, WriteAnalysis &write)
{
    NewRows rows(bench, write);
    RETURN_IF_FAILED(rows.findGivenColumns());
    const Result<std::string> given =
        write.dml.rows.empty() ? rows.givenQuery() : rows.givenValues();
    RETURN_IF_FAILED(given);
    rows.define(*given);
    return rows;
}

NewRows::NewRows(Workbench &bench, WriteAnalysis &write)
    : m_bench(bench),
      m_write(write),
      m_table(*write.table),
      m_fixed(std::max<size_t>(write.dml.rows.size(), 1))
{
}

Result<> NewRows::findGivenColumns()
{
    const sql::Dml &dml = m_write.dml;
    std::optional<size_t> width;
    if (!dml.rows.empty())
        width = dml.rows.front().size();
    else if (!dml.queryItems.empty() && !dml.starItem)
        width = dml.queryItems.size();
    if (dml.columns) {
        Result<ColumnList> named = m_table.columnsNamed(*dml.columns);
        RETURN_IF_FAILED(named);
        m_given = std::move(*named);
    } else {
        std::ranges::copy_if(allColumns(m_table), std::back_inserter(m_given),
                             [this](size_t i) { return m_table.columns[i].isListed; });
        m_given.resize(std::min(width.value_or(m_given.size()), m_given.size()));
    }
    const auto fits = [this](const auto &row) { return row.size() == m_given.size(); };
    if (!std::ranges::all_of(dml.rows, fits) || width.value_or(m_given.size()) != m_given.size()
        || dml.queryItems.size() > m_given.size())
        return obstacle("Its values do not pair with the columns of {}.", m_table.title);
    return {};
}

Result<std::string> NewRows::givenQuery()
{
    const sql::Dml &dml = m_write.dml;
    for (size_t i = 0; i < dml.queryItems.size(); ++i) {
        const sql::Span item = dml.queryItems[i];
        const size_t place =
            i > dml.starItem.value_or(i) ? m_given.size() - (dml.queryItems.size() - i) : i;
        if (i == dml.starItem || !noteIfFixed(0, m_given[place], item)
            || m_write.stabilityOf(item) < Stability::Volatile)
            continue;
        if (!mayBeLeftOut(m_write, item))
            return obstacle("Its rows depend on {}, which can give another value each time.",
                            abbreviated(sql::writtenText(m_write.tokens, item)));
        m_write.excerpts.replace(item, "NULL");
    }
    return m_write.excerpts(dml.query);
}

std::string NewRows::givenValues()
{
    std::vector<std::string> rows;
    for (const auto &row : m_write.dml.rows) {
        std::vector<std::string> cells;
        for (size_t i = 0; i < row.size(); ++i) {
            const bool isFixed = noteIfFixed(rows.size(), m_given[i], row[i]);
            cells.push_back(m_bench.rules().carrier(isFixed ? "NULL" : m_write.excerpts(row[i]),
                                                    m_table.columns[m_given[i]]));
        }
        cells.push_back(std::to_string(rows.size()));
        rows.push_back(fmt::format("{}({})", m_bench.rules().spelling().rowPrefix, joined(cells)));
    }
    return "VALUES " + joined(rows);
}

bool NewRows::noteIfFixed(size_t row, size_t column, sql::Span expression)
{
    const auto fixed = NewValue::fixedBy(m_write, expression, m_table.columns[column]);
    if (fixed) {
        m_fixed[row].emplace_back(column, *fixed);
        noteUnknown(column, *fixed);
    }
    return fixed.has_value();
}

void NewRows::noteUnknown(size_t column, const Datum &value)
{
    if (value.isKnown())
        return;
    m_unknown.insert(column);
    const ColumnFacts &facts = m_table.columns[column];
    const bool isCounted =
        facts.filling == ColumnFacts::Filling::Counter && value == NewValue::defaultOf(facts);
    if (!isCounted && lowered(value.text).find("uuid") == std::string::npos)
        m_mayRepeat.insert(column);
}

void NewRows::define(const std::string &given)
{
    const sql::Dml &dml = m_write.dml;
    std::vector<std::string> names;
    std::vector<std::string> items{dml.rows.empty() ? "0 AS cs_n" : "cs_n"};
    for (const size_t column : m_given) {
        names.push_back(fmt::format("cs_{}", column));
        const NewValue &value = m_values.emplace_back(m_bench, m_table, column, names.back());
        for (size_t i = 0; i < value.items().size(); ++i)
            items.push_back(fmt::format("{} AS cs_{}_{}", value.items()[i], column, i));
    }
    if (!dml.rows.empty())
        names.emplace_back("cs_n");
    m_with = fmt::format("{} cs_given({}) AS ({}), cs_new AS (SELECT {} FROM cs_given)",
                         dml.with.empty() ? "WITH" : m_write.excerpts(dml.with) + ",",
                         joined(names), given, joined(items));
    const bool hasTrigger = std::ranges::any_of(m_table.triggers, &TriggerFacts::onInsert);
    for (size_t i = 0; i < m_table.columns.size(); ++i) {
        Datum &value = m_defaults.emplace_back(NewValue::defaultOf(m_table.columns[i]));
        if (!contains(m_given, i))
            noteUnknown(i, value);
        if (hasTrigger && value.kind != Datum::Kind::SetAtCommit)
            value = {Datum::Kind::SetAtCommit, "NULL, unless a trigger sets it"};
    }
}

Data NewRows::rowOf(Data &cells) const
{
    Data row = m_defaults;
    size_t at = 1;
    for (const NewValue &value : m_values)
        row[value.column()] = value.take(cells, at);
    for (const auto &[column, fixed] : m_fixed.at(toInteger(cells[0].text).value_or(0)))
        row[column] = fixed;
    for (const size_t i : m_given) {
        const ColumnFacts &column = m_table.columns[i];
        const bool isCounted = column.filling == ColumnFacts::Filling::Counter
                               && m_bench.rules().asksForCounter(row[i]);
        row[i] = isCounted ? m_defaults[i] : unlessRefusedNull(std::move(row[i]), column);
    }
    return row;
}

std::string NewRows::valueOf(size_t column) const
{
    return contains(m_given, column) ? fmt::format("cs_new.cs_{}_0", column)
                                     : m_bench.rules().carrier("NULL", m_table.columns[column]);
}

} // namespace countersign
