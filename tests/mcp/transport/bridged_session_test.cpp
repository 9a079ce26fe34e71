#include "mcp/protocol/message.h"
#include "mcp/transport/bridged_session.h"
#include "tests/support/testing.h"

namespace countersign::testing {
namespace {

// moc misreads a backslash in a raw string.
const char *const toolCallLines[] = {
    R"({"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"id":8}})",
    "{\"method\":\"tools/"
    "call\",\"params\":{\"a\":[\"}\\\",\\\"id\\\":9\",{\"id\":8}],\"b\":\"\\\\\"},\"id\":-7}",
    "{ \"id\" : \"a,:}\\\"\\u00e9\" , \"method\" : \"tools/call\" }"};

const char *const linesToParse[] = {R"({"id":7,"method":"ping","params":{"method":"tools/call"}})",
                                    R"({"method":"tools/call","params":{"id":8}})",
                                    R"({"id":007,"method":"tools/call"})",
                                    R"({"id":[7],"method":"tools/call"})",
                                    R"([{"id":7,"method":"tools/call"}])",
                                    "{\"id\":7,\"method\":\"tools/call\",\"params\":\"\\",
                                    "{"};

} // namespace

class BridgedSessionTest : public QObject {
    Q_OBJECT

private slots:
    void findsTheIdOfAToolCallThatAFullParseFinds()
    {
        for (const char *line : toolCallLines) {
            BridgedSession quick;
            BridgedSession thorough;

            QVERIFY2(quick.noteIfToolCall(line), line);
            thorough.noteFromClient(parseMessage(line).value(), line);

            QCOMPARE(quick.loseServer().at(0), thorough.loseServer().at(0));
        }
    }

    void leavesEveryOtherLineToTheParser()
    {
        BridgedSession session;
        for (const char *line : linesToParse)
            QVERIFY2(!session.noteIfToolCall(line), line);
        QVERIFY(session.loseServer().empty());
    }
};

COUNTERSIGN_TEST(BridgedSessionTest)

} // namespace countersign::testing

#include "bridged_session_test.moc"
