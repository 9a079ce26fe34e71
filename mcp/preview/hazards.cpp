#include "mcp/preview/hazards.h"

#include "mcp/base/text.h"
#include "mcp/preview/cascades.h"
#include "mcp/preview/wording.h"

#include <set>

namespace countersign {
namespace {

bool fires(const TriggerFacts &trigger, const TableFacts &table, const Events &events)
{
    const auto isUpdated = [&](const std::string &name) {
        const std::optional<size_t> column = table.column(name);
        return !column || contains(events.updatedColumns, *column)
               || table.columns[*column].isGenerated();
    };
    return (events.inserts && trigger.onInsert) || (events.deletes && trigger.onDelete)
           || (events.updates && trigger.onUpdate
               && (trigger.columns.empty() || std::ranges::any_of(trigger.columns, isUpdated)));
}

// Rows that refer to such a key stay with it, and would hold up the first step of its way back.
bool passesKeysBetweenRows(const Changes &changes, const TableFacts &table,
                           const Referrer &referrer)
{
    std::set<std::optional<std::string>> givenUp;
    const auto isMoved = [&](const Change &change) {
        return change.table == &table && change.isUpdate() && change.alters(referrer.parentColumns);
    };
    for (const Change &change : changes) {
        if (isMoved(change))
            givenUp.insert(keyText(change.before, referrer.parentColumns));
    }
    givenUp.erase(std::nullopt);
    return std::ranges::any_of(changes, [&](const Change &change) {
        return isMoved(change) && givenUp.contains(keyText(change.after, referrer.parentColumns));
    });
}

} // namespace

std::string triggerWarning(const TableFacts &table, const Events &events)
{
    std::vector<std::string> names;
    bool isCertain = true;
    for (const TriggerFacts &trigger : table.triggers) {
        if (fires(trigger, table, events) && !contains(names, trigger.name)) {
            names.push_back(trigger.name);
            isCertain &= !trigger.isConditional;
        }
    }
    if (names.empty())
        return {};
    const bool isOne = names.size() == 1;
    return fmt::format("The trigger{} {} on {} {} fire. What {} is not shown.", isOne ? "" : "s",
                       joined(names), table.title, isCertain ? "will" : "may",
                       isOne ? "it changes" : "they change");
}

Result<std::string> whyTableHasNoUndo(Workbench &bench, const TableFacts &table,
                                      const Events &events)
{
    // A row that was replaced is put back by an update, of any of its columns.
    const bool replaces = events.inserts && events.deletes;
    const Events undoing{events.deletes, events.updates || replaces, events.inserts,
                         replaces ? allColumns(table) : events.updatedColumns};
    for (const std::string &why :
         {table.whyOpaque, table.whyNoUndo, table.whyUnreadable, table.whyConflictsOpaque}) {
        if (!why.empty())
            return why;
    }
    if (!table.isTransactional)
        return fmt::format("{} has no transactions.", table.title);
    if (table.key.empty())
        return fmt::format("{} has no key.", table.title);
    if (!triggerWarning(table, events).empty() || !triggerWarning(table, undoing).empty())
        return fmt::format("{} has triggers, whose effects cannot be taken back.", table.title);
    if ((undoing.inserts && !table.mayInsert) || (undoing.updates && !table.mayUpdate)
        || (undoing.deletes && !table.mayDelete))
        return fmt::format("This account lacks a right on {} that the undo would need.",
                           table.title);
    return whyCascadesAreHidden(
        bench, table,
        {.deletes = events.deletes || undoing.deletes, .updatedColumns = undoing.updatedColumns});
}

std::string whyRowsHaveNoUndo(const Workbench &bench, const DerivedRows &rows)
{
    if (!rows.isComplete)
        return whyTooManyForUndo();
    for (const TableFacts &own = *rows.table; const Referrer &referrer : own.referrers) {
        if (referrer.onUpdate == Referrer::Action::Restrict
            && passesKeysBetweenRows(rows.kept, own, referrer))
            return fmt::format("Rows of {} take over each other's keys, which {} refers to.",
                               own.title, referrer.table.name);
    }
    for (const Change &change : rows.kept) {
        const TableFacts &table = *change.table;
        const bool isKeyReturned =
            change.isInsert() && bench.rules().spelling().hasReturning
            && std::ranges::none_of(table.key, [&](size_t i) { return change.after[i].isNull(); });
        if (!change.isInsert() && !idOf(&table, change.before))
            return fmt::format("A row of {} has NULL in its key.", table.title);
        if (!change.isDelete() && !isKeyReturned && !idOf(&table, change.after))
            return fmt::format("The new keys in {} are not known.", table.title);
        for (size_t i = 0; i < change.before.size(); ++i) {
            const bool isSame = change.isUpdate() && change.before[i] == change.after[i];
            const ColumnFacts &column = table.columns[i];
            if (!isSame
                && (!bench.rules().canWriteBack(change.before[i], column)
                    || (change.isUpdate() && !column.takesUpdates)))
                return fmt::format("A value of {} in {} cannot be written back exactly.",
                                   column.name, table.title);
        }
    }
    return {};
}

std::string whyTooManyForUndo()
{
    return fmt::format("It changes more than {}, or more than {} MiB.", rowsText(maxKeptRows),
                       maxKeptBytes >> 20);
}

} // namespace countersign
