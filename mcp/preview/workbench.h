#pragma once

#include "mcp/database/session.h"
#include "mcp/preview/engine_rules.h"

#include <functional>

namespace countersign {

// Whether it only means that the rows cannot be told, so that the write itself may still go ahead.
[[nodiscard]] bool isObstacle(const Error &error);

template <typename... Args>
[[nodiscard]] tl::unexpected<Error> obstacle(fmt::format_string<Args...> format, Args &&...args)
{
    return fail(Error::Code::Refused, format, std::forward<Args>(args)...);
}

// Runs the queries of one preview or one transaction, and remembers the tables that they describe.
class Workbench {
public:
    enum class Mode { Preview, Transaction };

    Workbench(sql::Dialect dialect, Mode mode);

    // For the calls that follow. The marks of a statement's excerpts stand for `params`.
    void use(Session &session, Limits limits, std::vector<sql::Value> params = {});

    [[nodiscard]] sql::Dialect dialect() const { return m_dialect; }
    [[nodiscard]] bool isPreview() const { return m_mode == Mode::Preview; }
    // There are none for ODBC, and then nothing below may be called.
    [[nodiscard]] bool hasRules() const { return m_rules != nullptr; }
    [[nodiscard]] const EngineRules &rules() const { return *m_rules; }
    [[nodiscard]] Session &session() const { return *m_session; }
    [[nodiscard]] const Limits &limits() const { return m_limits; }

    // So that finding a statement's rows takes none of the time that it has to write them.
    void extendLimitsBy(Limits::Clock::duration time) { m_limits.start += time; }

    // It lasts as long as the workbench.
    [[nodiscard]] Result<const TableFacts *> table(const TableName &name);
    // The same object, but its `referrers` may stay empty until table() is called. Some engines
    // must open every table to find them.
    [[nodiscard]] Result<const TableFacts *> tableAlone(const TableName &name);

    [[nodiscard]] std::string mark(sql::Value value);
    [[nodiscard]] std::string marks(std::span<const std::string> values);
    [[nodiscard]] std::string quote(std::string_view name) const;
    // "alias.a, alias.b"
    [[nodiscard]] std::string names(const TableFacts &table, const ColumnList &columns,
                                    std::string_view alias = {}) const;
    // The same, to be read exactly.
    [[nodiscard]] std::string exact(const TableFacts &table, const ColumnList &columns,
                                    std::string_view alias = {}) const;
    // Empty in a preview.
    [[nodiscard]] std::string lock(const TableFacts &table, std::string_view alias) const;

    [[nodiscard]] sql::Admitted bind(std::string_view text, sql::Effect effect) const;
    [[nodiscard]] Result<std::vector<Row>> rows(std::string_view query);
    // Of the first row; 0 if there is none.
    [[nodiscard]] Result<long long> number(std::string_view query);
    [[nodiscard]] Result<bool> findsRow(std::string_view query);
    [[nodiscard]] Result<> stream(std::string_view query, const std::function<void(Data)> &onRow);
    [[nodiscard]] Result<long long> write(std::string_view statement);

private:
    [[nodiscard]] Result<> read(std::string_view query, RowSink &sink);

    const sql::Dialect m_dialect;
    const Mode m_mode;
    const std::unique_ptr<EngineRules> m_rules;
    Session *m_session = nullptr;
    Limits m_limits;
    std::vector<sql::Value> m_values;
    std::map<TableName, std::shared_ptr<TableFacts>> m_tables;
};

[[nodiscard]] Data dataOf(std::span<const Cell> cells);

} // namespace countersign
