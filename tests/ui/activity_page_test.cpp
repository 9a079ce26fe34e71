#include "mcp/approval/allowances.h"
#include "mcp/audit/audit_log.h"
#include "tests/support/sqlite_database.h"
#include "tests/ui/window_fixture.h"
#include "ui/activity/activity_model.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QFileDialog>
#include <QMenu>
#include <QScrollBar>
#include <QTableView>

namespace countersign::testing {

class ActivityPageTest : public WindowFixture {
    Q_OBJECT

    using Column = ui::ActivityModel::Column;

    std::unique_ptr<SqliteDatabase> m_shop;
    QTableView *m_table = nullptr;

    void openPage()
    {
        m_shop = std::make_unique<SqliteDatabase>();
        m_shop->run("CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER);"
                    "INSERT INTO t VALUES (1, 10), (2, 20)");
        qputenv("ACTIVITY_TOKEN", "secret");
        const Json connection{{"name", "shop"},
                              {"dsn", m_shop->dsn()},
                              {"query_mode", "read-write"},
                              {"environment", "staging"}};
        const Json client{
            {"name", "ci"}, {"token_env", "ACTIVITY_TOKEN"}, {"scopes", {"mcp:read", "mcp:write"}}};
        open(QByteArray::fromStdString(Json{{"version", 1},
                                            {"port", 0},
                                            {"approval_wait_seconds", 0},
                                            {"connections", Json::array({connection})},
                                            {"clients", Json::array({client})}}
                                           .dump()));
        press(window(), "Activity");
        VERIFY_SHOWS(window(), "Nothing has happened yet");
        QVERIFY(!call("secret", "execute_query", {{"query", "SELECT 1"}}).isError);
        m_table = named<QTableView>(window(), "Calls and changes");
        new QAbstractItemModelTester(m_table->model(), m_table);
    }

    QString cell(int row, Column column) const
    {
        return m_table->model()->index(row, column).data().toString();
    }

    QString lines() const
    {
        QStringList all;
        for (int row = 0; row < m_table->model()->rowCount(); ++row)
            all << cell(row, Column::Outcome) + ": " + cell(row, Column::What);
        return all.join(" | ");
    }

    void click(int row, Column column) const
    {
        QTest::mouseClick(m_table->viewport(), Qt::LeftButton, {},
                          m_table->visualRect(m_table->model()->index(row, column)).center());
    }

    // An approval is ignored until the preview has come.
    void decide(const Decision &decision) const
    {
        QTRY_VERIFY(!m_state->approvals().entries().empty()
                    && m_state->approvals().entries().front().preview);
        m_state->approvals().decide(m_state->approvals().entries().front().request->id, decision);
    }

    void sendWrite() const
    {
        QCOMPARE(call("secret", "execute_write_query",
                      {{"query", "UPDATE t SET n = ? WHERE id = 1"}, {"params", {11}}})
                     .status(),
                 "pending");
    }

private slots:
    void followsCallsAndFiltersThem()
    {
        openPage();
        QVERIFY(
            call("secret", "execute_query", {{"query", "SELECT '<b>\u202E' FROM gone"}}).isError);
        QTRY_COMPARE(lines(), "Failed: SELECT '<b>‹U+202E›' FROM gone | Done: SELECT 1");
        QTRY_COMPARE(named(window(), "Calls over time")->accessibleDescription(),
                     "1 read, 0 requests to write, 1 refused or failed");

        click(0, Column::What);
        VERIFY_SHOWS(window(), "no such table: gone");
        QCOMPARE(unnamedControls(window()), QStringList());

        named<QComboBox>(window(), "Show")->setCurrentText("Problems");
        QTRY_COMPARE(m_table->model()->rowCount(), 1);
        type(window(), "Search the log", "select 1");
        VERIFY_SHOWS(window(), "Nothing matches");
        press(window(), "Clear the filters");
        QTRY_COMPARE(m_table->model()->rowCount(), 2);
        press(window(), "Verify");
        VERIFY_SHOWS(window(), "The chain of 2 entries is sound.");
    }

    void holdsStillWhileOlderLinesAreRead()
    {
        openPage();
        const auto record = [this](const std::string &detail) {
            m_state->service().audit().record(
                {.statements = "[]", .outcome = "ok", .detail = detail});
        };
        for (int i = 0; i < 250; ++i)
            record(std::to_string(i));
        QTRY_COMPARE(cell(0, Column::What), "249");

        QTRY_COMPARE((m_table->scrollToBottom(), m_table->model()->rowCount()), 251);
        record("newer");
        auto *newest = named(window(), "Show the newest");
        QCOMPARE(cell(0, Column::What), "249");

        QTest::mouseClick(newest, Qt::LeftButton);
        QTRY_COMPARE(cell(0, Column::What), "newer");
    }

    void exportsWhatTheFiltersMatch()
    {
        openPage();
        QVERIFY(!call("secret", "list_tables").isError);
        QTRY_COMPARE(m_table->model()->rowCount(), 2);
        type(window(), "Search the log", "list_tab");

        named(window(), "Export")->findChild<QMenu *>()->actions().at(1)->trigger();
        emit window() -> findChild<QFileDialog *>()->fileSelected(m_folder->filePath("out.csv"));

        VERIFY_SHOWS(window(), "Exported 1 entry.");
        QVERIFY(readFile(m_folder->filePath("out.csv")).contains("\"list_tables\""));
    }

    void undoesAWriteWithOneClick()
    {
        openPage();
        sendWrite();
        QTRY_COMPARE(lines(), "Waiting: UPDATE t SET n = ? WHERE id = 1 | Done: SELECT 1");
        QCOMPARE(cell(0, Column::Undo), "");
        decide(Decision::approvedByPerson());
        QTRY_COMPARE(cell(0, Column::Undo), "Undo");

        click(0, Column::Undo);
        decide({});
        VERIFY_SHOWS(window(), "The undo was not approved");
        VERIFY_SHOWS(window(), "-- params: [11]");
        QCOMPARE(m_shop->run("SELECT n FROM t WHERE id = 1"), "11");

        press(window(), "Undo this write");
        decide(Decision::approvedByPerson());
        VERIFY_SHOWS(window(), "The write is undone.");
        QCOMPARE(m_shop->run("SELECT n FROM t WHERE id = 1"), "10");
        QTRY_COMPARE(cell(2, Column::Outcome), "Undone");
        QCOMPARE(cell(2, Column::Undo), "");
        QVERIFY(lines().startsWith("Committed: Undo of UPDATE t SET"));

        press(window(), "Start");
        press(window(), "Activity");
        QVERIFY(!visibleText(window()).contains("The write is undone."));
    }

    void showsAnAllowanceUntilItIsRevoked()
    {
        openPage();
        sendWrite();
        decide({.kind = Decision::Kind::Approved, .grantsAllowance = true});
        press(window(), "Start");
        VERIFY_SHOWS(window(), "ci may write to shop without asking.");
        VERIFY_SHOWS(window(), "15 min left");

        press(window(), "Revoke the allowance of ci on shop");

        QVERIFY(m_state->service().allowances().all().empty());
        QTRY_VERIFY(!visibleText(window()).contains("without asking"));
    }
};

COUNTERSIGN_TEST(ActivityPageTest)

} // namespace countersign::testing

#include "activity_page_test.moc"
