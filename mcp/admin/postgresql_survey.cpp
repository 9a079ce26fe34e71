#include "mcp/admin/survey.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

// Each finds the objects that `named` lists, as pg_depend identifies them.
std::string_view seedsOf(const sql::AdminStatement &statement)
{
    if (statement.kind == "schema")
        return "SELECT 'pg_namespace'::regclass::oid, to_regnamespace(quoted)::oid, 0 FROM named";
    if (statement.kind == "type" || statement.kind == "domain")
        return "SELECT 'pg_type'::regclass::oid, to_regtype(quoted)::oid, 0 FROM named";
    if (statement.isRoutine()) {
        return R"(SELECT p.tableoid, p.oid, 0 FROM named JOIN pg_proc p ON p.proname = name
                  WHERE CASE schema WHEN '' THEN pg_function_is_visible(p.oid)
                        ELSE p.pronamespace = to_regnamespace(quote_ident(schema)) END)";
    }
    if (statement.objects.empty() && !statement.table) {
        return R"(SELECT tableoid, oid, 0 FROM pg_class WHERE relkind IN ('r', 'm')
                  AND relnamespace::regnamespace::text !~ '^(pg_|information_schema$)')";
    }
    return R"(SELECT 'pg_class'::regclass::oid, to_regclass(quoted)::oid, 0 FROM named
              UNION SELECT 'pg_class'::regclass::oid, attrelid, attnum FROM named
              JOIN pg_attribute ON attrelid = to_regclass(quoted) AND attname = dropped)";
}

// One step from `reach r` to what the statement also takes. The last column is the way: 'n' for
// what only CASCADE takes, 'p' for a partition or an inheriting table, else a mere part.
std::string_view stepOf(const sql::AdminStatement &statement)
{
    if (statement.table || !statement.destroys() || statement.verb() == "TRUNCATE") {
        return R"(SELECT r.class, inhrelid, 0, 'p' FROM pg_inherits
                  WHERE inhparent = r.id AND (r.way <> '' OR NOT (SELECT spares FROM asked))
                  UNION SELECT r.class, conrelid, 0, 'n' FROM pg_constraint
                  WHERE confrelid = r.id AND (SELECT truncates AND cascades FROM asked))";
    }
    // A view depends on its tables through its rule.
    return R"(SELECT CASE WHEN w.oid IS NULL THEN d.classid ELSE 'pg_class'::regclass::oid END,
                     coalesce(w.ev_class, d.objid), d.objsubid,
                     CASE WHEN d.deptype = 'a' AND d.objid IN (SELECT inhrelid FROM pg_inherits)
                               AND d.objid NOT IN (SELECT indexrelid FROM pg_index)
                          THEN 'p' ELSE d.deptype::text END
              FROM pg_depend d LEFT JOIN pg_rewrite w
                   ON d.classid = w.tableoid AND d.objid = w.oid AND w.rulename = '_RETURN'
              WHERE d.refclassid = r.class AND d.refobjid = r.id
                    AND (d.refobjsubid = r.part
                         OR r.part = 0 AND (r.way <> '' OR (SELECT drops FROM asked)))
                    AND w.ev_class IS DISTINCT FROM r.id
                    AND (d.deptype <> 'n' OR (SELECT cascades FROM asked)))";
}

// Measuring a table would wait behind an exclusive lock.
constexpr std::string_view postgreSqlReach = R"(
    WITH RECURSIVE asked(cascades, truncates, drops, spares) AS (
        VALUES ($1::bool, $2::bool, $3::bool, $4::bool)),
    named AS (
        SELECT *, concat_ws('.', quote_ident(nullif(schema, '')), quote_ident(name)) AS quoted
        FROM (VALUES {}) v(schema, name, dropped)),
    reach(class, id, part, way) AS (
        SELECT *, '' FROM ({}) seed(class, id, part) WHERE id IS NOT NULL
        UNION SELECT step.* FROM reach r, LATERAL ({}) step),
    listed AS (
        SELECT class, id, part, min(way) AS way FROM reach GROUP BY 1, 2, 3
        HAVING bool_or(way IN ('', 'p')) OR bool_and(way = 'n'))
    SELECT CASE WHEN c.oid IS NULL THEN o.identity ELSE c.oid::regclass::text END, o.type,
           CASE WHEN c.relkind NOT IN ('r', 'm') THEN NULL WHEN c.reltuples > 0 THEN c.reltuples::int8
                ELSE nullif(pg_stat_get_live_tuples(c.oid), 0) END,
           CASE WHEN c.relkind IN ('r', 'm', 'i') AND c.oid NOT IN (
                    SELECT relation FROM pg_locks
                    WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL)
                THEN pg_total_relation_size(c.oid) END AS bytes,
           l.way, coalesce(i.indrelid, c.oid)::int8, l.part <> 0
    FROM listed l CROSS JOIN pg_identify_object(l.class, l.id, l.part) o
    LEFT JOIN pg_class c ON l.class = c.tableoid AND l.id = c.oid AND l.part = 0
    LEFT JOIN pg_index i ON i.indexrelid = c.oid
    ORDER BY l.way <> '', bytes DESC NULLS LAST, 1)";

// Not their queries, which may hold secrets.
constexpr const char *postgreSqlLocks = R"(
    SELECT l.pid, coalesce(a.usename, 'the server'), coalesce(a.state, 'state unknown'),
           l.relation::regclass::text, string_agg(DISTINCT l.mode, ', '),
           extract(epoch FROM now() - a.xact_start)::int8
    FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid)
    WHERE l.granted AND l.pid IS DISTINCT FROM pg_backend_pid() AND l.relation = ANY ($1::oid[])
          AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
          AND l.mode <> ALL ($2::text[])
    GROUP BY 1, 2, 3, 4, 6 ORDER BY 6 DESC NULLS LAST LIMIT 5)";

std::string harmlessLocks(const sql::AdminStatement &statement)
{
    if (statement.verb() == "ANALYZE" || (statement.verb() == "VACUUM" && !statement.rewrites))
        return "{SIReadLock,AccessShareLock,RowShareLock,RowExclusiveLock}";
    return statement.verb() == "CREATE" && statement.table
               ? "{SIReadLock,AccessShareLock,RowShareLock}"
               : "{SIReadLock}";
}

Result<std::vector<Row>> reachOf(Session &session, const sql::AdminStatement &statement,
                                 const Limits &limits)
{
    std::vector<sql::Value> params{statement.cascades, statement.verb() == "TRUNCATE",
                                   statement.verb() == "DROP", statement.sparesChildren};
    std::vector<std::string> rows;
    const auto add = [&](const sql::ObjectName &object, const std::string &column) {
        params.insert(params.end(), {object.schema, object.name, column});
        rows.push_back(fmt::format("(${}::text, ${}::text, ${}::text)", params.size() - 2,
                                   params.size() - 1, params.size()));
    };
    for (const sql::ObjectName &object :
         statement.table ? std::vector{*statement.table} : statement.objects) {
        add(object, {});
        for (const std::string &column : statement.droppedColumns)
            add(object, column);
    }
    if (rows.empty())
        add({}, {});
    return session.collect(
        fmt::format(postgreSqlReach, joined(rows), seedsOf(statement), stepOf(statement)),
        std::move(params), limits);
}

} // namespace

Result<> surveyPostgreSql(Session &session, const sql::AdminStatement &statement,
                          const Limits &limits, Survey &survey)
{
    const auto reached = reachOf(session, statement, limits);
    RETURN_IF_FAILED(reached);
    const bool hasOverloads =
        statement.isRoutine()
        && size_t(std::ranges::count(*reached, "", [](const Row &row) { return row.text(4); }))
               > statement.objects.size();
    std::vector<std::string> relations;
    for (const Row &row : *reached) {
        survey.objects.push_back({row.text(0), row.text(1), row.integer(2), row.integer(3),
                                  row.text(4) == "n"   ? "Through CASCADE"
                                  : row.text(4) == "p" ? "Partition or child table"
                                  : hasOverloads       ? "If its arguments match"
                                                       : "",
                                  (statement.removesObjects() && !statement.table)
                                      || row.text(4) == "n" || row.isTrue(6)});
        if (row.nullable(5))
            relations.push_back(row.text(5));
    }
    const auto locks = session.collect(
        postgreSqlLocks, {"{" + joined(relations, ",") + "}", harmlessLocks(statement)}, limits);
    RETURN_IF_FAILED(locks);
    for (const Row &lock : *locks) {
        survey.locks.push_back(fmt::format(
            "Process {} ({}, {}) holds {} on {}{}.", lock.text(0), lock.text(1), lock.text(2),
            lock.text(4), lock.text(3),
            lock.nullable(5) ? fmt::format(", in a transaction {} s old", lock.text(5)) : ""));
    }
    return {};
}

} // namespace countersign
