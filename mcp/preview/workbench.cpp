#include "mcp/preview/workbench.h"

#include "mcp/base/text.h"
#include "mcp/sql/fragment.h"

namespace countersign {
namespace {

std::unique_ptr<EngineRules> rulesFor(sql::Dialect dialect)
{
    switch (dialect) {
    case sql::Dialect::Sqlite:
        return makeSqliteRules();
    case sql::Dialect::PostgreSql:
        return makePostgreSqlRules();
    case sql::Dialect::MySql:
        return makeMySqlRules();
    case sql::Dialect::Odbc:
        break;
    }
    return nullptr;
}

class DataStream final : public RowSink {
public:
    explicit DataStream(const std::function<void(Data)> &onRow) : m_onRow(onRow) {}

    void begin(std::span<const Column>) override {}
    bool add(std::span<const Cell> row) override
    {
        m_onRow(dataOf(row));
        return true;
    }

private:
    const std::function<void(Data)> &m_onRow;
};

} // namespace

bool isObstacle(const Error &error)
{
    using enum Error::Code;
    return contains(std::array{Invalid, Refused, NotFound, Database}, error.code);
}

Workbench::Workbench(sql::Dialect dialect, Mode mode)
    : m_dialect(dialect), m_mode(mode), m_rules(rulesFor(dialect))
{
}

void Workbench::use(Session &session, Limits limits, std::vector<sql::Value> params)
{
    m_session = &session;
    m_limits = std::move(limits);
    m_values = std::move(params);
}

Result<const TableFacts *> Workbench::table(const TableName &name)
{
    RETURN_IF_FAILED(tableAlone(name));
    TableFacts &facts = *m_tables.at(name);
    if (facts.lacksReferrers)
        RETURN_IF_FAILED(m_rules->findReferrers(*this, facts));
    facts.lacksReferrers = false;
    return &facts;
}

Result<const TableFacts *> Workbench::tableAlone(const TableName &name)
{
    if (const auto known = m_tables.find(name); known != m_tables.end())
        return known->second.get();
    Result<TableFacts> facts = m_rules->describe(*this, name);
    RETURN_IF_FAILED(facts);
    // Under its full name too, so that one table has one address however it is spelt.
    const TableName id = facts->id;
    const auto entry =
        m_tables.try_emplace(id, std::make_shared<TableFacts>(std::move(*facts))).first;
    return (m_tables[name] = entry->second).get();
}

std::string Workbench::mark(sql::Value value)
{
    m_values.push_back(std::move(value));
    return sql::markOf(m_values.size() - 1);
}

std::string Workbench::marks(std::span<const std::string> values)
{
    std::vector<std::string> list;
    for (const std::string &value : values)
        list.push_back(mark(value));
    return joined(list);
}

std::string Workbench::quote(std::string_view name) const
{
    return sql::quotedName(name, m_rules->spelling().nameQuote);
}

std::string Workbench::names(const TableFacts &table, const ColumnList &columns,
                             std::string_view alias) const
{
    std::vector<std::string> list;
    for (const size_t column : columns)
        list.push_back(fmt::format("{}{}{}", alias, alias.empty() ? "" : ".",
                                   quote(table.columns[column].name)));
    return joined(list);
}

std::string Workbench::exact(const TableFacts &table, const ColumnList &columns,
                             std::string_view alias) const
{
    std::vector<std::string> list;
    for (const size_t column : columns)
        list.push_back(m_rules->exact(names(table, {column}, alias), table.columns[column]));
    return joined(list);
}

std::string Workbench::lock(const TableFacts &table, std::string_view alias) const
{
    return isPreview() ? "" : m_rules->lockClause(table, alias);
}

sql::Admitted Workbench::bind(std::string_view text, sql::Effect effect) const
{
    return sql::bindMarks(m_dialect, text, m_values, effect);
}

Result<std::vector<Row>> Workbench::rows(std::string_view query)
{
    RowCollector collector;
    RETURN_IF_FAILED(read(query, collector));
    return std::move(collector.rows);
}

Result<long long> Workbench::number(std::string_view query)
{
    return rows(query).map([](const std::vector<Row> &found) {
        return found.empty() ? 0 : found.front().integer(0).value_or(0);
    });
}

Result<bool> Workbench::findsRow(std::string_view query)
{
    return rows(query).map([](const std::vector<Row> &found) { return !found.empty(); });
}

Result<> Workbench::stream(std::string_view query, const std::function<void(Data)> &onRow)
{
    DataStream sink(onRow);
    return read(query, sink);
}

Result<long long> Workbench::write(std::string_view statement)
{
    RowCollector unused;
    return m_session->runOwn(bind(statement, sql::Effect::Write), unused, m_limits);
}

Result<> Workbench::read(std::string_view query, RowSink &sink)
{
    if (m_limits.mustStop())
        return m_limits.stopReason();
    const sql::Admitted bound = bind(query, sql::Effect::Read);
    if (isPreview())
        return m_session->read(bound, sink, m_limits);
    RETURN_IF_FAILED(m_session->runOwn(bound, sink, m_limits));
    return {};
}

Data dataOf(std::span<const Cell> cells)
{
    using Kind = Datum::Kind;
    Data data;
    data.reserve(cells.size());
    for (const Cell &cell : cells) {
        const bool isNumber = cell.isNumber || cell.kind == Cell::Kind::Literal;
        data.push_back({cell.kind == Cell::Kind::Null     ? Kind::Null
                        : cell.kind == Cell::Kind::Binary ? Kind::Binary
                        : isNumber                        ? Kind::Number
                                                          : Kind::Text,
                        std::string(cell.text)});
    }
    return data;
}

} // namespace countersign
