#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

#include <QRegularExpression>

namespace countersign::testing {

class SchemasTest : public QObject {
    Q_OBJECT

    SqliteDatabase m_database;
    TestServer m_server{m_database.dsn()};

    static bool isPortableName(const std::string &name)
    {
        return QRegularExpression("^[a-z_]{1,32}$").match(qt(name)).hasMatch();
    }

    // What some client would reject or drop.
    static std::string unportablePartOf(const Json &schema)
    {
        const QStringList keywords{"type",     "description", "properties",
                                   "required", "items",       "additionalProperties"};
        for (const auto &[keyword, value] : schema.items()) {
            if (!keywords.contains(qt(keyword)) || (keyword == "type" && !value.is_string()))
                return keyword;
        }
        if (member(schema, "type") == "array")
            return member(schema, "items").is_object() ? unportablePartOf(schema.at("items"))
                                                       : "an array without items";
        std::string parts;
        for (const auto &[name, property] : member(schema, "properties").items())
            parts += isPortableName(name) ? unportablePartOf(property) : name;
        return parts;
    }

private slots:
    void oursStayInThePortableSubset()
    {
        const Json tools = m_server.start("tools/list").response().at("result").at("tools");
        QCOMPARE(tools.size(), size_t(7));
        for (const Json &tool : tools) {
            const Json &schema = tool.at("inputSchema");
            QVERIFY(isPortableName(tool.value("name", "")));
            QCOMPARE(schema.at("type"), Json("object"));
            QVERIFY(schema.at("properties").is_object());
            QCOMPARE(unportablePartOf(schema), "");
        }
        QCOMPARE(unportablePartOf({{"properties", {{"a", {{"oneOf", 1}}}}}}), "oneOf");
    }

    void argumentsMustMatch()
    {
        const std::tuple<const char *, Json, const char *> cases[] = {
            {"execute_query", Json::object(), "query"},
            {"execute_query", {{"query", 1}}, "query"},
            {"execute_query", {{"query", "SELECT 1"}, {"conection", "db"}}, "conection"},
            {"execute_query", {{"query", "SELECT ?"}, {"params", "1"}}, "params"},
            {"execute_write_query", {{"statements", {1}}}, "statements"},
            {"list_tables", Json::array(), "type"}};
        for (const auto &[tool, arguments, cause] : cases) {
            const std::string error = m_server.call(tool, arguments).error();
            VERIFY_CONTAINS(error, "do not match the tool's schema");
            VERIFY_CONTAINS(error, cause);
        }
    }
};

COUNTERSIGN_TEST(SchemasTest)

} // namespace countersign::testing

#include "schemas_test.moc"
