#include "mcp/admin/survey.h"

namespace countersign {
namespace {

constexpr std::string_view inNamedSchema = "COALESCE(NULLIF(?, ''), DATABASE())";

// Gives the name, kind, rows and bytes of one object, by its schema and name.
std::string lookupOf(std::string_view kind)
{
    if (kind == "schema") {
        return "SELECT SCHEMA_NAME, 'database', NULL, NULL FROM information_schema.SCHEMATA "
               "WHERE ? = '' AND SCHEMA_NAME = ?";
    }
    if (kind == "trigger") {
        return fmt::format("SELECT TRIGGER_NAME, 'trigger', NULL, NULL FROM information_schema."
                           "TRIGGERS WHERE TRIGGER_SCHEMA = {} AND TRIGGER_NAME = ?",
                           inNamedSchema);
    }
    if (kind == "function" || kind == "procedure") {
        return fmt::format(
            "SELECT ROUTINE_NAME, '{0}', NULL, NULL FROM information_schema.ROUTINES "
            "WHERE ROUTINE_TYPE = '{0}' AND ROUTINE_SCHEMA = {1} AND ROUTINE_NAME = ?",
            kind, inNamedSchema);
    }
    return fmt::format("SELECT TABLE_NAME, LOWER(REPLACE(TABLE_TYPE, 'BASE ', '')), TABLE_ROWS, "
                       "DATA_LENGTH + INDEX_LENGTH FROM information_schema.TABLES "
                       "WHERE TABLE_SCHEMA = {} AND {}",
                       inNamedSchema,
                       kind == "contents" ? "TRUE ORDER BY 4 DESC" : "TABLE_NAME = ?");
}

// Without a plugin the server does not say who holds a table, and any open transaction may. Only an
// account with PROCESS sees them.
void addOpenTransactions(Session &session, const Limits &limits, Survey &survey)
{
    const auto open = session.collect(
        "SELECT p.ID, p.USER, TIMESTAMPDIFF(SECOND, t.trx_started, NOW()) "
        "FROM information_schema.INNODB_TRX t JOIN information_schema.PROCESSLIST p "
        "ON p.ID = t.trx_mysql_thread_id WHERE p.ID <> CONNECTION_ID() ORDER BY 3 DESC LIMIT 3",
        {}, limits);
    for (const Row &row : open.value_or(std::vector<Row>())) {
        survey.locks.push_back(fmt::format("Connection {} ({}) has a transaction {} s old, which "
                                           "may hold a lock on it.",
                                           row.text(0), row.text(1), row.text(2)));
    }
}

} // namespace

Result<> surveyMySql(Session &session, const sql::AdminStatement &statement, const Limits &limits,
                     Survey &survey)
{
    const auto add = [&](std::string_view kind, std::vector<sql::Value> params,
                         const std::string &schema, const char *reach) -> Result<> {
        const auto rows = session.collect(lookupOf(kind), std::move(params), limits);
        RETURN_IF_FAILED(rows);
        for (const Row &row : *rows) {
            survey.objects.push_back({sql::ObjectName{schema, row.text(0)}.shown(), row.text(1),
                                      row.integer(2), row.integer(3), reach,
                                      statement.removesObjects() && !statement.table});
        }
        return {};
    };
    for (const auto &[schema, name] :
         statement.table ? std::vector{*statement.table} : statement.objects) {
        RETURN_IF_FAILED(
            add(statement.table ? "table" : statement.kind, {schema, name}, schema, ""));
        if (statement.kind == "schema" && statement.destroys())
            RETURN_IF_FAILED(add("contents", {name}, name, "In that database"));
    }
    if (!survey.objects.empty() && statement.verb() != "CALL")
        addOpenTransactions(session, limits, survey);
    return {};
}

} // namespace countersign
