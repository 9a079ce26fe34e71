#include "extensions/host/running_extension.h"

#include "extensions/host/exceptions.h"

#include <QScopeGuard>
#include <countersign/extension.h>

namespace countersign {

RunningExtension::RunningExtension(Service &service, ExtensionSettings settings, std::string digest,
                                   std::shared_ptr<ExtensionActivity> activity)
    : m_service(service),
      m_settings(std::move(settings)),
      m_digest(std::move(digest)),
      m_activity(std::move(activity))
{
}

void RunningExtension::start(std::shared_ptr<sdk::Extension> extension, const Json &config)
{
    m_extension = std::move(extension);
    m_extension->registerWith(m_registrations, config);
    m_extension->setup(config);
}

Result<> RunningExtension::addTo(Registry &registry, bool hasSeveralConnections)
{
    return m_registrations.replay(registry,
                                  {m_service, m_settings.connection, hasSeveralConnections,
                                   std::bind_front(&RunningExtension::invoke, shared_from_this())});
}

Result<> RunningExtension::invoke(const CallContext &context, HostedCall::Target target,
                                  const std::function<void(sdk::Call &)> &handler)
{
    if (!target.dsnArgument.empty())
        RETURN_IF_FAILED(m_service.database().checkDsnArgumentsAllowed());
    {
        const std::scoped_lock lock(m_mutex);
        if (m_isRetired)
            return fail(Error::Code::Refused, "This extension has been switched off.");
        ++m_callsInFlight;
    }
    const auto leave = qScopeGuard([this] {
        const std::scoped_lock lock(m_mutex);
        if (--m_callsInFlight == 0 && m_isRetired)
            m_onDrained();
    });

    ++m_activity->calls;
    HostedCall call(m_service, context, m_settings, *m_activity, m_isRetired, std::move(target));
    Result<> outcome = catching([&] { handler(call); });
    if (!outcome) {
        // Or the agent would take the failure for a rollback, and write it all again.
        if (call.commitCount() > 0)
            outcome.error().message += fmt::format(
                " ({} transaction(s) had committed before this. Do not simply repeat the call.)",
                call.commitCount());
        call.closeDatabases();
        if (call.hasDoubt())
            outcome.error().message += " (A transaction may or may not have committed. Read the "
                                       "rows to find out before you repeat the call.)";
        ++m_activity->failures;
        m_activity->log(fmt::format("{} failed: {}", context.operation, outcome.error().message));
    }
    return outcome;
}

void RunningExtension::retire(Task onDrained)
{
    const std::scoped_lock lock(m_mutex);
    m_isRetired = true;
    m_onDrained = std::move(onDrained);
}

bool RunningExtension::isDrained() const
{
    const std::scoped_lock lock(m_mutex);
    return m_isRetired && m_callsInFlight == 0;
}

void RunningExtension::tearDown()
{
    if (const Result<> done = catching([this] { m_extension->teardown(); }); !done)
        m_activity->log("The teardown failed: " + done.error().message);
}

} // namespace countersign
