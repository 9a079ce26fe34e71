#include "mcp/protocol/schema_validator.h"

#include "mcp/base/text.h"

#include <QRegularExpression>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

namespace countersign {

namespace {

using valijson::adapters::Adapter;
using valijson::adapters::NlohmannJsonAdapter;

// valijson matches "pattern" with std::regex, whose recursion overflows the stack on long text.
constexpr const char *ownPatternKey = "countersign:pattern";

class PatternConstraint final : public valijson::constraints::PolyConstraint {
public:
    explicit PatternConstraint(const std::string &pattern)
        : m_pattern(QString::fromStdString(pattern))
    {
        if (!m_pattern.isValid())
            throw std::runtime_error(fmt::format("the pattern {} has an error: {}", pattern,
                                                 m_pattern.errorString().toStdString()));
    }

    bool validate(const Adapter &target, const std::vector<std::string> &context,
                  valijson::ValidationResults *results) const override
    {
        if (!target.isString()
            || m_pattern.match(QString::fromStdString(target.getString())).hasMatch())
            return true;
        if (results)
            results->pushError(context, "It must match " + m_pattern.pattern().toStdString());
        return false;
    }

private:
    Constraint *cloneInto(void *memory) const override
    {
        return new (memory) PatternConstraint(*this);
    }
    size_t sizeOf() const override { return sizeof *this; }

    QRegularExpression m_pattern;
};

class PatternBuilder final : public valijson::ConstraintBuilder {
    valijson::constraints::Constraint *make(const Adapter &pattern) const override
    {
        return new PatternConstraint(pattern.getString());
    }
};

Json withOwnPatterns(Json schema)
{
    if (member(schema, "pattern").is_string()) {
        schema[ownPatternKey] = schema["pattern"];
        schema.erase("pattern");
    }
    for (auto child = schema.begin(); schema.is_structured() && child != schema.end(); ++child) {
        if (!schema.is_object() || (child.key() != "enum" && child.key() != "const"))
            *child = withOwnPatterns(std::move(*child));
    }
    return schema;
}

} // namespace

Result<SchemaValidator> SchemaValidator::compile(const Json &schema)
{
    SchemaValidator validator;
    validator.m_schema = std::make_shared<valijson::Schema>();
    try {
        valijson::SchemaParser parser;
        parser.addConstraintBuilder(ownPatternKey, new PatternBuilder);
        parser.populateSchema(NlohmannJsonAdapter(withOwnPatterns(schema)), *validator.m_schema);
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
