#include "tests/extensions/extension_fixture.h"

#include <QStringEncoder>

namespace countersign::testing {

class FileNamesTest : public QObject {
    Q_OBJECT

    const QByteArray m_python =
        "def register(server, config):\n  server.tool('probe')(lambda: 1)\n";
    const QByteArray m_yaml =
        "tools:\n  probe:\n    kind: sqlite-sql\n    source: db\n    statement: SELECT 1\n";

private slots:
    void anEndingCountsInAnyLetterCase_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QByteArray>("content");
        for (const char *file : {"mine.PY", "mine.Py", "mine.v2.py"})
            QTest::newRow(file) << file << m_python;
        for (const char *file : {"mine.YAML", "mine.Yml"})
            QTest::newRow(file) << file << m_yaml;
        QTest::newRow("mine.SO") << "mine.SO"
                                 << readFile(QCoreApplication::applicationDirPath()
                                             + "/plugins/probe.so");
    }

    void anEndingCountsInAnyLetterCase()
    {
        QFETCH(QString, file);
        QFETCH(QByteArray, content);
        ExtensionFixture it;
        it.write(file, content);

        it.enable("MINE");

        QCOMPARE(it.statusOf("mine").problem, "");
        QVERIFY(!it.listingOf("probe").is_null());
    }

    void ofTwoWithOneNameNeitherRuns_data()
    {
        QTest::addColumn<QString>("other");
        for (const char *other : {"mine.old.py", "mine.PY", "mine.yaml", "mine/__init__.py"})
            QTest::newRow(other) << other;
    }

    void ofTwoWithOneNameNeitherRuns()
    {
        QFETCH(QString, other);
        ExtensionFixture it;
        it.write("mine.py", m_python);
        it.write("mine.py.bak", m_python);
        it.enable("mine");
        QVERIFY(!it.listingOf("probe").is_null());

        it.write(other, m_python);
        it.apply();
        QVERIFY(it.statusOf("mine").state == ExtensionStatus::State::Failed);
        VERIFY_CONTAINS(it.statusOf("mine").problem, "are both the extension mine");
        QVERIFY(it.listingOf("probe").is_null());

        QVERIFY(QFile::remove(it.server.home.extensionsFolder() + "/" + other));
        it.apply();
        QVERIFY(!it.listingOf("probe").is_null());
    }

    void namesWhyAFileIsNotTaken()
    {
        ExtensionFixture it;
        const auto problemWith = [&it](const std::string &module) {
            it.enable(module);
            return it.statusOf(module).problem;
        };
        it.write("notepad.py.txt", m_python);
        it.write("folder/main.py", m_python);
        it.write("plain.py", m_python);
        it.write("wide.py", QStringEncoder(QStringConverter::Utf16LE,
                                           QStringConverter::Flag::WriteBom)(QString(m_python)));

        VERIFY_CONTAINS(problemWith("notepad"), "notepad.py.txt is not one, since its name");
        VERIFY_CONTAINS(problemWith("folder"), "has no __init__.py");
        VERIFY_CONTAINS(problemWith("plain.py"), "plain.py is named plain.");
        VERIFY_CONTAINS(problemWith("wide"), "wide.py is not saved as UTF-8");
    }
};

COUNTERSIGN_TEST(FileNamesTest)

} // namespace countersign::testing

#include "file_names_test.moc"
