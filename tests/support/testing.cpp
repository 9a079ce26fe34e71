#include "tests/support/testing.h"

#include <QFileInfo>

namespace countersign::testing {
namespace {

QMap<QString, QObject *(*)()> &registeredTests()
{
    static QMap<QString, QObject *(*)()> tests;
    return tests;
}

} // namespace

int runNamedTest(int argc, char **argv)
{
    const auto create = argc > 1 ? registeredTests().value(argv[1]) : nullptr;
    if (!create) {
        qWarning("Name one of: %s", qPrintable(registeredTests().keys().join(' ')));
        return 2;
    }
    const std::unique_ptr<QObject> test(create());
    return QTest::qExec(test.get(), argc - 1, argv + 1);
}

bool registerTest(const char *file, QObject *(*create)())
{
    registeredTests().insert(QFileInfo(file).baseName(), create);
    return true;
}

QString testFile(const QString &relativePath)
{
    return TESTS_DIR "/" + relativePath;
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
