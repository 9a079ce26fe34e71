#include "mcp/base/text.h"
#include "tests/mcp/database/postgresql_contract.h"
#include "tests/support/sqlite_database.h"

#include <QDir>

namespace countersign::testing {

class OdbcTest : public PostgreSqlContract {
    Q_OBJECT

    std::string dsn() const override { return postgres().odbcDsn(); }

    std::optional<Json> adaptedRead(Json testCase) const override
    {
        return testCase.value("portable", true) ? std::optional(testCase) : std::nullopt;
    }

    // The stricter rules often find another cause first.
    std::optional<Json> adaptedRefusal(Json testCase) const override
    {
        testCase.erase("names");
        return testCase;
    }

    static QFileInfoList driverLogs()
    {
        const QString ours = QString("*%1.log").arg(QCoreApplication::applicationPid());
        return QDir("/tmp").entryInfoList({"psqlodbc_" + ours, "mylog_" + ours});
    }

public:
    // Whatever it is told, the driver notes there that a connection has closed.
    ~OdbcTest() override
    {
        for (const QFileInfo &log : driverLogs())
            QFile::remove(log.filePath());
    }

private slots:
    void readsLongValuesWhole()
    {
        setLimit(&ConnectionSettings::maxResultBytes, 1'000'000);
        std::string text = "\xEF\xBB\xBF";
        for (int i = 0; i < 20'000; ++i)
            text += "😀é";

        const ToolReply reply =
            server().query("SELECT CAST(? AS text), convert_to(?, 'UTF8')", {text, text});

        QCOMPARE(reply.error(), "");
        QVERIFY(reply.rows().at(0) == Json::array({text, "\\x" + toHex(text)}));
    }

    void keepsNamesTypesAndOrderWhenItAsksForText()
    {
        const ToolReply reply = server().query("SELECT id AS \"é\", date '2024-01-01' + id AS "
                                               "\"é\" FROM t WHERE id < ? ORDER BY id DESC -- x",
                                               {3});

        QCOMPARE(reply.json.at("columns"), Json::array({"é", "é"}));
        QCOMPARE(reply.json.at("column_types"), Json::array({"int4", "date"}));
        QCOMPARE(reply.rows(), Json::parse(R"([[2, "2024-01-03"], [1, "2024-01-02"]])"));
    }

    void overridesOptionsThatWouldWeakenIt()
    {
        const TestServer lax(dsn()
                             + ";Protocol=7.4-2;BoolsAsChar=1;LFConversion=1;UseDeclareFetch=1;"
                               "UseServerSidePrepare=0;TrueIsMinus1=1;");

        QCOMPARE(lax.query("SELECT true, chr(10)").rows(), Json::parse(R"([[true, "\n"]])"));
        VERIFY_CONTAINS(lax.query("SELECT wipe()").error(), "read-only");
    }

    void keepsTheDriverFromLogging()
    {
        QCOMPARE(server().query("SELECT 'confidential'").error(), "");
        for (const QFileInfo &log : driverLogs()) {
            const QByteArray content = readFile(log.filePath());
            QVERIFY(!content.contains(PostgreSqlServer::password)
                    && !content.contains("confidential"));
        }
    }

    void pairsTwoKeysToOneTable()
    {
        database().run("CREATE TABLE s.p (a int, b numeric(8, 2), PRIMARY KEY (a, b));"
                       "CREATE TABLE s.c (w int, x numeric(8, 2), y int, z numeric(8, 2),"
                       "  FOREIGN KEY (w, x) REFERENCES s.p, FOREIGN KEY (y, z) REFERENCES s.p);"
                       "CREATE MATERIALIZED VIEW s.m AS SELECT 1 AS n;"
                       "CREATE TABLE s.q (id int) PARTITION BY RANGE (id)");

        const Json table = server().call("describe_table", {{"table_name", "s.c"}}).json;

        QCOMPARE(table.at("columns").at(1).at("type"), Json("numeric(8,2)"));
        QCOMPARE(table.at("foreign_keys").size(), size_t(2));
        QCOMPARE(table.at("foreign_keys").at(1).at("columns"), Json::array({"y", "z"}));
        QCOMPARE(server().call("list_tables", {{"pattern", "s.*"}}).rows().size(), size_t(4));
        VERIFY_CONTAINS(server().call("list_functions").text, "wipe");
    }

    void namesAMissingDriver()
    {
        VERIFY_CONTAINS(TestServer("odbc:Driver={No such}").query("SELECT 1").error(),
                        "Install the driver");
    }

    void worksWithADatabaseThatItDoesNotKnow()
    {
        SqliteDatabase file;
        file.run("CREATE TABLE u (id integer PRIMARY KEY, v varchar(9), b blob);"
                 "INSERT INTO u VALUES (1, 'é', x'00ff'), (2, '', NULL), (3, NULL, NULL)");
        TestServer other("odbc:Driver=SQLite3;Database=" + file.path().toStdString());
        other.settings.connections.front().maxRows = 2;
        other.apply();

        const ToolReply read = other.query("SELECT * FROM u WHERE id > ?", {0});
        QCOMPARE(read.error(), "");
        QCOMPARE(read.rows(), Json::parse(R"([[1, "é", "\\x00ff"], [2, "", null]])"));
        QCOMPARE(read.json.at("truncated"), Json(true));
        QCOMPARE(other.call("describe_table", {{"table_name", "u"}}).json.at("primary_key"),
                 Json({"id"}));

        const Json remove{{"query", "DELETE FROM u WHERE id > ?"}, {"params", {1}}};
        const Json clash{{"query", "INSERT INTO u (id) VALUES (1)"}};
        QCOMPARE(other.write({{"statements", {remove, clash}}}).status(), "failed");
        QCOMPARE(file.run("SELECT count(*) FROM u"), "3");
        QCOMPARE(other.write(remove).json.at("row_count"), Json(2));
        QCOMPARE(file.run("SELECT count(*) FROM u"), "1");
    }
};

COUNTERSIGN_TEST(OdbcTest)

} // namespace countersign::testing

#include "odbc_test.moc"
