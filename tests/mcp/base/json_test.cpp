#include "tests/support/testing.h"

#include <QRandomGenerator>

#include <QRandomGenerator>

namespace countersign::testing {

class JsonTest : public QObject {
    Q_OBJECT

private slots:
    void escapesAsTheLibraryDoes()
    {
        const std::string parts[] = {"\"",   "\\", "\n", "\r",        "\t", std::string(1, '\0'),
                                     "\x1f", " ",  "!",  "#",         "]",  "\x7f",
                                     "é",    "Ü",  "😀", "plain text"};
        QRandomGenerator random(1);
        for (int round = 0; round < 3000; ++round) {
            std::string text;
            for (int count = round % 100 == 0 ? 3000 : round % 20; count > 0; --count)
                text += parts[random.bounded(int(std::size(parts)))];
            QCOMPARE(jsonString(text), Json(text).dump());
        }
    }

    void keepsNumbersExact_data()
    {
        QTest::addColumn<QString>("written");
        QTest::addColumn<QString>("kept");
        QTest::newRow("a double") << "0.30000000000000004" << "0.30000000000000004";
        QTest::newRow("trailing zeros") << "19.90" << "19.9";
        QTest::newRow("an exponent") << "1.5E3" << "1500.0";
        QTest::newRow("64 bits") << "18446744073709551615" << "18446744073709551615";
        QTest::newRow("too many digits")
            << "12345678901234567890.10" << R"("12345678901234567890.10")";
        QTest::newRow("past 64 bits") << "-18446744073709551617" << R"("-18446744073709551617")";
        QTest::newRow("too small") << "1e-400" << R"("1e-400")";
    }

    void keepsNumbersExact()
    {
        QFETCH(QString, written);
        QFETCH(QString, kept);
        QCOMPARE(toJsonText(must(parseJson(written.toStdString()))), kept.toStdString());
    }

    void refuses_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QByteArray>("cause");
        QTest::newRow("a repeated key") << QByteArray(R"({"a":{"query":1,"query":2}})")
                                        << QByteArray("\"query\" appears twice");
        QTest::newRow("deep nesting") << QByteArray(1'000'000, '[') << QByteArray("64 levels");
        QTest::newRow("a NUL after the value") << QByteArray("{}\0{}", 5) << QByteArray("NUL");
        QTest::newRow("bad UTF-8") << QByteArray("\"\xFF\"") << QByteArray("UTF-8");
        QTest::newRow("a trailing comma") << QByteArray("{\n\"a\": 1,\n}") << QByteArray("line 3");
    }

    void refuses()
    {
        QFETCH(QByteArray, text);
        QFETCH(QByteArray, cause);
        VERIFY_CONTAINS(problemOf(parseJson(text.toStdString())), cause.toStdString());
    }

    void writesWhatTheLibraryWould()
    {
        const Json value =
            Json::parse(R"({"a":[[],{},null,true,false,-1,2,0.5,"é\n"],"":{"b":1e300}})");
        QCOMPARE(toJsonText(value), value.dump());
    }

    void neverQuotesWhatItRead()
    {
        const std::string problem = problemOf(parseJson(R"({"password": "hunter2\q"})"));
        VERIFY_CONTAINS(problem, "line 1");
        QVERIFY(problem.find("hunter2") == std::string::npos);
    }

    void writesAnyBytesAsValidJson()
    {
        QRandomGenerator random(1);
        for (int round = 0; round < 2000; ++round) {
            std::string bytes(random.bounded(12), '\0');
            for (char &byte : bytes)
                byte = char(random.bounded(round % 2 == 0 ? 128 : 256));
            const Json parsed = Json::parse(jsonString(bytes), nullptr, false);
            QVERIFY(parsed.is_string());
            if (round % 2 == 0)
                QCOMPARE(parsed, Json(bytes));
        }
    }
};

COUNTERSIGN_TEST(JsonTest)

} // namespace countersign::testing

#include "json_test.moc"
