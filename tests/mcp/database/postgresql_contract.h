#pragma once

#include "tests/mcp/database/engine_contract.h"
#include "tests/support/postgresql_server.h"

namespace countersign::testing {

// What must hold for a PostgreSQL server, whether it is reached through libpq or through ODBC.
class PostgreSqlContract : public EngineContract {
    Q_OBJECT

protected:
    Engine startEngine() override;
    bool isRunningSlowStatement() override;

    [[nodiscard]] PostgreSqlServer &postgres() const;
    // The connection under test, but with another port or password.
    [[nodiscard]] std::string dsnWithPort(int port) const;
    [[nodiscard]] std::string dsnWithPassword(const std::string &password) const;

private slots:
    void returnsWithoutWaitingForRowsPastTheCap_data();
    void returnsWithoutWaitingForRowsPastTheCap();
    void reportsAnErrorAfterSomeRows();
    void reportsCodeDetailAndHint();
    void overridesTheDatabasesDefaults();
    void leavesNoStateBehind();
    void readsCannotWriteInsideATransaction();
    void checkingAWriteRunsNothing();
    void returnsWrittenRows();
    void readsAfterARestart();
    void reportsALostCommitAsUnknown();
    void reportsARefusedCommitAsFailed();
    void hidesViewsThatShowACredential();
    void keepsThePasswordOutOfRepliesAndTheLog();
    void describesAwkwardNames();
};

} // namespace countersign::testing
