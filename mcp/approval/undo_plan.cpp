#include "mcp/approval/undo_plan.h"

#include "mcp/base/text.h"
#include "mcp/preview/shown_rows.h"
#include "mcp/preview/wording.h"
#include "mcp/undo/reversal.h"
#include "mcp/undo/undo_store.h"

namespace countersign {
namespace {

std::vector<Preview::Section> sectionsOfUndo(const Changes &changes, RowCounts &total)
{
    std::vector<const TableFacts *> tables;
    for (const Change &change : changes) {
        if (!contains(tables, change.table))
            tables.push_back(change.table);
    }
    std::vector<Preview::Section> sections;
    for (const TableFacts *table : tables) {
        Events events;
        RowCounts counts;
        std::vector<const Change *> rows;
        for (const Change &change : changes) {
            if (change.table != table || isSameRow(*table, change.before, change.after))
                continue;
            events.add(change);
            counts.add(change);
            total.add(change);
            rows.push_back(&change);
        }
        const ColumnList shown = events.inserts || events.deletes
                                     ? allColumns(*table)
                                     : columnsShownFor(*table, events.updatedColumns);
        Preview::Section &section =
            sections.emplace_back(Preview::Section{.headline = headlineOf(counts, table->title),
                                                   .columns = shownColumns(*table, shown),
                                                   .rowCount = counts.total()});
        for (const Change *change : std::span(rows).first(std::min(rows.size(), maxSampleRows)))
            section.sample.push_back(shownRow(*change, shown));
    }
    return sections;
}

// "id = 7"
std::string nameOfRow(const TableFacts &table, const Data &row)
{
    std::vector<std::string> parts;
    for (const size_t i : table.key.empty() ? allColumns(table) : table.key)
        parts.push_back(table.columns[i].name + " = " + quotedValue(row[i]));
    return joined(parts);
}

// They may be of several tables, so each changed value gets a line.
Preview::Section sectionOfLaterChanges(const Changes &changes)
{
    Preview::Section section{
        .headline = fmt::format("{} changed since this write", rowsText(std::ssize(changes))),
        .columns = {{"table", true}, {"row", true}, {"column"}, {"value"}}};
    for (const Change &change : changes) {
        const TableFacts &table = *change.table;
        const auto add = [&](const std::string &column, const Datum &was, const Datum &is,
                             const char *remark) {
            if (std::cmp_greater_equal(section.rowCount++, maxSampleRows))
                return;
            const Data names{{Datum::Kind::Text, table.title},
                             {Datum::Kind::Text,
                              nameOfRow(table, change.isInsert() ? change.after : change.before)},
                             {Datum::Kind::Text, column}};
            RowChange line{names, names};
            line.before.push_back(was);
            line.after.push_back(is);
            section.sample.push_back({shownRow(line, {0, 1, 2, 3}), remark});
        };
        const Datum all{Datum::Kind::Text, "the whole row"};
        if (!change.isUpdate())
            add("every one", all, all, change.isInsert() ? "Added since" : "Deleted since");
        for (size_t i = 0; change.isUpdate() && i < table.columns.size(); ++i) {
            if (change.before[i] != change.after[i])
                add(table.columns[i].name, change.before[i], change.after[i], "Changed since");
        }
    }
    return section;
}

// The person starts an undo, and it has no more rights than the write had.
CallContext asRole(CallContext call, const std::string &role)
{
    if (role.empty())
        return call;
    Caller caller = *call.caller;
    caller.user = role;
    caller.isImpersonated = true;
    call.caller = std::make_shared<const Caller>(std::move(caller));
    return call;
}

class UndoPlan final : public WritePlan {
public:
    UndoPlan(DatabaseAccess &database, UndoStore &store, WriteTarget target, std::string id,
             std::string record, std::string role)
        : m_database(database),
          m_store(store),
          m_target(std::move(target)),
          m_id(std::move(id)),
          m_record(std::move(record)),
          m_role(std::move(role))
    {
    }

    Preview preview(const CallContext &call) override
    {
        Preview preview;
        const Result<> looked = m_database.lookAhead(
            asRole(call, m_role), m_target,
            [&](Session &session, const Limits &limits) -> Result<> {
                preview = {};
                Workbench bench(m_target.dialect, Workbench::Mode::Preview);
                bench.use(session, limits);
                const Result<Reversal> reversal = Reversal::of(bench, m_record);
                RETURN_IF_FAILED(reversal);
                RowCounts total;
                preview.sections = sectionsOfUndo(reversal->changes(), total);
                preview.headline =
                    preview.sections.size() == 1
                        ? preview.sections.front().headline
                        : headlineOf(total, fmt::format("{} tables", preview.sections.size()));
                const Result<Changes> later = reversal->laterChanges(bench);
                RETURN_IF_FAILED(later);
                if (!later->empty())
                    preview.difference = sectionOfLaterChanges(*later);
                return {};
            });
        if (!looked && looked.error().code == Error::Code::TimedOut && !preview.sections.empty()) {
            preview.warnings.emplace_back("There was no time to see whether the rows have changed "
                                          "since. If they have, the undo is refused.");
        } else if (!looked || preview.difference) {
            preview = {.headline = "This write cannot be undone",
                       .difference =
                           looked ? preview.difference : Preview::Section{looked.error().message},
                       .isRefused = true};
        }
        preview.undoNote = "An undo cannot itself be undone.";
        if (!m_role.empty())
            preview.undoNote += fmt::format(" It runs as the role {}, as the write did.", m_role);
        return preview;
    }

    Result<Results> execute(const CallContext &call, const std::string &id,
                            const Decision &) override
    {
        const auto transaction = m_database.begin(asRole(call, m_role), m_target, id);
        RETURN_IF_FAILED(transaction);
        long long rows = 0;
        RETURN_IF_FAILED(
            (*transaction)->lend([&](Session &session, const Limits &limits) -> Result<> {
                Workbench bench(m_target.dialect, Workbench::Mode::Transaction);
                bench.use(session, limits);
                const Result<Reversal> reversal = Reversal::of(bench, m_record);
                RETURN_IF_FAILED(reversal);
                rows = std::ssize(reversal->changes());
                return reversal->run(bench);
            }));
        (*transaction)->countWritten(rows);
        RETURN_IF_FAILED((*transaction)->commit());
        m_store.remove(m_id);
        return Results{{fmt::format(R"({{"success":true,"row_count":{}}})", rows), rows}};
    }

private:
    DatabaseAccess &m_database;
    UndoStore &m_store;
    const WriteTarget m_target;
    const std::string m_id;
    const std::string m_record;
    const std::string m_role; // Empty for the connection's own account.
};

} // namespace

Result<PlannedWrite> planUndo(DatabaseAccess &database, UndoStore &undo, const CallContext &call,
                              const std::string &id)
{
    Result<std::string> record = undo.load(id);
    RETURN_IF_FAILED(record);
    const Result<UndoOrigin> origin = undoOriginOf(*record);
    RETURN_IF_FAILED(origin);
    const Result<WriteTarget> target =
        database.checkWrite(asRole(call, origin->user), origin->connection, {});
    RETURN_IF_FAILED(target);
    if (target->location != origin->location) {
        return fail(Error::Code::Refused,
                    "The write went to {}, and the connection \"{}\" now leads to {}.",
                    origin->location, origin->connection, target->location);
    }
    return PlannedWrite{*target, std::make_shared<UndoPlan>(database, undo, *target, id,
                                                            std::move(*record), origin->user)};
}

} // namespace countersign
