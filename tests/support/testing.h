#pragma once

#include "mcp/base/json.h"

#include <QTest>
#include <nlohmann/json.hpp>

namespace countersign::testing {

// Runs the test that the first argument names, such as lexer_test; the rest are Qt Test's.
int runNamedTest(int argc, char **argv);
bool registerTest(const char *file, QObject *(*create)());

// A file of the tests folder, such as "data/reads.jsonl".
[[nodiscard]] QString testFile(const QString &relativePath);
[[nodiscard]] QByteArray readFile(const QString &path);
void writeFile(const QString &path, const QByteArray &content);

[[nodiscard]] inline QString qt(std::string_view text)
{
    return QString::fromUtf8(QByteArrayView(text));
}

// For fixtures, where a failure means that the test cannot go on.
template <typename T>
T must(Result<T> result)
{
    if (!result)
        qFatal("%s", result.error().message.c_str());
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

// The message of a failure; empty for a success.
template <typename T>
[[nodiscard]] std::string problemOf(const Result<T> &result)
{
    return result ? std::string() : result.error().message;
}

[[nodiscard]] bool checkContains(std::string_view text, std::string_view part, const char *file,
                                 int line);

} // namespace countersign::testing

#define COUNTERSIGN_TEST(Class)                                                                    \
    static const bool is##Class##Registered =                                                      \
        ::countersign::testing::registerTest(__FILE__, []() -> QObject * { return new Class(); });

#define VERIFY_CONTAINS(text, part)                                                                \
    do {                                                                                           \
        if (!::countersign::testing::checkContains(text, part, __FILE__, __LINE__))                \
            return;                                                                                \
    } while (false)

namespace QTest {

template <>
inline char *toString<std::string>(const std::string &t)
{
    return qstrdup(t.c_str());
}

template <>
inline char *toString<nlohmann::json>(const nlohmann::json &t)
{
    return qstrdup(countersign::toJsonText(t).c_str());
}

} // namespace QTest
