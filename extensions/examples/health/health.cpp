#include "health_queries.h"

#include <countersign/extension.h>

using namespace countersign::sdk;

namespace {

Json report(Call &call, const health::QueryByEngine &queries, const Params &params = {})
{
    const std::string engine = call.database().dbms();
    if (!queries.contains(engine))
        throw Error("This report does not exist for " + engine + ".");
    Json result = call.database().query(queries.at(engine), params);
    if (result["success"] != true)
        throw Error(result.value("error", ""));
    return result;
}

Json unusedIndexes(Call &call)
{
    // With it off, MariaDB reports none, which would pass for a clean result.
    if (call.database().dbms() == "mysql"
        && report(call, {{"mysql", "SELECT @@performance_schema"}})["rows"][0][0] == 0)
        throw Error("The server counts the use of indexes only while performance_schema is on.");
    return report(call, health::unusedIndexes);
}

Tool readOnly(std::string name, std::string description)
{
    return {.name = std::move(name), .description = std::move(description), .isReadOnly = true};
}

} // namespace

class Health : public QObject, public Extension {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID COUNTERSIGN_EXTENSION_IID FILE "health.json")
    Q_INTERFACES(countersign::sdk::Extension)

    void registerWith(Server &server, const Json &config) override
    {
        server.addTool(
            readOnly("health_locks", "Sessions that wait for a lock, and those that hold it."), {},
            [](Call &call) { return report(call, health::locks); });
        server.addTool(
            readOnly("health_long_queries",
                     "Statements and transactions that have been running for long."),
            {{"seconds",
              "At least this long",
              {{"default", config["long_query_seconds"]}, {"minimum", 0}}}},
            [](Call &call, int seconds) { return report(call, health::longQueries, {seconds}); });
        server.addTool(
            readOnly("health_table_sizes", "The largest tables, in bytes, with their indexes."),
            {{"limit", "How many", {{"default", 20}, {"minimum", 1}}}},
            [](Call &call, int limit) { return report(call, health::tableSizes, {limit}); });
        server.addTool(
            readOnly("health_unused_indexes",
                     "Indexes that no query has used since the server's statistics began."),
            {}, unusedIndexes);
    }
};

#include "health.moc"
