#include "mcp/preview/forecast.h"

#include "mcp/base/text.h"
#include "mcp/preview/derivation.h"
#include "mcp/preview/earlier_writes.h"
#include "mcp/preview/hazards.h"
#include "mcp/preview/wording.h"

namespace countersign {
namespace {

void ruleOutUndo(Forecast &forecast, std::string why)
{
    if (forecast.whyNoUndo.empty())
        forecast.whyNoUndo = std::move(why);
}

Result<> noteHazards(Workbench &bench, Forecast &forecast, const TableFacts &table,
                     const Events &events, bool isByCascade)
{
    // MySQL's cascades fire no triggers.
    const bool firesTriggers = !isByCascade || bench.dialect() != sql::Dialect::MySql;
    const std::string triggers = firesTriggers ? triggerWarning(table, events) : "";
    const Result<std::string> hidden = whyCascadesAreHidden(bench, table, events);
    RETURN_IF_FAILED(hidden);
    for (const std::string &warning : {triggers, *hidden}) {
        if (!warning.empty() && !contains(forecast.warnings, warning))
            forecast.warnings.push_back(warning);
        forecast.hasUnseenEffects |= !warning.empty();
    }
    if (!table.isTransactional) {
        forecast.warnings.push_back(fmt::format("{} has no transactions: if the write fails part "
                                                "of the way, what it has changed stays.",
                                                table.title));
    }
    const Result<std::string> why = whyTableHasNoUndo(bench, table, events);
    RETURN_IF_FAILED(why);
    ruleOutUndo(forecast, *why);
    return {};
}

// On MySQL, a cascade takes effect while the statement is still choosing its rows.
Result<> screenCascadesIntoSelection(const WriteAnalysis &write, const Cascades &cascades)
{
    if (write.dialect != sql::Dialect::MySql)
        return {};
    const auto own = cascades.reached.find(write.table);
    const bool isReached = own != cascades.reached.end();
    const auto isChosenBy = [&](size_t column) {
        return write.mentions({0, write.tokens.size()}, column);
    };
    if (((isReached || cascades.reachesOwnRows) && !write.dml.limit.empty())
        || (isReached && std::ranges::any_of(own->second.updatedColumns, isChosenBy)))
        return obstacle("Its foreign keys change {} while it is still choosing its rows.",
                        write.table->title);
    for (const auto &[table, events] : cascades.reached) {
        if (write.mayRead(*table))
            return obstacle("Its foreign keys change {} while it is still reading from there.",
                            table->title);
    }
    return {};
}

Result<> deriveRows(Workbench &bench, const sql::Admitted &statement,
                    const ForecastOptions &options, Forecast &forecast)
{
    WriteAnalysis &write = *forecast.write;
    const Result<> screened = write.screen(bench, statement.params);
    const auto warnOfFunction = [&forecast](std::string_view caller, std::string_view name) {
        if (name.empty())
            return;
        ruleOutUndo(forecast, forecast.warnings.emplace_back(fmt::format(
                                  "{} calls {}(), which may change other rows.", caller, name)));
        forecast.hasUnseenEffects = true;
    };
    warnOfFunction("It", write.writingFunction);
    if (write.events().inserts)
        warnOfFunction("A default of " + write.table->title, write.table->functionOfDefault);
    RETURN_IF_FAILED(screened);
    if (!options.whyUnavailable.empty())
        return obstacle("{}", options.whyUnavailable);
    if (options.distrustsViews && !write.namesRead().empty()) {
        const Result<bool> readsView = bench.rules().hasView(bench, write.namesRead());
        RETURN_IF_FAILED(readsView);
        if (*readsView)
            return obstacle("It reads a view, whose rows were not seen beforehand.");
    }
    const auto requireIndependence = [&](const Result<bool> &depends) -> Result<> {
        RETURN_IF_FAILED(depends);
        forecast.waitsForEarlier = *depends;
        return *depends ? obstacle("{}", dependsOnEarlier) : Result<>();
    };
    if (options.earlier)
        RETURN_IF_FAILED(requireIndependence(options.earlier->changeWhatIsRead(bench, write)));

    Result<DerivedRows> rows = write.dml.kind == sql::Dml::Kind::Insert
                                   ? deriveInsert(bench, write)
                                   : deriveUpdateOrDelete(bench, write);
    RETURN_IF_FAILED(rows);
    forecast.ownCount = rows->kept.size();
    forecast.rows = std::move(*rows);
    Result<Cascades> cascades =
        followCascades(bench, forecast.rows, write.events(), [&](const RowId &id) {
            return options.earlier && options.earlier->haveDeleted(id);
        });
    RETURN_IF_FAILED(cascades);
    forecast.cascades = std::move(*cascades);
    RETURN_IF_FAILED(screenCascadesIntoSelection(write, forecast.cascades));
    return options.earlier ? requireIndependence(options.earlier->changeRowsOf(forecast))
                           : Result<>();
}

Result<> noteHazardsOfRows(Workbench &bench, Forecast &forecast)
{
    const Cascades &cascades = forecast.cascades;
    forecast.warnings.insert(forecast.warnings.begin(), cascades.warnings.begin(),
                             cascades.warnings.end());
    // In an order that does not depend on addresses.
    std::map<std::string, const TableFacts *> tables;
    for (const auto &[table, events] : cascades.reached)
        tables[table->sqlName] = table;
    for (const auto &[name, table] : tables)
        RETURN_IF_FAILED(noteHazards(bench, forecast, *table, cascades.reached.at(table), true));
    if (!cascades.whyUnknown.empty() && !contains(forecast.warnings, cascades.whyUnknown))
        forecast.warnings.push_back(cascades.whyUnknown);
    forecast.hasUnseenEffects |= !cascades.whyUnknown.empty();
    const WriteAnalysis &write = *forecast.write;
    if (write.dialect == sql::Dialect::MySql && write.dml.kind == sql::Dml::Kind::Update
        && write.table->key.empty())
        forecast.warnings.push_back(
            fmt::format("{} has no key, so its new values cannot be checked before the commit.",
                        write.table->title));
    ruleOutUndo(forecast, whyRowsHaveNoUndo(bench, forecast.rows));
    ruleOutUndo(forecast, cascades.whyUnknown);
    ruleOutUndo(forecast, cascades.whyNoUndo);
    return {};
}

Result<> fillForecast(Workbench &bench, const sql::Admitted &statement,
                      const ForecastOptions &options, Forecast &forecast)
{
    auto write = WriteAnalysis::of(bench, statement);
    RETURN_IF_FAILED(write);
    forecast.write = std::move(*write);
    RETURN_IF_FAILED(
        noteHazards(bench, forecast, *forecast.write->table, forecast.write->events(), false));
    RETURN_IF_FAILED(deriveRows(bench, statement, options, forecast));
    return noteHazardsOfRows(bench, forecast);
}

std::string reasonFrom(const Error &error, const Limits &limits)
{
    if (error.code == Error::Code::Refused)
        return error.message;
    if (error.code == Error::Code::TimedOut)
        return fmt::format("Finding its rows took more than {} s.", limits.timeout.count());
    return "Finding its rows failed: " + error.message;
}

} // namespace

Result<Forecast> forecastOf(Workbench &bench, const sql::Admitted &statement,
                            const ForecastOptions &options)
{
    Forecast forecast;
    const auto start = Limits::Clock::now();
    const Result<> filled = fillForecast(bench, statement, options, forecast);
    if (!bench.isPreview())
        bench.extendLimitsBy(Limits::Clock::now() - start);
    if (filled)
        return forecast;
    const Error &error = filled.error();
    if (!isObstacle(error) && !(bench.isPreview() && error.code == Error::Code::TimedOut))
        return fail(error);
    forecast.whyUnavailable = reasonFrom(error, bench.limits());
    forecast.rows = {};
    forecast.ownCount = 0;
    forecast.cascades = {};
    if (const WriteAnalysis *write = forecast.write.get()) {
        Events events = write->events();
        events.deletes |= !write->table->whyConflictsOpaque.empty(); // A row may replace others.
        if (std::string warning = possibleCascadesWarning(*write->table, events); !warning.empty())
            forecast.warnings.insert(forecast.warnings.begin(), std::move(warning));
    }
    if (!forecast.waitsForEarlier)
        ruleOutUndo(forecast, std::string(rowsAreUnknown));
    return forecast;
}

} // namespace countersign
