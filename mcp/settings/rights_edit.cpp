#include "mcp/settings/rights_edit.h"

#include "mcp/base/text.h"
#include "mcp/settings/rights_review.h"
#include "mcp/settings/settings_edits.h"

namespace countersign {
namespace {

using Names = std::vector<std::string>;

template <typename Item>
void put(std::vector<Item> &items, const Item *existing, const Item &item)
{
    if (existing)
        items[existing - items.data()] = item;
    else
        items.push_back(item);
}

template <typename Item, typename Field>
void takeIfEdited(Item &confirmed, const Item &before, const Item &after, Field Item::*field)
{
    if (before.*field != after.*field)
        confirmed.*field = after.*field;
}

void takeAddedScopes(Names &confirmed, const Names &before, const Names &after)
{
    std::ranges::copy_if(after, std::back_inserter(confirmed),
                         [&](const std::string &scope) { return !contains(before, scope); });
}

void confirmConnection(Rights &confirmed, const Settings &before, const Rights &after,
                       const ConnectionSettings &now)
{
    const ConnectionSettings *old = before.connection(now.name);
    const ConnectionSettings *recorded = confirmed.settings.connection(now.name);
    if (old && !recorded)
        return;
    ConnectionSettings next = old ? *recorded : now;
    if (!old || old->dsn != now.dsn || old->dsnEnv != now.dsnEnv) {
        next.dsn = now.dsn;
        next.dsnEnv = now.dsnEnv;
        copyDigest(after.dsns, confirmed.dsns, now.name);
    }
    if (old) {
        takeIfEdited(next, *old, now, &ConnectionSettings::mode);
        takeIfEdited(next, *old, now, &ConnectionSettings::environment);
    }
    put(confirmed.settings.connections, recorded, next);
}

bool hasSameToken(const ClientSettings &a, const ClientSettings &b)
{
    return a.tokenSha256 == b.tokenSha256 && a.tokenEnv == b.tokenEnv;
}

// By its name, or else by its token: a client that is renamed is not a new one.
const ClientSettings *formerSelf(const Settings &before, const Settings &after,
                                 const ClientSettings &client)
{
    if (const ClientSettings *named = before.client(client.name))
        return named;
    const auto found = std::ranges::find_if(before.clients, [&](const ClientSettings &other) {
        return hasSameToken(other, client) && !after.client(other.name);
    });
    return found == before.clients.end() ? nullptr : &*found;
}

void confirmClient(Rights &confirmed, const Settings &before, const Rights &after,
                   const ClientSettings &now)
{
    const ClientSettings *old = formerSelf(before, after.settings, now);
    const ClientSettings *recorded = confirmed.settings.client(old ? old->name : now.name);
    if (old && !recorded)
        return;
    ClientSettings next = old ? *recorded : now;
    next.name = now.name;
    if (old && hasSameToken(*old, now))
        confirmed.tokens[lowered(now.name)] = digestOf(confirmed.tokens, old->name);
    else
        copyDigest(after.tokens, confirmed.tokens, now.name);
    if (old) {
        takeAddedScopes(next.scopes, old->scopes, now.scopes);
        takeIfEdited(next, *old, now, &ClientSettings::expiry);
        // The list as written: it may have been lying in wait for a connection of that name.
        const Names had = old->connections.value_or(before.connectionsOf(*old));
        std::ranges::copy_if(*now.connections, std::back_inserter(*next.connections),
                             [&](const std::string &name) { return !holdsName(had, name); });
    }
    put(confirmed.settings.clients, recorded, next);
}

void confirmExtension(Rights &confirmed, const Settings &before, const Rights &after,
                      const ExtensionSettings &now)
{
    const ExtensionSettings *old = before.extension(now.module);
    const ExtensionSettings *recorded = confirmed.settings.extension(now.module);
    if (old && !recorded)
        return;
    ExtensionSettings next = old ? *recorded : now;
    if (old) {
        takeIfEdited(next, *old, now, &ExtensionSettings::config);
        takeIfEdited(next, *old, now, &ExtensionSettings::connection);
        takeAddedScopes(next.scopes, old->scopes, now.scopes);
    } else {
        copyDigest(after.code, confirmed.code, now.module);
    }
    put(confirmed.settings.extensions, recorded, next);
}

} // namespace

void confirmEdit(Rights &confirmed, const Settings &before, const Rights &after)
{
    for (const ConnectionSettings &connection : after.settings.connections)
        confirmConnection(confirmed, before, after, connection);
    for (const ClientSettings &client : after.settings.clients)
        confirmClient(confirmed, before, after, client);
    for (const ExtensionSettings &extension : after.settings.extensions)
        confirmExtension(confirmed, before, after, extension);
}

void confirmAll(Rights &confirmed, const Rights &wanted)
{
    Rights next = wanted;
    // A variable that is not set in this run keeps its confirmed value.
    next.dsns.merge(confirmed.dsns);
    next.tokens.merge(confirmed.tokens);
    confirmed = std::move(next);
}

void renameConnection(Rights &confirmed, const std::string &from, const std::string &to)
{
    renameConnection(confirmed.settings, from, to);
    confirmed.dsns[lowered(to)] = digestOf(confirmed.dsns, from);
}

Settings withoutUnconfirmed(const Settings &written, const Rights &confirmed,
                            const CodeDigest &codeDigest)
{
    Settings settings = review(rightsOf(confirmed.settings, codeDigest), confirmed).allowed;
    keepListsAsWritten(settings, written);
    return settings;
}

} // namespace countersign
