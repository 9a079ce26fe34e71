#pragma once

#include "mcp/settings/home.h"

// The commands of countersign-mcp. Each returns the exit code.
namespace countersign {

struct ServeOptions {
    bool usesStdio = false;
    bool addsDemo = false;
    bool takesDsnArguments = false;
    std::optional<QString> address;
    std::optional<QString> certificateFile;
    std::optional<QString> keyFile;
};

int runBridge(const Home &home);
int runServe(const Home &home, const ServeOptions &options);
int runAuditVerify(const Home &home);
int runAuditExport(const Home &home);

} // namespace countersign
