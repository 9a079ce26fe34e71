#include "mcp/protocol/schema_validator.h"

#include "mcp/base/text.h"

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

namespace countersign {

using valijson::adapters::NlohmannJsonAdapter;

Result<SchemaValidator> SchemaValidator::compile(const Json &schema)
{
    SchemaValidator validator;
    validator.m_schema = std::make_shared<valijson::Schema>();
    try {
        valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(schema), *validator.m_schema);
    } catch (const std::exception &error) {
        return fail(Error::Code::Invalid, "The JSON Schema is not valid: {}", error.what());
    }
    return validator;
}

Result<> SchemaValidator::validate(const Json &value) const
{
    const NlohmannJsonAdapter adapted(value);
    // Collecting the reasons costs more than the verdict alone.
    if (valijson::Validator().validate(*m_schema, adapted, nullptr))
        return {};
    valijson::ValidationResults results;
    valijson::Validator().validate(*m_schema, adapted, &results);
    valijson::ValidationResults::Error first;
    results.popError(first);
    std::string path;
    for (size_t i = 1; i < first.context.size(); ++i)
        path += (i > 1 ? "." : "") + first.context[i].substr(1, first.context[i].size() - 2);
    return fail(Error::Code::Invalid, "{}{}{}", abbreviated(path), path.empty() ? "" : ": ",
                utf8Prefix(first.description, 200));
}

} // namespace countersign
