#include "tests/support/testing.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>

namespace countersign::testing {
namespace {

struct RegisteredTest {
    QString file;
    QObject *(*create)() = nullptr;
};

QMap<QString, RegisteredTest> &registeredTests()
{
    static QMap<QString, RegisteredTest> tests;
    return tests;
}

// moc does not know raw strings. One with an odd quote or a // can hide the slots after it.
void requireEverySlot(const QString &file, const QMetaObject &type)
{
    const QString source = readFile(testFile(file.section("tests/", -1)));
    const QRegularExpression slot(R"(\n    void (\w+\(\))\s*\{)");
    for (const auto &match : slot.globalMatch(source, source.indexOf("private slots:"))) {
        if (type.indexOfSlot(qPrintable(match.captured(1))) < 0)
            qFatal("moc did not see %s, so it would not run", qPrintable(match.captured(1)));
    }
}

} // namespace

int runNamedTest(int argc, char **argv)
{
    const auto [file, create] = registeredTests().value(argc > 1 ? argv[1] : "");
    if (!create) {
        qWarning("Name one of: %s", qPrintable(registeredTests().keys().join(' ')));
        return 2;
    }
    const std::unique_ptr<QObject> test(create());
    requireEverySlot(file, *test->metaObject());
    return QTest::qExec(test.get(), argc - 1, argv + 1);
}

bool registerTest(const char *file, QObject *(*create)())
{
    registeredTests().insert(QFileInfo(file).baseName(), {file, create});
    return true;
}

QString testFile(const QString &relativePath)
{
    return QDir::cleanPath(QCoreApplication::applicationDirPath() + "/" TESTS_DIR "/"
                           + relativePath);
}

QByteArray readFile(const QString &path)
{
    QFile file(path);
    if (!file.open(QFile::ReadOnly))
        qFatal("%s cannot be read", qPrintable(path));
    return file.readAll();
}

void writeFile(const QString &path, const QByteArray &content)
{
    QFile file(path);
    if (!file.open(QFile::WriteOnly) || file.write(content) != content.size())
        qFatal("%s cannot be written", qPrintable(path));
}

bool checkContains(std::string_view text, std::string_view part, const char *file, int line)
{
    const std::string description = fmt::format("<{}> is not in <{}>", part, text.substr(0, 2000));
    return QTest::qVerify(text.find(part) != std::string_view::npos, "contains",
                          description.c_str(), file, line);
}

} // namespace countersign::testing
