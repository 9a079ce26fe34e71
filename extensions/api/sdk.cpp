#include <countersign/extension.h>

#include <algorithm>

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
