#include "mcp/transport/bridge.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

#include <QLocalSocket>

namespace countersign::testing {

// A client of the socket that the bridge talks to.
class LineClient {
public:
    LineClient(const Home &home, const std::string &token)
    {
        m_socket.connectToServer(qt(LocalSocketAddress(home.socketFile()).name()));
        send(Greeting{token}.toLine());
    }

    void send(const std::string &bytes)
    {
        m_socket.write(bytes.data(), qint64(bytes.size()));
        while (m_socket.bytesToWrite() > 0 && m_socket.waitForBytesWritten()) {
        }
    }

    void request(int id, const std::string &method, const Json &params = Json::object())
    {
        send(Json{{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}}.dump()
             + "\r\n");
    }

    Json receive()
    {
        while (!m_socket.canReadLine() && m_socket.waitForReadyRead()) {
        }
        return Json::parse(m_socket.readLine().toStdString(), nullptr, false);
    }

    Json initialize()
    {
        request(0, "initialize");
        return receive();
    }

    void disconnect() { m_socket.abort(); }

private:
    QLocalSocket m_socket;
};

class LocalSocketTest : public QObject {
    Q_OBJECT

    SqliteDatabase m_database;
    std::unique_ptr<TestServer> m_server;
    const Json m_write{{"name", "execute_write_query"},
                       {"arguments", {{"query", "DELETE FROM t"}}}};

private slots:
    void initTestCase() { m_database.run("CREATE TABLE t (id); INSERT INTO t VALUES (1)"); }

    void init()
    {
        m_server = std::make_unique<TestServer>(m_database.dsn());
        must(m_server->service->listenForBridges());
    }

    void isForTheUserAlone()
    {
        QCOMPARE(QFile::permissions(m_server->home.socketFile()) & 0x77, QFile::Permissions());
    }

    void needsATokenForEveryMessage()
    {
        VERIFY_CONTAINS(LineClient(m_server->home, "wrong").initialize().dump(),
                        "does not know this token");
        LineClient client(m_server->home, "agent");
        QVERIFY(client.initialize().contains("result"));

        m_server->settings.clients.clear();
        m_server->apply();
        client.request(1, "tools/list");

        Json message = client.receive();
        while (message.contains("method"))
            message = client.receive();
        VERIFY_CONTAINS(message.dump(), "does not know this token");
    }

    void goesOnAfterLinesItCannotUse()
    {
        LineClient client(m_server->home, "agent");
        client.send("\n  \nnot json\n" + std::string(5 << 20, 'x') + "\n");
        QCOMPARE(client.receive().at("error").at("code"), Json(-32700));
        VERIFY_CONTAINS(client.receive().dump(), "4 MiB");
        QVERIFY(client.initialize().contains("result"));
    }

    void readsWhileAWriteWaitsAndCancelsItSilently()
    {
        LineClient client(m_server->home, "agent");
        client.initialize();
        client.request(1, "tools/call", m_write);
        const auto asked = m_server->approver.next();
        client.request(2, "tools/call",
                       {{"name", "execute_query"}, {"arguments", {{"query", "SELECT 1"}}}});
        QCOMPARE(client.receive().at("id"), Json(2));

        client.send(
            R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}})"
            "\n");

        QTRY_COMPARE(m_server->approver.openCount(), size_t(0));
        asked.approve();
        client.request(3, "ping");
        QCOMPARE(client.receive().at("id"), Json(3));
        m_server.reset();
        QCOMPARE(m_database.run("SELECT count(*) FROM t"), "1");
    }

    void withdrawsAWriteWhenTheClientLeaves()
    {
        LineClient client(m_server->home, "agent");
        client.initialize();
        client.request(1, "tools/call", m_write);
        std::ignore = m_server->approver.next();

        client.disconnect();

        QTRY_COMPARE(m_server->approver.openCount(), size_t(0));
    }

    void worksInAHomeWithALongPath()
    {
        const Home home = must(Home::open(m_server->folder.filePath(QString(200, 'x'))));
        ScriptedApprover approver;
        const auto service = must(Service::open(home, {approver}));
        service->apply(m_server->settings);
        must(service->listenForBridges());

        QVERIFY(LineClient(home, "agent").initialize().contains("result"));
    }
};

COUNTERSIGN_TEST(LocalSocketTest)

} // namespace countersign::testing

#include "local_socket_test.moc"
