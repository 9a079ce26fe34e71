#pragma once

#include "mcp/database/dsn.h"

class QString;

// The databases that a Toolbox file describes itself. We never connect to them from there.
namespace countersign {

struct YamlSource {
    std::string name;
    Dsn dsn;
};

[[nodiscard]] Result<std::vector<YamlSource>> readYamlSources(const QString &path);
// Takes them out of the file, and leaves the rest of it as it is.
[[nodiscard]] Result<> removeYamlSources(const QString &path);

} // namespace countersign
