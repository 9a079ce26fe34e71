#include "mcp/database/result_writer.h"
#include "tests/support/testing.h"

#include <QRandomGenerator>

namespace countersign::testing {

class ResultWriterTest : public QObject {
    Q_OBJECT

    static std::string written(const std::vector<std::string> &values, size_t maxBytes,
                               Cell::Kind kind = Cell::Kind::Text)
    {
        ResultWriter writer(1000, maxBytes);
        writer.begin(std::vector<Column>{{"value", "text"}});
        for (const std::string &value : values) {
            if (!writer.add(std::vector<Cell>{{kind, value}}))
                break;
        }
        return writer.finish();
    }

private slots:
    void hasTheDocumentedShape()
    {
        QCOMPARE(
            written({"19.90"}, 1024),
            R"({"success":true,"columns":["value"],"column_types":["text"],"rows":[["19.90"]],"row_count":1})");
    }

    void keepsALongCellWholeIfItFits()
    {
        const std::string text(60'000, 'x');
        const Json result = Json::parse(written({text}, 65536));
        QCOMPARE(result.at("rows").at(0).at(0), Json(text));
        QVERIFY(!result.contains("truncated"));
    }

    void cutsACellThatNeverCouldAndGoesOn()
    {
        const Json result = Json::parse(written({"a", std::string(1'000'000, 'x'), "b"}, 65536));
        QCOMPARE(result.at("row_count"), Json(3));
        QVERIFY(result.at("rows").at(1).at(0).get<std::string>().ends_with(
            "x…[cut: 1000000 bytes in all]"));
        QCOMPARE(result.at("truncated"), Json(true));
        VERIFY_CONTAINS(stringMember(result, "warning"), "1 long cell(s)");
    }

    void whateverIsCutSaysSo()
    {
        const std::vector<std::string> pieces = {"a", "é", "東", "😀", "\"", "\x01", "\n"};
        QRandomGenerator random(3);
        for (int round = 0; round < 300; ++round) {
            std::vector<std::string> values(random.bounded(1, 8));
            for (std::string &value : values) {
                for (int length = random.bounded(1 << random.bounded(11)); length > 0; --length)
                    value += pieces[random.bounded(int(pieces.size()))];
            }
            const size_t maxBytes = random.bounded(1024, 4096);
            const std::string text = written(values, maxBytes);
            QVERIFY(text.size() <= maxBytes);

            const Json result = Json::parse(text);
            bool isWhole = result.at("rows").size() == values.size();
            for (size_t row = 0; row < result.at("rows").size(); ++row) {
                const auto cell = result.at("rows").at(row).at(0).get<std::string>();
                QVERIFY(cell == values[row]
                        || values[row].starts_with(cell.substr(0, cell.find("…[cut: "))));
                isWhole = isWhole && cell == values[row];
            }
            QVERIFY(!result.at("rows").empty());
            QCOMPARE(result.value("truncated", false), !isWhole);
        }
    }

    void theHeaderCountsToo()
    {
        for (const auto &columns : {std::vector<Column>(2000, {"column", "text"}),
                                    std::vector<Column>{{std::string(5000, 'x'), "text"}}}) {
            ResultWriter writer(10, 2048);
            writer.begin(columns);
            std::ignore = writer.add(std::vector<Cell>(columns.size()));
            const std::string text = writer.finish();
            QVERIFY(text.size() <= 2048);
            QCOMPARE(Json::parse(text).at("truncated"), Json(true));
        }
    }

    void cutsBinaryBetweenBytes()
    {
        const Json result =
            Json::parse(written({std::string(5000, '\xAB')}, 1024, Cell::Kind::Binary));
        VERIFY_CONTAINS(result.at("rows").dump(), R"(\\xabab)");
        VERIFY_CONTAINS(result.at("rows").dump(), "abab…[cut: 5000 bytes in all]");
    }
};

COUNTERSIGN_TEST(ResultWriterTest)

} // namespace countersign::testing

#include "result_writer_test.moc"
