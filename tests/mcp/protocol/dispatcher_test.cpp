#include "mcp/protocol/dispatcher.h"
#include "mcp/protocol/revisions.h"
#include "tests/support/testing.h"

namespace countersign::testing {

class DispatcherTest : public QObject {
    Q_OBJECT

    struct Witness final : Exchange {
        QStringList events;

        void notify(std::string) override {}
        void respond(std::string, int) override { events << "responded"; }
        void acknowledge() override {}
        void abandon() override {}
    };

private slots:
    void tellsItsObserverBeforeTheClient_data()
    {
        QTest::addColumn<QString>("tool");
        QTest::newRow("a success") << "greet";
        QTest::newRow("a failure") << "unknown";
    }

    // Else a client's next call could reach the audit log first.
    void tellsItsObserverBeforeTheClient()
    {
        QFETCH(QString, tool);
        const auto witness = std::make_shared<Witness>();
        EventLoop loop;
        Dispatcher dispatcher(
            loop, [&](const CallContext &, std::string_view) { witness->events << "observed"; });
        Registry registry;
        QVERIFY(registry.add(Tool{.name = "greet",
                                  .inputSchemaJson = Json{{"type", "object"}}.dump(),
                                  .call = [](const auto &, const auto &, const auto &reply) {
                                      reply(ToolResult::text("Hello"));
                                  }}));
        dispatcher.setRegistry(std::move(registry));
        const Json requestMeta{{meta::protocolVersion, revision::modern},
                               {meta::clientCapabilities, Json::object()}};
        const Json request{{"jsonrpc", "2.0"},
                           {"id", 1},
                           {"method", "tools/call"},
                           {"params", {{"name", tool.toStdString()}, {"_meta", requestMeta}}}};
        const Peer peer{std::make_shared<Caller>(), {}, "stdio", std::make_shared<ClientSession>()};

        dispatcher.receive(request, peer, nullptr, witness).work();

        QCOMPARE(witness->events, QStringList({"observed", "responded"}));
    }
};

COUNTERSIGN_TEST(DispatcherTest)

} // namespace countersign::testing

#include "dispatcher_test.moc"
