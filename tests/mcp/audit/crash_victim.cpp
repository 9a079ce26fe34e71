#include "mcp/approval/write_desk.h"
#include "mcp/audit/audit_log.h"
#include "tests/mcp/audit/log_fixture.h"
#include "tests/support/test_server.h"

#include <future>

namespace countersign::testing {

// Not a test: the process that crash_test starts and kills. It writes without end, and prints the
// id of each write before approving it.
class CrashVictim : public QObject {
    Q_OBJECT

private slots:
    void writeUntilKilled()
    {
        ScriptedApprover approver;
        const auto service =
            must(Service::open(must(Home::open(qEnvironmentVariable("VICTIM_HOME"))), {approver}));
        service->apply({.connections = {
                            {.name = "db", .dsnEnv = "VICTIM_DSN", .mode = QueryMode::ReadWrite}}});
        const CallContext call{
            .caller = std::make_shared<Caller>(Caller{.name = "agent", .scopes = {"mcp:write"}}),
            .operation = "execute_write_query"};
        const std::int64_t first = qEnvironmentVariableIntValue("VICTIM_FIRST");
        for (std::int64_t number = first; number < first + 1000; ++number) {
            std::promise<bool> hasFailed;
            service->writes().submit(
                call,
                {.statements = {{"INSERT INTO marks VALUES (?, 1)", {number}},
                                {"INSERT INTO marks VALUES (?, 2)", {number}}}},
                [&](const WriteOutcome &outcome) { hasFailed.set_value(outcome.isError); });
            const auto asked = approver.next();
            // As after a reply of `pending`, which takes longer than the log does.
            must(service->audit().recordNow(loggedRead("SELECT 1")));
            fmt::print(stderr, "write {} {}\n", asked.request->id, number);
            asked.approve();
            QVERIFY(!hasFailed.get_future().get());
        }
    }
};

COUNTERSIGN_TEST(CrashVictim)

} // namespace countersign::testing

#include "crash_victim.moc"
