#pragma once

#include "mcp/base/json.h"

#include <memory>

namespace valijson {
class Schema;
}

namespace countersign {

class SchemaValidator {
public:
    // Never fetches a remote $ref.
    [[nodiscard]] static Result<SchemaValidator> compile(const Json &schema);

    [[nodiscard]] Result<> validate(const Json &value) const;

private:
    std::shared_ptr<valijson::Schema> m_schema;
};

} // namespace countersign
