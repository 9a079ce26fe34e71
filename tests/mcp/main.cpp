#include "tests/mcp/protocol/conformance_server.h"
#include "tests/support/testing.h"

int main(int argc, char **argv)
{
    // Not the servers' zone, so that a value that passes through local time shows.
    qputenv("TZ", "America/New_York");
    const QCoreApplication application(argc, argv);
    if (QCoreApplication::arguments().value(1) == "--conformance-server")
        return countersign::testing::runConformanceServer();
    return countersign::testing::runNamedTest(argc, argv);
}
