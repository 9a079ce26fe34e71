#pragma once

#include "tests/support/test_database.h"
#include "tests/support/test_server.h"

#include <future>

namespace countersign::testing {

// A row as the engine itself prints it; nothing for NULL.
using PrintedRow = std::vector<std::optional<std::string>>;

struct PrintedTable {
    std::vector<std::string> columns;
    std::vector<PrintedRow> rows; // Sorted.

    bool operator==(const PrintedTable &) const = default;
};

using Printout = std::map<std::string, PrintedTable>;

// The real server on one engine, and a second way to that database which owes nothing to the
// product.
class WriteRig {
public:
    // A write that waits for its decision.
    struct Waiting {
        std::future<std::string> reply;
        ScriptedApprover::Asked asked;

        [[nodiscard]] const Preview &preview() const { return *asked.preview; }
    };

    struct Undoing {
        std::shared_ptr<const Preview> preview; // Null if nobody was asked.
        ToolReply reply;
    };

    static constexpr const char *engines[] = {"sqlite", "postgresql", "mariadb"};

    // Started when it is first wanted, and kept until stopAll().
    [[nodiscard]] static WriteRig &of(const std::string &engine);
    static void stopAll();
    // For a test whose data has the column "engine".
    static void addEngineRows(const std::vector<std::string> &some = {std::begin(engines),
                                                                      std::end(engines)});
    [[nodiscard]] static WriteRig &ofCurrentRow();
    explicit WriteRig(std::string engine);

    [[nodiscard]] const std::string &engine() const { return m_engine; }
    [[nodiscard]] TestServer &server() const { return *m_server; }
    [[nodiscard]] std::string dsn() const { return m_database->dsn(); }
    [[nodiscard]] std::string odbcDsn() const;
    std::string run(const std::string &script) const { return m_database->run(script); }

    // An empty database, filled by `script`.
    void reset(const std::string &script);
    // The fixture that data/previews.txt describes. In `more`, COUNTER is the type of a key that
    // counts.
    void resetToMusic(const std::string &more = {});
    // Another writer, who has run `sql` and not yet committed.
    [[nodiscard]] std::unique_ptr<Session> beginRival(const std::string &sql) const;
    // From now until reset(), the server signs in as "clerk", who has no rights yet.
    void useClerk();
    [[nodiscard]] Printout printout() const { return printer()(); }
    // Quicker, for as long as the tables keep their columns.
    [[nodiscard]] std::function<Printout()> printer() const;

    [[nodiscard]] Waiting ask(const std::string &sql, const Json &params = Json::array()) const;
    [[nodiscard]] Waiting ask(const std::vector<std::string> &statements) const;
    // The reply; or nothing if the person is asked again, and then `write` has the new preview.
    [[nodiscard]] std::optional<ToolReply>
    approve(Waiting &write, const Decision &approval = Decision::approvedByPerson()) const;
    // Approves it, unless it is refused. `meanwhile` runs first.
    [[nodiscard]] Undoing undo(const std::string &id,
                               const std::function<void()> &meanwhile = {}) const;

private:
    [[nodiscard]] Waiting send(std::vector<sql::Statement> statements) const;
    [[nodiscard]] std::optional<ToolReply> outcomeOf(Waiting &write) const;
    void connectTo(const std::string &dsn);

    const std::string m_engine;
    std::unique_ptr<TestDatabase> m_database;
    std::unique_ptr<TestServer> m_server;
};

// "id=1 name='a'→'b'" for each row, with + before an inserted and - before a deleted one. What is
// set at the commit is in <>, and what is unconverted has a ~.
[[nodiscard]] std::string gridOf(const Preview::Section &section);
[[nodiscard]] std::string textOf(const Printout &printout);

} // namespace countersign::testing
