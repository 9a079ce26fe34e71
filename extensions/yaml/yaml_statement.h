#pragma once

#include "extensions/yaml/yaml_parameter.h"

namespace countersign {

// A tool's SQL, with its parameters.
struct YamlStatement {
    sql::Dialect dialect;
    std::string text;
    std::vector<YamlParameter> bound;
    std::vector<YamlParameter> pasted;

    // Throws if the text and the parameters do not fit each other.
    [[nodiscard]] sql::Statement with(const Json &arguments) const;
};

} // namespace countersign
