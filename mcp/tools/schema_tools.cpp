#include "mcp/tools/schema_tools.h"

#include "mcp/base/json.h"
#include "mcp/base/text.h"
#include "mcp/database/engine.h"
#include "mcp/database/result_writer.h"
#include "mcp/tools/name_search.h"
#include "mcp/tools/schema_json.h"

namespace countersign {
namespace {

constexpr size_t pageSize = 200;
constexpr size_t maxPatternBytes = 256;
constexpr size_t bytesForPaging = 64;

Cell textOrNull(std::string_view text)
{
    return text.empty() ? Cell() : Cell{Cell::Kind::Text, text};
}

// One page of a list, in the shape of a query's result.
class Page {
public:
    static Result<Page> of(const ListRequest &request, const ConnectionSettings &settings)
    {
        const long long offset =
            request.cursor.empty() ? 0 : toInteger(request.cursor).value_or(-1);
        if (offset < 0)
            return fail(Error::Code::Invalid,
                        "That cursor is not known. Pass the next_cursor of the page before.");
        if (request.pattern.size() > maxPatternBytes)
            return fail(Error::Code::Invalid, "The pattern is longer than {} bytes.",
                        maxPatternBytes);
        return Page(size_t(offset), settings.maxResultBytes - bytesForPaging);
    }

    template <typename Item>
    std::span<Item> slice(std::vector<Item> &items)
    {
        m_total = items.size();
        m_offset = std::min(m_offset, m_total);
        return std::span(items).subspan(m_offset, std::min(pageSize, m_total - m_offset));
    }

    void begin(std::initializer_list<Column> columns) { m_writer.begin(columns); }
    bool add(std::initializer_list<Cell> row) { return m_writer.add(row); }

    std::string finish()
    {
        const size_t end = m_offset + m_writer.rowCount();
        JsonObjectText page;
        page.merge(m_writer.finish()).number("total", std::int64_t(m_total));
        if (end < m_total)
            page.string("next_cursor", std::to_string(end));
        return page.finish();
    }

private:
    Page(size_t offset, size_t maxBytes) : m_offset(offset), m_writer(pageSize, maxBytes) {}

    size_t m_offset;
    size_t m_total = 0;
    ResultWriter m_writer;
};

} // namespace

Result<std::vector<TableSummary>> sortedTables(Catalog &catalog, std::string_view pattern)
{
    Result<std::vector<TableSummary>> tables = catalog.tables();
    RETURN_IF_FAILED(tables);
    std::erase_if(*tables, [pattern](const TableSummary &table) {
        return !matchesPattern(pattern, table.id.schema, table.id.name);
    });
    std::ranges::sort(*tables, {}, [](const TableSummary &table) {
        return std::tie(table.needsSchema, table.id);
    });
    return tables;
}

Result<TableDescription> describeOne(Catalog &catalog, const TableSummary &table)
{
    return catalog.describe({&table, 1}).map([](std::vector<TableDescription> &&all) {
        return std::move(all.at(0));
    });
}

Result<std::string> listConnections(const DatabaseAccess &database, const CallContext &call)
{
    const auto overviews = database.overview(call);
    RETURN_IF_FAILED(overviews);
    ResultWriter writer(overviews->size(), ConnectionSettings().maxResultBytes);
    writer.begin(std::vector<Column>{{"name", "text"},
                                     {"engine", "text"},
                                     {"environment", "text"},
                                     {"writable", "boolean"},
                                     {"problem", "text"}});
    for (const ConnectionOverview &connection : *overviews) {
        const auto &dialect = connection.dialect;
        const Cell row[] = {textOrNull(connection.settings.name),
                            dialect ? textOrNull(engineName(*dialect)) : Cell(),
                            textOrNull(toString(connection.settings.environment)),
                            Cell::boolean(connection.mayWrite),
                            dialect ? Cell() : textOrNull(dialect.error().message)};
        if (!writer.add(row))
            break;
    }
    return writer.finish();
}

Result<std::string> listTables(DatabaseAccess &database, const CallContext &call,
                               const ListRequest &request)
{
    return fromCatalog(
        database, call, request.connection,
        [&](Catalog &catalog, const ConnectionSettings &settings) -> Result<std::string> {
            Result<Page> page = Page::of(request, settings);
            RETURN_IF_FAILED(page);
            auto tables = sortedTables(catalog, request.pattern);
            RETURN_IF_FAILED(tables);
            const std::span<TableSummary> shown = page->slice(*tables);
            RETURN_IF_FAILED(catalog.annotate(shown));
            page->begin({{"schema", "text"},
                         {"name", "text"},
                         {"kind", "text"},
                         {"row_estimate", "integer"},
                         {"comment", "text"}});
            for (const TableSummary &table : shown) {
                const std::string estimate =
                    table.rowEstimate ? std::to_string(*table.rowEstimate) : "";
                if (!page->add({textOrNull(table.id.schema), textOrNull(table.id.name),
                                textOrNull(table.kind),
                                estimate.empty() ? Cell() : Cell::integer(estimate),
                                textOrNull(table.comment)}))
                    break;
            }
            return page->finish();
        });
}

Result<std::string> listFunctions(DatabaseAccess &database, const CallContext &call,
                                  const ListRequest &request)
{
    return fromCatalog(
        database, call, request.connection,
        [&](Catalog &catalog, const ConnectionSettings &settings) -> Result<std::string> {
            Result<Page> page = Page::of(request, settings);
            RETURN_IF_FAILED(page);
            auto functions = catalog.functions();
            RETURN_IF_FAILED(functions);
            std::erase_if(*functions, [&](const FunctionSummary &function) {
                return !matchesPattern(request.pattern, function.schema, function.name);
            });
            std::ranges::sort(*functions, {}, [](const FunctionSummary &function) {
                return std::tie(function.schema, function.name, function.arguments);
            });
            page->begin({{"schema", "text"},
                         {"name", "text"},
                         {"kind", "text"},
                         {"arguments", "text"},
                         {"returns", "text"},
                         {"comment", "text"}});
            for (const FunctionSummary &function : page->slice(*functions)) {
                if (!page->add({textOrNull(function.schema), textOrNull(function.name),
                                textOrNull(function.kind), textOrNull(function.arguments),
                                textOrNull(function.returns), textOrNull(function.comment)}))
                    break;
            }
            return page->finish();
        });
}

Result<std::string> describeTable(DatabaseAccess &database, const CallContext &call,
                                  std::string_view connection, std::string_view table)
{
    return fromCatalog(
        database, call, connection,
        [table](Catalog &catalog, const ConnectionSettings &) -> Result<std::string> {
            const auto found = catalog.tables().and_then(
                [table](const auto &tables) { return findTable(tables, table); });
            RETURN_IF_FAILED(found);
            const auto description = describeOne(catalog, *found);
            RETURN_IF_FAILED(description);
            return JsonObjectText()
                .boolean("success", true)
                .merge(tableJson(*description))
                .finish();
        });
}

Result<std::string> outlineSchema(DatabaseAccess &database, const CallContext &call,
                                  std::string_view connection)
{
    return fromCatalog(
        database, call, connection,
        [](Catalog &catalog, const ConnectionSettings &settings) -> Result<std::string> {
            const auto tables = sortedTables(catalog);
            RETURN_IF_FAILED(tables);
            std::vector<std::string> outlines;
            size_t bytes = 400; // For all but the tables.
            const auto isFull = [&] { return bytes > size_t(settings.maxResultBytes); };
            // Each batch costs some engines a look at every table, so they grow.
            for (size_t next = 0, batchSize = 0; next < tables->size() && !isFull();
                 next += batchSize) {
                batchSize = std::clamp<size_t>(next, 50, 2000);
                const auto batch = catalog.describe(
                    std::span(*tables).subspan(next, std::min(batchSize, tables->size() - next)));
                RETURN_IF_FAILED(batch);
                for (const TableDescription &table : *batch) {
                    std::string outline = tableOutlineJson(table);
                    // One very wide table must not crowd out the rest.
                    if (outline.size() > size_t(settings.maxResultBytes) / 2)
                        continue;
                    bytes += outline.size() + 1;
                    if (!isFull())
                        outlines.push_back(std::move(outline));
                }
            }
            JsonObjectText schema;
            schema.string("connection", settings.name)
                .raw("tables", jsonArray(outlines, std::identity()));
            if (outlines.size() < tables->size()) {
                schema.boolean("truncated", true)
                    .string("warning", fmt::format("Only {} of {} tables fit. Use list_tables and "
                                                   "describe_table for the rest.",
                                                   outlines.size(), tables->size()));
            }
            return schema.finish();
        });
}

} // namespace countersign
