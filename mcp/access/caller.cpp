#include "mcp/access/caller.h"

#include "mcp/base/text.h"

namespace countersign {

bool Caller::hasScope(std::string_view scope) const
{
    return contains(scopes, scope);
}

bool Caller::mayUse(std::string_view connection) const
{
    return !connections || contains(*connections, connection);
}

bool Caller::isSameAs(const Caller &other) const
{
    return name == other.name && tokenSha256 == other.tokenSha256 && user == other.user
           && realm == other.realm;
}

} // namespace countersign
