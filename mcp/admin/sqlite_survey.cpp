#include "mcp/admin/survey.h"

namespace countersign {
namespace {

// Dropping a table first deletes its rows, and foreign keys act on that.
constexpr const char *sqliteReach = R"(
    WITH RECURSIVE reach(name, action) AS (
        SELECT ?, 'CASCADE'
        UNION
        SELECT s.name, k.on_delete
        FROM reach r, sqlite_schema s, pragma_foreign_key_list(s.name) k
        WHERE r.action = 'CASCADE' AND s.type = 'table' AND k."table" = r.name COLLATE NOCASE
              AND k.on_delete IN ('CASCADE', 'SET NULL', 'SET DEFAULT'))
    SELECT name, min(action) FROM reach WHERE name <> ? GROUP BY name)";

Result<> addForeignKeyActions(Session &session, const std::string &table, const Limits &limits,
                              Survey &survey)
{
    const auto children = session.collect(sqliteReach, {table, table}, limits);
    RETURN_IF_FAILED(children);
    for (const Row &child : *children) {
        survey.objects.push_back({.name = child.text(0),
                                  .kind = "table",
                                  .reach = child.text(1) == "CASCADE"
                                               ? "ON DELETE CASCADE deletes rows"
                                               : "ON DELETE " + child.text(1) + " changes rows"});
    }
    return {};
}

Result<> measureSqliteObject(Session &session, const Limits &limits, Survey::Object &object)
{
    if (object.kind == "table") {
        const auto count =
            session.collect("SELECT count(*) FROM " + sql::quotedName(object.name), {}, limits);
        RETURN_IF_FAILED(count);
        object.rows = count->front().integer(0);
    }
    // Not every build of SQLite has dbstat.
    if (const auto size = session.collect(
            "SELECT sum(d.pgsize) FROM sqlite_schema s CROSS JOIN dbstat('main', 1) d "
            "WHERE ? IN (s.name, s.tbl_name) AND d.name = s.name",
            {object.name}, limits))
        object.bytes = size->front().integer(0);
    return {};
}

} // namespace

Result<> surveySqlite(Session &session, const sql::AdminStatement &statement, const Limits &limits,
                      Survey &survey)
{
    survey.hasExactRows = true;
    if (statement.objects.empty()) {
        const auto size = session.collect(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", {}, limits);
        RETURN_IF_FAILED(size);
        survey.objects.push_back({"main", "database", {}, size->front().integer(0)});
        return {};
    }
    const auto named =
        session.collect("SELECT name, type FROM sqlite_schema WHERE name = ? COLLATE NOCASE "
                        "AND (type = 'trigger') = ?",
                        {statement.table.value_or(statement.objects.front()).name,
                         statement.kind == "trigger" && !statement.table},
                        limits);
    RETURN_IF_FAILED(named);
    for (const Row &row : *named) {
        survey.objects.push_back(
            {.name = row.text(0), .kind = row.text(1), .goes = statement.removesObjects()});
        if (statement.verb() == "DROP" && row.text(1) == "table")
            RETURN_IF_FAILED(addForeignKeyActions(session, row.text(0), limits, survey));
    }
    for (Survey::Object &object : survey.objects)
        RETURN_IF_FAILED(measureSqliteObject(session, limits, object));
    return {};
}

} // namespace countersign
