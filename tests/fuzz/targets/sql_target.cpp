#include "mcp/base/text.h"
#include "mcp/database/engine.h"
#include "mcp/preview/observation.h"
#include "mcp/preview/preview_builder.h"
#include "mcp/sql/admin_statement.h"
#include "mcp/sql/admit.h"
#include "mcp/sql/dml.h"
#include "mcp/sql/mysql_rules.h"
#include "mcp/sql/postgresql_rules.h"
#include "tests/fuzz/targets/fuzz_target.h"
#include "tests/fuzz/targets/some_params.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/testing.h"

#include <QScopeGuard>

namespace countersign::testing {
namespace {

using sql::Dialect;
using sql::Effect;

// A statement that never ends is stopped after a fifth of a second.
Limits briefLimits()
{
    return {.timeout = std::chrono::seconds(1),
            .start = Limits::Clock::now() - std::chrono::milliseconds(800)};
}

class FirstRows final : public RowSink {
public:
    void begin(std::span<const Column>) override {}
    bool add(std::span<const Cell> row) override
    {
        rows.push_back(dataOf(row));
        return rows.size() < 100;
    }

    std::vector<Data> rows;
};

void checkTokensCover(std::string_view text, std::span<const sql::Token> tokens)
{
    const char *covered = text.begin();
    const auto skipSpaceTo = [&covered](const char *place) {
        expect(covered <= place
                   && std::string_view(covered, place).find_first_not_of(" \t\n\v\f\r")
                          == std::string_view::npos,
               "only space lies between tokens");
    };
    for (const sql::Token &token : tokens) {
        expect(!token.text.empty(), "no token is empty");
        skipSpaceTo(token.text.begin());
        covered = token.text.end();
    }
    skipSpaceTo(text.end());
}

std::optional<sql::Admitted> admitAsAnything(Dialect dialect, std::string_view text)
{
    const auto tokens = sql::tokenize(dialect, text);
    if (!tokens)
        return std::nullopt;
    checkTokensCover(text, *tokens);
    const sql::Statement statement = withSomeParams(dialect, text);
    const auto read = sql::admit(dialect, statement, Effect::Read);
    const auto write = sql::admit(dialect, statement, Effect::Write);
    const bool isAdmin =
        sql::isAdminStatement(dialect, text) && sql::admitAdmin(dialect, statement).has_value();
    expect(int(read.has_value()) + int(write.has_value()) + int(isAdmin) <= 1,
           "a statement is of one kind");
    if (!read && !write)
        return std::nullopt;
    const sql::Admitted &admitted = read ? *read : *write;
    const auto again = sql::admit(dialect, {admitted.text}, admitted.effect);
    expect(again && again->text == admitted.text && again->verb == admitted.verb,
           "the text for the engine passes the gate as the same statement",
           admitted.text + "\n" + problemOf(again));
    return admitted;
}

// What sessions and previews read in a statement once it is admitted.
void parseFurther(Dialect dialect, const sql::Admitted &statement)
{
    const sql::TokenList tokens = must(sql::TokenList::of(dialect, statement.text));
    if (statement.effect == Effect::Write && dialect != Dialect::Odbc)
        std::ignore = sql::parseDml(dialect, tokens);
    if (dialect == Dialect::PostgreSql) {
        std::ignore = sql::sensitiveViewsIn(tokens);
        std::ignore = sql::isSummaryOrWithin(tokens, 10);
        std::ignore = sql::takesLimitAtItsEnd(tokens);
    } else if (dialect == Dialect::MySql) {
        std::ignore = sql::screenMySqlBareNames("mysql", statement.text);
        std::ignore = sql::showsOtherMySqlSessions(statement.text);
    }
}

// SQLite's own parser is the second opinion.
void expectNoDispute(const Result<> &outcome)
{
    expect(!problemOf(outcome).starts_with("SQLite "), "SQLite reads a statement as the gate does",
           problemOf(outcome));
}

class SqlTarget final : public FuzzTarget {
public:
    SqlTarget()
    {
        m_database.run(readFile(testFile("fuzz/seeds/schema.sql")).toStdString());
        const Dsn dsn = must(parseDsn(m_database.dsn()));
        m_reader = must(openSession(dsn, {Effect::Read}, {}));
        m_writer = must(openSession(dsn, {Effect::Write}, {}));
        for (const Row &table :
             must(m_reader->collect("SELECT name FROM sqlite_schema WHERE type = 'table'", {}, {})))
            m_startingRows[table.text(0)] = rowsOf(*m_reader, table.text(0));
    }

    std::vector<std::string> seeds() const override
    {
        std::vector<std::string> seeds = entriesOf("fuzz/seeds/sql.txt");
        for (const char *file : {"data/reads.jsonl", "data/refusals.jsonl"}) {
            for (const std::string &line : entriesOf(file))
                seeds.emplace_back(stringMember(Json::parse(line), "sql"));
        }
        for (const std::string &line : entriesOf("data/previews.txt")) {
            if (line.starts_with("write "))
                seeds.push_back(line.substr(6));
        }
        return seeds;
    }

    bool run(std::string_view input) override
    {
        bool wasPreviewed = false;
        for (const Dialect dialect :
             {Dialect::PostgreSql, Dialect::MySql, Dialect::Odbc, Dialect::Sqlite}) {
            const std::optional<sql::Admitted> statement = admitAsAnything(dialect, input);
            if (!statement)
                continue;
            parseFurther(dialect, *statement);
            if (dialect != Dialect::Sqlite)
                continue;
            if (FirstRows sink; statement->effect == Effect::Read)
                expectNoDispute(m_reader->read(*statement, sink, briefLimits()));
            else
                wasPreviewed = preview(*statement) && tryOut(*statement);
        }
        return wasPreviewed;
    }

private:
    static std::vector<Data> rowsOf(Session &session, const std::string &table)
    {
        FirstRows sink;
        must(session.read({"SELECT * FROM " + table}, sink, {}));
        return sink.rows;
    }

    bool preview(const sql::Admitted &statement)
    {
        const Result<> prepared = m_writer->check(statement, briefLimits());
        expectNoDispute(prepared);
        if (!prepared)
            return false;
        m_previewing.use(*m_reader, briefLimits(), statement.params);
        Result<Forecast> forecast = forecastOf(m_previewing, statement, {});
        if (!forecast)
            return false;
        PreviewBuilder builder(1);
        builder.add(m_previewing, *forecast);
        expect(!builder.finish().headline.empty(), "a preview has a headline");
        return forecast->isAvailable();
    }

    // As after an approval, and then rolled back. False where the product would not commit.
    bool tryOut(const sql::Admitted &statement)
    {
        must(m_writer->begin({}, Session::OnRace::Conflict));
        const auto rollBack = qScopeGuard([this] { m_writer->rollback(); });
        m_writing.use(*m_writer, briefLimits(), statement.params);
        Result<Forecast> forecast = forecastOf(m_writing, statement, {});
        if (!forecast || !forecast->isAvailable())
            return false;
        FirstRows unused;
        const auto observation = runAndObserve(m_writing, statement, *forecast, unused, true);
        if (!observation || !observation->agrees())
            return false;
        if (forecast->rows.isComplete && !forecast->hasUnseenEffects)
            checkNothingElseChanged(forecast->rows.kept);
        return true;
    }

    void checkNothingElseChanged(const Changes &foreseen)
    {
        for (const auto &[table, before] : m_startingRows) {
            const std::vector<Data> after = rowsOf(*m_writer, table);
            std::vector<Data> expected = before;
            size_t written = 0;
            for (const Change &change : foreseen) {
                if (change.table->title != table)
                    continue;
                std::erase(expected, change.before);
                written += change.isDelete() ? 0 : 1;
            }
            const bool mayBeCut = after.size() == 100;
            const auto isKept = [&after](const Data &row) { return contains(after, row); };
            expect(mayBeCut
                       || (after.size() == expected.size() + written
                           && std::ranges::all_of(expected, isKept)),
                   "a verified write changes only the rows that were foreseen", table);
        }
    }

    SqliteDatabase m_database;
    std::unique_ptr<Session> m_reader;
    std::unique_ptr<Session> m_writer;
    // Kept, since describing the tables would take most of each input's time.
    Workbench m_previewing{Dialect::Sqlite, Workbench::Mode::Preview};
    Workbench m_writing{Dialect::Sqlite, Workbench::Mode::Transaction};
    std::map<std::string, std::vector<Data>> m_startingRows;
};

} // namespace

std::unique_ptr<FuzzTarget> makeSqlTarget()
{
    return std::make_unique<SqlTarget>();
}

} // namespace countersign::testing
