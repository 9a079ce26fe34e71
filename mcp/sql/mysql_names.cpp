#include "mcp/base/text.h"
#include "mcp/sql/mysql_rules.h"

#include <QRegularExpression>

namespace countersign::sql {
namespace {

// clang-format off
constexpr std::string_view refusedFunctions[] = {
    // Files.
    "load_file", "binlog_gtid_pos", "des_encrypt", "des_decrypt",
    // Locks and sequences, which no rollback undoes.
    "get_lock", "release_lock", "release_all_locks", "service_get_read_locks",
    "service_get_write_locks", "service_release_locks", "nextval", "setval",
    // Replication.
    "master_pos_wait", "master_gtid_wait", "source_pos_wait", "wait_for_executed_gtid_set",
    "wait_until_sql_thread_after_gtids", "wsrep_sync_wait_upto_gtid",
    // Of the sys schema: it switches the server's instrumentation.
    "ps_thread_stack",
    // Of plugins: commands, SQL from a string, and the server's own state.
    "sys_exec", "sys_eval", "sys_get", "sys_set", "spider_direct_sql", "spider_bg_direct_sql",
    "spider_copy_tables", "spider_ping_table", "spider_flush_table_mon_cache", "mroonga_command",
    "audit_api_message_emit_udf", "audit_log_read", "audit_log_read_bookmark", "audit_log_rotate",
    "load_rewrite_rules", "read_firewall_users", "read_firewall_whitelist", "set_firewall_mode",
    "set_firewall_group_mode", "firewall_group_enlist", "firewall_group_delist",
    "gen_dictionary_load", "gen_dictionary_drop", "innodb_redo_log_archive_start",
    "innodb_redo_log_archive_stop", "innodb_redo_log_archive_flush", "innodb_set_open_files_limit"};

constexpr std::string_view refusedFunctionFamilies[] = {
    "asynchronous_connection_failover_", "audit_log_encryption_", "audit_log_filter_",
    "group_replication_", "keyring_", "masking_dictionar", "mysql_firewall_", "version_tokens_"};

// The two logs hold statements as they were sent, CREATE USER among them.
constexpr std::string_view credentialTables[] = {
    "global_priv", "user", "servers", "password_history", "slave_master_info", "general_log",
    "slow_log", "spider_tables", "spider_link_mon_servers", "spider_xa_member",
    "spider_xa_failed_log", "column_stats"};

constexpr std::string_view resetWhenRead[] = {
    "innodb_cmp_reset", "innodb_cmpmem_reset", "innodb_cmp_per_index_reset"};
// clang-format on

} // namespace

bool isRefusedMySqlFunction(std::string_view name)
{
    return contains(refusedFunctions, name)
           || std::ranges::any_of(refusedFunctionFamilies, [name](std::string_view family) {
                  return name.starts_with(family);
              });
}

bool isRefusedMySqlTable(std::string_view schema, std::string_view name)
{
    return (schema == "mysql" && contains(credentialTables, name))
           || (schema == "information_schema" && contains(resetWhenRead, name));
}

bool isMySqlSystemSchema(std::string_view name)
{
    constexpr std::string_view schemas[] = {"information_schema", "mysql", "performance_schema",
                                            "sys"};
    return contains(schemas, lowered(name));
}

std::string withoutMySqlHashes(std::string_view line)
{
    // A hash may hold any byte, so all is dropped up to the line's last literal.
    static const QRegularExpression credentials(R"( IDENTIFIED [\s\S]*('|0x[0-9A-Fa-f]+))");
    return QString::fromLatin1(QByteArrayView(line))
        .replace(credentials, " IDENTIFIED BY <hidden>")
        .toLatin1()
        .toStdString();
}

} // namespace countersign::sql
