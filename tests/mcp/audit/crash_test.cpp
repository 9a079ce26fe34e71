#include "mcp/approval/write_desk.h"
#include "mcp/audit/audit_store.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

#include <QElapsedTimer>
#include <QProcess>
#include <QRandomGenerator>

#include <thread>

namespace countersign::testing {

class CrashTest : public QObject {
    Q_OBJECT

    // Lets one write through to learn how long one takes, and kills the process that far into the
    // next. Returns the lines that name its writes.
    static QByteArrayList killWhileWriting(double share)
    {
        QProcess victim;
        victim.setReadChannel(QProcess::StandardError);
        victim.start(QCoreApplication::applicationFilePath(), {"crash_victim"});
        QByteArrayList writes;
        const auto takeLines = [&] {
            while (victim.canReadLine()) {
                if (const QByteArray line = victim.readLine().trimmed(); line.startsWith("write "))
                    writes.append(line);
            }
        };
        QElapsedTimer oneWrite;
        while (writes.size() < 2 && victim.waitForReadyRead(60'000)) {
            takeLines();
            if (!writes.isEmpty() && !oneWrite.isValid())
                oneWrite.start();
        }
        if (writes.size() < 2)
            qFatal("The victim did not write: %s", victim.readAllStandardOutput().constData());
        std::this_thread::sleep_for(std::chrono::nanoseconds(oneWrite.nsecsElapsed()) * share);
        victim.kill();
        victim.waitForFinished();
        takeLines();
        return writes;
    }

private slots:
    void theLogAgreesWithTheDatabaseAfterAKill()
    {
        const int rounds = std::max(40, qEnvironmentVariableIntValue("COUNTERSIGN_KILLS"));
        SqliteDatabase database;
        database.run(
            "CREATE TABLE marks (number INTEGER, half INTEGER, PRIMARY KEY (number, half))");
        const QTemporaryDir folder;
        const Home home = must(Home::open(folder.path()));
        qputenv("VICTIM_HOME", folder.path().toUtf8());
        qputenv("VICTIM_DSN", database.dsn().c_str());
        const CallContext call{.caller = std::make_shared<Caller>(Caller{.name = "agent"})};
        QRandomGenerator random(9);
        std::map<std::string, int> endings;
        int rowsSeen = 0;

        for (int round = 0; round < rounds; ++round) {
            qputenv("VICTIM_FIRST", QByteArray::number(round * 1000));
            const QByteArrayList writes = killWhileWriting(random.generateDouble());

            QCOMPARE(
                problemOf(
                    must(AuditStore::open(home.auditFile(), AuditStore::Access::Read))->verify()),
                "");
            ScriptedApprover approver;
            const auto service = must(Service::open(home, {approver}));
            std::string ending;
            for (const QByteArray &line : writes) {
                const QByteArrayList words = line.split(' ');
                std::string status;
                service->writes().awaitStatus(
                    call, words[1].toStdString(), [&status](const WriteOutcome &outcome) {
                        status = stringMember(Json::parse(outcome.json), "status");
                    });
                const std::string rows = database.run("SELECT count(*) FROM marks WHERE number = "
                                                      + words[2].toStdString());
                ending = fmt::format("{} with {} rows", status, rows);
                QVERIFY2(
                    QStringList({"committed with 2 rows", "unknown with 2 rows",
                                 "unknown with 0 rows", "failed with 0 rows", "denied with 0 rows"})
                        .contains(qt(ending)),
                    ending.c_str());
                rowsSeen += std::stoi(rows);
            }
            ++endings[ending];
        }

        QCOMPARE(database.run("SELECT count(*) FROM marks"), std::to_string(rowsSeen));
        for (const auto &[ending, count] : endings)
            qInfo("%d kills left a write %s", count, ending.c_str());
    }
};

COUNTERSIGN_TEST(CrashTest)

} // namespace countersign::testing

#include "crash_test.moc"
