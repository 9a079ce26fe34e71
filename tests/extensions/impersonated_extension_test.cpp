#include "tests/extensions/extension_fixture.h"
#include "tests/support/role_database.h"
#include "tests/support/signed_in_users.h"

#include <countersign/providers.h>

namespace countersign::testing {

class ImpersonatedExtensionTest : public QObject {
    Q_OBJECT

    static void addTools(sdk::Server &server, const sdk::ToolContextFunc &resolve)
    {
        server.addTool({"who"}, {{"role"}}, [resolve](sdk::Call &call, const std::string &role) {
            const sdk::ToolContext context = resolve(call, {});
            return Json{call.currentUser().value_or("unknown"), context.sourceDsn(),
                        context.database().query("SELECT " + role)["rows"]};
        });
        server.addTool({"stamp"}, {{"role"}}, [](sdk::Call &call, const std::string &role) {
            Json seen;
            call.database().inTransaction([&](sdk::Transaction &transaction) {
                seen = transaction.query("SELECT " + role)["rows"];
                transaction.write("UPDATE deal SET body = " + role);
            });
            return seen;
        });
    }

private slots:
    void cleanup() { sdk::resetProvidersForTest(); }

    void extensionsActAsTheUser_data()
    {
        QTest::addColumn<QString>("engine");
        QTest::addColumn<QString>("type");
        QTest::newRow("postgresql") << "postgresql" << "postgres-sql";
        QTest::newRow("mariadb") << "mariadb" << "mysql-sql";
    }

    void extensionsActAsTheUser()
    {
        QFETCH(QString, engine);
        QFETCH(QString, type);
        const RoleDatabase database(engine.toStdString());
        SignedInUsers users;
        ExtensionFixture it(database.serviceDsn());
        users.admitTo(it.server);
        sdk::registerProvider(addTools,
                              {"db:read", "db:write:unattended", "connection:source-dsn"});
        const QString tool = "kind: tool\nname: %1\ntype: " + type
                             + "\nsource: db\ndescription: A tool.\nstatement: %2\n";
        const QString role = qt(database.currentRole());
        it.write("mine.yaml",
                 (tool.arg("yaml_who", "SELECT " + role) + "---\n"
                  + tool.arg("yaml_stamp", "UPDATE ticket SET body = " + role + " WHERE id = 1"))
                     .toUtf8());
        it.enable("mine");
        const Json arguments{{"role", database.currentRole()}};

        QCOMPARE(users.as(it.server, "sales").call("who", arguments).text,
                 "[\"sales\",\"\",[[\"sales\"]]]");
        QCOMPARE(it.server.call("stamp", arguments).text, "[[\"sales\"]]");
        VERIFY_CONTAINS(users.as(it.server, "support").call("stamp", arguments).error(), "denied");
        QCOMPARE(it.server.call("yaml_who").rows().dump(), "[[\"support\"]]");
        QCOMPARE(it.callApproved("yaml_stamp").error(), "");

        users.as(it.server, "stranger");
        for (const char *name : {"who", "stamp"})
            VERIFY_CONTAINS(it.server.call(name, arguments).error(), "oauth.allowed_roles");
        for (const char *name : {"yaml_who", "yaml_stamp"})
            VERIFY_CONTAINS(it.server.call(name).error(), "oauth.allowed_roles");
        QCOMPARE(database.run("SELECT concat(d.body, ' ', t.body) FROM deal d, ticket t"),
                 "sales support");
        QCOMPARE(it.server.approver.shownCount(), 1U);
    }
};

COUNTERSIGN_TEST(ImpersonatedExtensionTest)

} // namespace countersign::testing

#include "impersonated_extension_test.moc"
