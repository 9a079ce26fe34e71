#pragma once

#include "tests/support/test_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

// What every engine must do. Each engine's test derives from this and adds what is its own.
class EngineContract : public QObject {
    Q_OBJECT

protected:
    struct Engine {
        std::unique_ptr<TestDatabase> database;
        std::string caseName;     // Its name in tests/data/*.jsonl.
        std::string setUpScript;  // Runs after the table t is made, before each test.
        std::string endlessQuery; // Gives rows for ever.
        std::string slowValue; // An expression that takes a minute or more, and gives an integer.
    };

    [[nodiscard]] virtual Engine startEngine() = 0;
    // Whether the engine is still working on `slowValue`.
    [[nodiscard]] virtual bool isRunningSlowStatement() = 0;
    // For an engine that borrows another's cases: the case as it applies here, if it does.
    [[nodiscard]] virtual std::optional<Json> adaptedRead(Json testCase) const { return testCase; }
    [[nodiscard]] virtual std::optional<Json> adaptedRefusal(Json testCase) const
    {
        return testCase;
    }
    // How the product reaches the database.
    [[nodiscard]] virtual std::string dsn() const { return database().dsn(); }

    [[nodiscard]] TestDatabase &database() const { return *m_engine.database; }
    [[nodiscard]] TestServer &server() const { return *m_server; }
    void setLimit(int ConnectionSettings::*limit, int value);
    // Whether t holds exactly what it started with.
    [[nodiscard]] bool isUntouched() const;

private slots:
    void initTestCase();
    void init();
    void cleanup();
    void cleanupTestCase();

    void answersReads_data();
    void answersReads();
    void refuses_data();
    void refuses();
    void bindsEveryKindOfParameter();
    void capsAnEndlessResult();
    void stopsAtTheTimeLimit();
    void stopsWhenTheClientLeaves();
    void lateCancelsNeverHitTheNextCall();
    void reportsTheEnginesError();
    void commitsOnlyAfterApproval();
    void refusesAWriteThatCannotBePrepared();
    void commitsAListWholeOrNotAtAll();
    void neverCommitsACancelledWrite();
    void describesKeysAndIndexes();
    void suggestsNearNames();

private:
    void addCases(const QString &file, std::optional<Json> (EngineContract::*adapt)(Json) const);

    Engine m_engine;
    std::unique_ptr<TestServer> m_server;
};

} // namespace countersign::testing
