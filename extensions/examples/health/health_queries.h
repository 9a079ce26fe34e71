#pragma once

#include <map>
#include <string>

// Other sessions' statements may hold passwords or personal data, so only their first word is
// given.
namespace health {

using QueryByEngine = std::map<std::string, std::string>;

inline const QueryByEngine locks = {{"postgresql", R"sql(
        SELECT waiting.pid AS waiting_session, waiting.usename AS waiting_user,
               extract(epoch FROM now() - waiting.query_start)::int AS waiting_seconds,
               upper(substring(waiting.query FROM '[A-Za-z]+')) AS waiting_statement,
               blocking.pid AS blocking_session, blocking.usename AS blocking_user,
               blocking.state AS blocking_state
        FROM pg_stat_activity waiting
        JOIN pg_stat_activity blocking ON blocking.pid = ANY (pg_blocking_pids(waiting.pid))
        ORDER BY waiting_seconds DESC)sql"},
                                    {"mysql", R"sql(
        SELECT waiting_pid AS waiting_session, wait_age_secs AS waiting_seconds, locked_table,
               blocking_pid AS blocking_session, blocking_trx_age
        FROM sys.innodb_lock_waits ORDER BY wait_age_secs DESC)sql"}};

inline const QueryByEngine longQueries = {{"postgresql", R"sql(
        SELECT pid AS session, usename AS "user", application_name, state, wait_event,
               extract(epoch FROM now() - xact_start)::int AS seconds,
               upper(substring(query FROM '[A-Za-z]+')) AS statement
        FROM pg_stat_activity
        WHERE pid <> pg_backend_pid() AND backend_type = 'client backend'
          AND extract(epoch FROM now() - xact_start) >= ?
        ORDER BY seconds DESC)sql"},
                                          {"mysql", R"sql(
        SELECT id AS session, user, db, state, time AS seconds,
               upper(regexp_substr(info, '[A-Za-z]+')) AS statement
        FROM information_schema.processlist
        WHERE id <> connection_id() AND info IS NOT NULL AND time >= ?
        ORDER BY time DESC)sql"}};

inline const QueryByEngine tableSizes = {{"postgresql", R"sql(
        SELECT schemaname AS schema, relname AS "table", pg_table_size(relid) AS table_bytes,
               pg_indexes_size(relid) AS index_bytes, n_live_tup AS live_rows, n_dead_tup AS dead_rows
        FROM pg_stat_user_tables ORDER BY pg_total_relation_size(relid) DESC LIMIT ?)sql"},
                                         {"mysql", R"sql(
        SELECT table_schema AS `schema`, table_name AS `table`, data_length AS table_bytes,
               index_length AS index_bytes, table_rows AS live_rows
        FROM information_schema.tables
        WHERE table_type = 'BASE TABLE'
          AND table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')
        ORDER BY data_length + index_length DESC LIMIT ?)sql"},
                                         {"sqlite", R"sql(
        SELECT s.tbl_name AS "table", sum(iif(s.type = 'table', d.pgsize, 0)) AS table_bytes,
               sum(iif(s.type = 'index', d.pgsize, 0)) AS index_bytes
        FROM dbstat('main', 1) d JOIN sqlite_schema s ON s.name = d.name
        GROUP BY s.tbl_name ORDER BY sum(d.pgsize) DESC LIMIT ?)sql"}};

inline const QueryByEngine unusedIndexes = {{"postgresql", R"sql(
        SELECT s.schemaname AS schema, s.relname AS "table", s.indexrelname AS index,
               pg_relation_size(s.indexrelid) AS bytes
        FROM pg_stat_user_indexes s JOIN pg_index i USING (indexrelid)
        WHERE s.idx_scan = 0 AND NOT i.indisunique AND NOT i.indisexclusion
        ORDER BY bytes DESC)sql"},
                                            {"mysql", R"sql(
        SELECT object_schema AS `schema`, object_name AS `table`, index_name AS `index`
        FROM sys.schema_unused_indexes)sql"}};

} // namespace health
