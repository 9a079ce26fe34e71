#include <countersign/providers.h>

#include <atomic>

namespace countersign::sdk {
namespace {

struct Providers {
    std::vector<RegisteredProvider> all;
    std::atomic<bool> isClosed = false;
};

Providers &providers()
{
    static Providers instance;
    return instance;
}

} // namespace

void RegisteredProvider::run(Server &server) const
{
    provide(server, &Call::resolve);
}

void registerProvider(ToolProvider provider, std::vector<std::string> scopes)
{
    if (!provider)
        throw std::logic_error("registerProvider() was given a null provider.");
    if (providers().isClosed)
        throw std::logic_error("registerProvider() must be called before a server is built.");
    providers().all.push_back({std::move(provider), std::move(scopes)});
}

const std::vector<RegisteredProvider> &registeredProviders()
{
    providers().isClosed = true;
    return providers().all;
}

void runProviders(Server &server)
{
    for (const RegisteredProvider &provider : registeredProviders())
        provider.run(server);
}

void resetProvidersForTest()
{
    providers().all.clear();
    providers().isClosed = false;
}

} // namespace countersign::sdk
