#include "mcp/admin/admin_preview.h"

#include "mcp/base/text.h"

#include <QLocale>

namespace countersign {
namespace {

constexpr size_t mostNamesSpelledOut = 3;

std::string pluralOfKind(const std::string &kind)
{
    return kind + (kind == "index" ? "es" : "s");
}

// "the table a", "the tables a, b", "7 tables"
std::string subjectOf(const sql::AdminStatement &statement)
{
    const auto &objects = statement.objects;
    if (objects.empty())
        return statement.table ? "an index" : "the whole database";
    if (objects.size() > mostNamesSpelledOut)
        return fmt::format("{} {}", objects.size(), pluralOfKind(statement.kind));
    std::vector<std::string> names(objects.size());
    std::ranges::transform(objects, names.begin(), &sql::ObjectName::shown);
    return fmt::format("the {} {}",
                       objects.size() > 1 ? pluralOfKind(statement.kind) : statement.kind,
                       joined(names));
}

std::string adminHeadline(const sql::AdminStatement &statement)
{
    const std::string &verb = statement.verb();
    const bool takesEs = verb == "REINDEX" || verb == "REFRESH";
    const std::string action =
        statement.replacesData ? "Drops and recreates"
        : verb == "TRUNCATE"   ? "Empties"
                               : verb.front() + lowered(verb.substr(1)) + (takesEs ? "es" : "s");
    std::string headline = action + " " + subjectOf(statement);
    if (statement.table)
        headline += " on " + statement.table->shown();
    std::vector<std::string> losses = statement.otherLosses;
    if (const auto &columns = statement.droppedColumns; !columns.empty())
        losses.push_back(
            fmt::format("the column{} {}", columns.size() > 1 ? "s" : "", joined(columns)));
    return losses.empty() ? headline : headline + ", and drops " + joined(losses, " and ");
}

std::string nameToTypeFor(const sql::AdminStatement &statement)
{
    if (statement.objects.size() > mostNamesSpelledOut)
        return subjectOf(statement);
    std::vector<std::string> names;
    names.reserve(statement.objects.size());
    for (const sql::ObjectName &object : statement.objects)
        names.push_back(trimmed(object.name).empty() ? sql::quotedName(object.name) : object.name);
    return joined(names);
}

Preview::Section objectSection(const Survey &survey)
{
    const QLocale english(QLocale::English);
    Preview::Section section{.headline = "What it reaches",
                             .columns = {{"Object"},
                                         {"Kind"},
                                         {survey.hasExactRows ? "Rows" : "Rows (estimate)"},
                                         {"Size"}},
                             .rowCount = std::ssize(survey.objects)};
    for (const Survey::Object &object :
         std::span(survey.objects).first(std::min(survey.objects.size(), maxSampleRows))) {
        const QString rows = object.rows ? english.toString(*object.rows) : "–";
        const QString size =
            object.bytes ? english.formattedDataSize(*object.bytes, 1, QLocale::DataSizeSIFormat)
                         : "–";
        const Data facts{{Datum::Kind::Text, object.name},
                         {Datum::Kind::Text, object.kind},
                         {Datum::Kind::Number, rows.toStdString()},
                         {Datum::Kind::Number, size.toStdString()}};
        section.sample.push_back({{facts, object.goes ? Data() : facts}, object.reach});
    }
    return section;
}

} // namespace

Preview adminPreview(const sql::AdminStatement &statement, const Survey &survey,
                     const Result<> &surveyed)
{
    Preview preview{
        .headline = adminHeadline(statement),
        .warnings = {statement.verb() == "CALL"
                         ? "Admin statement: no preview, no undo. The procedure's code decides "
                           "what changes."
                         : "Admin statement: no preview, no undo."},
        .undoNote = "Admin statements keep no copy of what they change.",
        .nameToType = statement.destroys() ? nameToTypeFor(statement) : ""};

    const auto unnamed = std::ranges::count_if(
        survey.objects, [](const Survey::Object &object) { return !object.reach.empty(); });
    if (unnamed > 0 && statement.destroys()) {
        preview.warnings.push_back(fmt::format("It also reaches {} object{} that it does not name.",
                                               unnamed, unnamed > 1 ? "s" : ""));
    }
    if (!survey.locks.empty()) {
        preview.warnings.push_back(
            joined(survey.locks, " ")
            + (statement.isConcurrent ? ""
                                      : fmt::format(" The statement gives up after waiting {} s.",
                                                    adminLockWait.count())));
    }

    if (!survey.objects.empty())
        preview.sections.push_back(objectSection(survey));
    if (!surveyed) {
        preview.sections.push_back({.headline = "Sizes and locks are not all known",
                                    .whyUnavailable = surveyed.error().message});
    } else if (survey.objects.empty() && (statement.verb() != "CREATE" || statement.table)) {
        preview.sections.push_back({.headline = "Nothing of that name was found"});
    }
    return preview;
}

} // namespace countersign
