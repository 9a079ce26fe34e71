#include "tests/end_to_end/agent.h"
#include "tests/support/server_process.h"

#include <QRegularExpression>

namespace countersign::testing {

// `cmake --install`, to a prefix that is then moved.
class InstallTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    const QString m_prefix = m_folder.filePath("moved prefix");

    [[nodiscard]] static QString outputOf(const QString &program, const QStringList &arguments)
    {
        return runCommand(program, arguments, RunAs::Ourselves);
    }

    static void addPrograms()
    {
        QTest::addColumn<QString>("name");
        for (const char *name : {"countersign", "countersign-mcp"})
            QTest::newRow(name) << name;
    }

private slots:
    void initTestCase()
    {
        const QString first = m_folder.filePath("prefix");
        runCommand("cmake",
                   {"--install", QCoreApplication::applicationDirPath() + "/..", "--prefix", first},
                   RunAs::Ourselves);
        QVERIFY(QDir().rename(first, m_prefix));
    }

    void theServerRunsEveryKindOfBundledExtension()
    {
        QVERIFY(QDir().mkpath(m_folder.filePath("home")));
        writeFile(m_folder.filePath("home/settings.json"), R"({"version": 1, "extensions": [
            {"module": "orders"}, {"module": "reports"}, {"module": "restock"}, {"module": "health"}
        ]})");
        Agent agent("legacy",
                    {m_prefix + "/bin/countersign-mcp", "serve", "--stdio", "--demo", "--home",
                     m_folder.filePath("home")},
                    "");

        const Json tooMany{{"customer_id", 1}, {"items", {{"TEA-001", 13}}}};
        VERIFY_CONTAINS(agent.reply(agent.startTool("place_order", tooMany)).error(),
                        "Only 12 of TEA-001 are in stock.");
        VERIFY_CONTAINS(
            agent.reply(agent.startTool("restock_product", {{"sku", "TEA-001"}, {"quantity", 1}}))
                .error(),
            "not been granted db:write");
    }

    void aProgramLoadsTheSdkFromItsPrefix_data() { addPrograms(); }

    void aProgramLoadsTheSdkFromItsPrefix()
    {
        QFETCH(QString, name);
        VERIFY_CONTAINS(outputOf("ldd", {m_prefix + "/bin/" + name}).toStdString(),
                        "moved prefix/bin/../lib/countersign/libcountersign-sdk.so");
    }

    void aManPageHasEveryOption_data() { addPrograms(); }

    void aManPageHasEveryOption()
    {
        QFETCH(QString, name);
        const QByteArray page =
            readFile(m_prefix + "/share/man/man1/" + name + ".1").replace("\\-", "-");
        const QString help = outputOf(m_prefix + "/bin/" + name, {"--help"});

        QVERIFY(help.contains("--home"));
        // --help-all is about Qt's own options.
        for (const auto &option : QRegularExpression("--(?!help-all)[a-z-]+").globalMatch(help))
            VERIFY_CONTAINS(page.toStdString(), option.captured().toStdString());
    }
};

COUNTERSIGN_TEST(InstallTest)

} // namespace countersign::testing

#include "install_test.moc"
