#include <countersign/extension.h>

#include <algorithm>
#include <utility>

namespace countersign::sdk {

// Defined here, so that the host and every plugin agree on these types.
Error::~Error() = default;
Transaction::~Transaction() = default;
DatabaseAccess::~DatabaseAccess() = default;
Call::~Call() = default;
Server::~Server() = default;
Extension::~Extension() = default;

void Extension::setup(const Json &) {}

void Extension::teardown() {}

bool Call::hasScope(std::string_view scope) const
{
    const std::vector<std::string> scopes = currentScopes();
    return std::ranges::find(scopes, scope) != scopes.end();
}

ToolContext::ToolContext(std::shared_ptr<DatabaseAccess> database, std::string databaseName,
                         std::string sourceDsn, std::function<void()> release)
    : m_database(std::move(database)),
      m_databaseName(std::move(databaseName)),
      m_sourceDsn(std::move(sourceDsn)),
      m_release(std::move(release))
{
}

ToolContext::ToolContext(ToolContext &&other) noexcept
    : ToolContext(std::move(other.m_database), std::move(other.m_databaseName),
                  std::move(other.m_sourceDsn), std::exchange(other.m_release, {}))
{
}

void ToolContext::close() noexcept
{
    if (m_release)
        std::exchange(m_release, {})();
}

void detail::addProperty(Json &schema, const Argument &argument, Json property, bool isOptional)
{
    if (!argument.description.empty())
        property["description"] = argument.description;
    if (argument.constraints.is_object())
        property.update(argument.constraints);
    if (!isOptional && !property.contains("default"))
        schema["required"].push_back(argument.name);
    schema["properties"][argument.name] = std::move(property);
}

const Json &detail::valueOf(const Json &given, const Argument &argument)
{
    static const Json null;
    if (given.contains(argument.name))
        return given[argument.name];
    return argument.constraints.contains("default") ? argument.constraints["default"] : null;
}

void DatabaseAccess::inTransaction(const std::function<void(Transaction &)> &body,
                                   std::chrono::seconds timeout)
{
    const std::shared_ptr<Transaction> scoped = transaction(timeout);
    scoped->begin();
    try {
        body(*scoped);
    } catch (...) {
        scoped->rollback();
        throw;
    }
    scoped->commit();
}

} // namespace countersign::sdk
