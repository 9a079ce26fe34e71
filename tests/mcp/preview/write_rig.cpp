#include "tests/mcp/preview/write_rig.h"

#include "mcp/access/client_directory.h"
#include "mcp/approval/write_desk.h"
#include "mcp/base/text.h"
#include "mcp/database/engine.h"
#include "mcp/tools/statement_arguments.h"
#include "tests/support/mariadb_server.h"
#include "tests/support/postgresql_server.h"
#include "tests/support/sqlite_database.h"

namespace countersign::testing {
namespace {

std::map<std::string, std::unique_ptr<WriteRig>> &startedRigs()
{
    static std::map<std::string, std::unique_ptr<WriteRig>> rigs;
    return rigs;
}

std::unique_ptr<TestDatabase> startDatabase(const std::string &engine)
{
    if (engine == "sqlite")
        return std::make_unique<SqliteDatabase>();
    if (engine == "postgresql")
        return std::make_unique<PostgreSqlServer>();
    return std::make_unique<MariaDbServer>();
}

// Each gives JSON. The first lists [table, column, the expression that prints it].
struct PrintingSql {
    std::string columns;
    std::string rows; // {0} is a table, and {1} its expressions.
};

PrintingSql printingSql(const std::string &engine)
{
    if (engine == "sqlite") {
        return {"SELECT json_group_array(json_array(t.name, c.name, 'quote(`' || c.name || '`)')) "
                "FROM sqlite_schema t, pragma_table_xinfo(t.name) c WHERE t.type = 'table' AND "
                "t.name NOT LIKE 'sqlite%'",
                "(SELECT json_group_array(json_array({1})) FROM `{0}`)"};
    }
    if (engine == "postgresql") {
        return {"SELECT coalesce(json_agg(json_build_array(relname, attname, format("
                "'CASE WHEN num_nulls(%1$I) = 0 THEN concat(%1$I%2$s) END', attname, CASE WHEN "
                "atttypid = 16 THEN '::text' END)) "
                "ORDER BY attnum), '[]') FROM pg_class c JOIN pg_attribute ON attrelid = c.oid "
                "WHERE relkind = 'r' "
                "AND relnamespace = 'public'::regnamespace AND attnum > 0 AND NOT attisdropped",
                "(SELECT coalesce(json_agg(json_build_array({1})), '[]') FROM ONLY \"{0}\")"};
    }
    return {"SELECT IFNULL(JSON_ARRAYAGG(JSON_ARRAY(TABLE_NAME, COLUMN_NAME, REPLACE(CASE "
            "WHEN DATA_TYPE = 'float' THEN 'CONCAT(CAST(# AS DOUBLE))' "
            "WHEN DATA_TYPE REGEXP 'binary|blob|bit|point' THEN 'CONCAT(CHAR(92 USING utf8mb4), "
            "''x'', LOWER(HEX(CONCAT(#))))' "
            "ELSE 'CAST(# AS CHAR CHARACTER SET utf8mb4)' END, '#', CONCAT('`', COLUMN_NAME, "
            "'`'))) ORDER BY ORDINAL_POSITION), '[]') "
            "FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = 'shop' AND TABLE_NAME NOT LIKE "
            "'v\\_%'",
            "(SELECT IFNULL(JSON_ARRAYAGG(JSON_ARRAY({1})), '[]') FROM `{0}`)"};
}

Printout filled(Printout tables, const Json &contents)
{
    size_t place = 0;
    for (auto &[name, table] : tables) {
        for (const Json &cells : contents.at(++place)) {
            PrintedRow &row = table.rows.emplace_back();
            for (const Json &cell : cells)
                row.push_back(
                    cell.is_null()
                        ? std::nullopt
                        : std::optional(cell.is_string() ? cell.get<std::string>() : cell.dump()));
        }
        std::ranges::sort(table.rows);
    }
    return tables;
}

WriteDesk::Reply replyTo(WriteRig::Waiting &write)
{
    const auto replied = std::make_shared<std::promise<std::string>>();
    write.reply = replied->get_future();
    return [replied](const WriteOutcome &outcome) { replied->set_value(outcome.json); };
}

std::string cellOf(const Datum &value)
{
    switch (value.kind) {
    case Datum::Kind::Null:
        return "NULL";
    case Datum::Kind::Number:
        return value.text;
    case Datum::Kind::Text:
        return "'" + value.text + "'";
    case Datum::Kind::Binary:
        return "\\x" + toHex(value.text);
    case Datum::Kind::Unconverted:
        return "~" + value.text;
    case Datum::Kind::SetAtCommit:
        break;
    }
    return "<" + value.text + ">";
}

} // namespace

WriteRig &WriteRig::of(const std::string &engine)
{
    std::unique_ptr<WriteRig> &rig = startedRigs()[engine];
    if (!rig)
        rig = std::make_unique<WriteRig>(engine);
    return *rig;
}

void WriteRig::stopAll()
{
    startedRigs().clear();
}

void WriteRig::addEngineRows(const std::vector<std::string> &some)
{
    QTest::addColumn<QString>("engine");
    for (const std::string &engine : some)
        QTest::newRow(engine.c_str()) << qt(engine);
}

WriteRig &WriteRig::ofCurrentRow()
{
    QFETCH(QString, engine);
    return of(engine.toStdString());
}

WriteRig::WriteRig(std::string engine)
    : m_engine(std::move(engine)),
      m_database(startDatabase(m_engine)),
      m_server(std::make_unique<TestServer>(m_database->dsn()))
{
}

void WriteRig::reset(const std::string &script)
{
    if (m_engine == "sqlite") {
        run("PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF");
        run(run("SELECT group_concat('DROP ' || type || ' `' || name || '`', ';') FROM "
                "sqlite_schema "
                "WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%'")
            + "; PRAGMA foreign_keys = ON");
    } else if (m_engine == "postgresql") {
        run("SET client_min_messages = error; DROP SCHEMA public CASCADE; CREATE SCHEMA public; "
            "GRANT USAGE ON SCHEMA public TO PUBLIC");
    } else {
        run("DROP DATABASE IF EXISTS other; DROP USER IF EXISTS clerk; DROP DATABASE shop; CREATE "
            "DATABASE shop");
    }
    connectTo(m_database->dsn());
    if (!script.empty())
        run(script);
}

std::string WriteRig::odbcDsn() const
{
    return dynamic_cast<PostgreSqlServer &>(*m_database).odbcDsn();
}

void WriteRig::resetToMusic(const std::string &more)
{
    const char *counter = m_engine == "sqlite" ? "INTEGER PRIMARY KEY" : "serial PRIMARY KEY";
    reset("CREATE TABLE artist (id int PRIMARY KEY, name varchar(9));"
          "CREATE TABLE track (id int PRIMARY KEY, artist_id int, name varchar(20), price "
          "decimal(12,2),"
          " FOREIGN KEY (artist_id) REFERENCES artist (id) ON DELETE CASCADE ON UPDATE CASCADE);"
          "CREATE TABLE play (id int PRIMARY KEY, track_id int,"
          " FOREIGN KEY (track_id) REFERENCES track (id) ON DELETE SET NULL);"
          "INSERT INTO artist VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Cy');"
          "INSERT INTO track VALUES (1, 1, 'one', 1), (2, 1, 'two', 2), (3, 2, 'three', 3), (4, 3, "
          "'four', 4);"
          "INSERT INTO play VALUES (1, 1), (2, 3)");
    if (!more.empty())
        run(replaced(more, "COUNTER", counter));
}

std::unique_ptr<Session> WriteRig::beginRival(const std::string &sql) const
{
    auto session = must(openSession(must(parseDsn(dsn())), {sql::Effect::Write}, {}));
    RowCollector unused;
    must(session->begin({}, Session::OnRace::Conflict));
    must(session->write({sql, {}, sql::Effect::Write}, unused, {}));
    return session;
}

void WriteRig::useClerk()
{
    const bool isPostgreSql = m_engine == "postgresql";
    run(isPostgreSql
            ? fmt::format("SET client_min_messages = error; DROP ROLE IF EXISTS clerk; CREATE ROLE "
                          "clerk LOGIN PASSWORD '{}'",
                          PostgreSqlServer::password)
            : fmt::format("CREATE OR REPLACE USER clerk IDENTIFIED BY '{}'",
                          MariaDbServer::password));
    connectTo(replaced(m_database->dsn(), isPostgreSql ? "//postgres:" : "//ann:", "//clerk:"));
}

void WriteRig::connectTo(const std::string &dsn)
{
    // A new server, since sessions keep their first rights, and the log remembers earlier writes.
    m_server.reset();
    m_server = std::make_unique<TestServer>(dsn);
}

std::function<Printout()> WriteRig::printer() const
{
    const PrintingSql sql = printingSql(m_engine);
    Printout tables;
    std::map<std::string, std::vector<std::string>> expressions;
    for (const Json &column : Json::parse(run(sql.columns))) {
        const auto table = column[0].get<std::string>();
        tables[table].columns.push_back(column[1].get<std::string>());
        expressions[table].push_back(column[2].get<std::string>());
    }
    std::vector<std::string> queries{"'[null'"};
    for (const auto &[table, list] : expressions)
        queries.push_back("',', " + fmt::format(fmt::runtime(sql.rows), table, joined(list)));
    const std::string all = joined(queries) + ", ']'";
    const std::string query =
        m_engine == "sqlite"
            ? fmt::format("SELECT printf('{}', {})",
                          replaced(std::string(2 * queries.size(), '#'), "#", "%s"), all)
            : "SELECT concat(" + all + ")";
    return [this, tables, query] { return filled(tables, Json::parse(run(query))); };
}

WriteRig::Waiting WriteRig::ask(const std::string &sql, const Json &params) const
{
    return send({must(makeStatement(sql, params))});
}

WriteRig::Waiting WriteRig::ask(const std::vector<std::string> &statements) const
{
    std::vector<sql::Statement> list;
    list.reserve(statements.size());
    for (const std::string &sql : statements)
        list.push_back({sql});
    return send(std::move(list));
}

WriteRig::Waiting WriteRig::send(std::vector<sql::Statement> statements) const
{
    Service &service = *m_server->service;
    Waiting write;
    service.writes().submit(
        {.caller = service.clients().authenticate("agent"), .operation = "execute_write_query"},
        {.statements = std::move(statements)}, replyTo(write));
    if (const std::optional<ToolReply> reply = outcomeOf(write))
        write.asked.preview =
            std::make_shared<Preview>(Preview{.headline = "Refused: " + reply->error()});
    return write;
}

std::optional<ToolReply> WriteRig::approve(Waiting &write, const Decision &approval) const
{
    if (!write.asked.decide)
        return ToolReply{true, write.preview().headline};
    write.asked.decide(approval);
    return outcomeOf(write);
}

std::optional<ToolReply> WriteRig::outcomeOf(Waiting &write) const
{
    while (write.reply.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
        if (m_server->approver.hasUntaken()) {
            write.asked = m_server->approver.next();
            return std::nullopt;
        }
    }
    const std::string text = write.reply.get();
    return ToolReply{.text = text, .json = Json::parse(text)};
}

WriteRig::Undoing WriteRig::undo(const std::string &id,
                                 const std::function<void()> &meanwhile) const
{
    Waiting write;
    m_server->service->writes().undo(id, replyTo(write));
    std::optional<ToolReply> reply = outcomeOf(write);
    if (meanwhile)
        meanwhile();
    while (!reply)
        reply = approve(write, write.preview().isRefused ? Decision::deniedByPerson({})
                                                         : Decision::approvedByPerson());
    return {write.asked.preview, *reply};
}

std::string gridOf(const Preview::Section &section)
{
    std::vector<std::string> lines;
    for (const Preview::Row &row : section.sample) {
        std::vector<std::string> cells;
        for (size_t i = 0; i < section.columns.size(); ++i) {
            const bool isChanged = row.isUpdate() && row.before[i] != row.after[i];
            cells.push_back(fmt::format("{}={}{}", section.columns[i].name,
                                        cellOf(row.isInsert() ? row.after[i] : row.before[i]),
                                        isChanged ? "→" + cellOf(row.after[i]) : ""));
        }
        lines.push_back(fmt::format("{}{}{}",
                                    row.isInsert()   ? "+"
                                    : row.isDelete() ? "-"
                                                     : "",
                                    joined(cells, " "),
                                    row.remark.empty() ? "" : " (" + row.remark + ")"));
    }
    return joined(lines, "; ");
}

std::string textOf(const Printout &printout)
{
    std::string text;
    for (const auto &[name, table] : printout) {
        text += fmt::format("{}({})\n", name, joined(table.columns));
        for (const PrintedRow &row : table.rows) {
            for (const auto &cell : row)
                text += " | " + cell.value_or("(null)");
            text += '\n';
        }
    }
    return text;
}

} // namespace countersign::testing
