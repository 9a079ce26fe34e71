#include "mcp/sql/postgresql_names.h"

#include "mcp/base/text.h"

namespace countersign::sql {
namespace {

// A final * stands for any ending.
// clang-format off
constexpr std::string_view fileFunctions[] = {
    "lo_export", "lo_import", "pg_available_wal_summaries", "pg_current_logfile",
    "pg_export_snapshot", "pg_file_*", "pg_logdir_ls", "pg_logfile_rotate", "pg_ls_*",
    "pg_read_binary_file", "pg_read_file*", "pg_rotate_logfile*", "pg_show_all_file_settings",
    "pg_stat_file", "pg_wal_summary_contents",
    // Raw pages and log records hold every table's rows.
    "bt_page_items", "get_raw_page", "pg_get_wal_block_info", "pg_get_wal_record*",
    // These load a library or a style sheet.
    "fmgr_c_validator", "xslt_process"};

constexpr std::string_view sqlRunningFunctions[] = {
    "connectby", "crosstab", "crosstab2", "crosstab3", "crosstab4", "cursor_to_xml*",
    "database_to_xml*", "pg_background_*", "query_to_xml*", "schema_to_xml*", "table_to_xml*",
    "ts_rewrite", "ts_stat", "xpath_table"};

constexpr std::string_view networkFunctions[] = {
    "dblink", "dblink_*", "http_delete", "http_get", "http_head", "http_patch", "http_post",
    "http_put", "pg_notify", "postgres_fdw_disconnect*"};

constexpr std::string_view sessionFunctions[] = {
    "pg_advisory_*", "pg_stat_clear_snapshot", "pg_stat_force_next_flush", "pg_try_advisory_*",
    "set_config", "set_limit", "setseed"};

constexpr std::string_view serverFunctions[] = {
    "autoprewarm_*", "binary_upgrade_*", "pg_backup_start", "pg_backup_stop",
    "pg_buffercache_evict*", "pg_buffercache_mark_dirty*", "pg_cancel_backend",
    "pg_copy_logical_replication_slot", "pg_copy_physical_replication_slot", "pg_create_*",
    "pg_drop_replication_slot", "pg_log_*", "pg_logical_*", "pg_prewarm", "pg_promote",
    "pg_reload_conf", "pg_replication_origin_*", "pg_replication_slot_advance", "pg_start_backup",
    "pg_stat_reset*", "pg_stat_statements_reset", "pg_stop_*", "pg_switch_wal", "pg_switch_xlog",
    "pg_sync_replication_slots", "pg_terminate_backend", "pg_wal_replay_*", "pg_xlog_replay_*"};

constexpr std::string_view lastingFunctions[] = {
    "brin_desummarize_range", "brin_summarize_*", "gin_clean_pending_list", "heap_force_*",
    "pg_nextoid", "pg_truncate_visibility_map", "setval"};

constexpr std::string_view hiddenWritingFunctions[] = {
    "lo_creat", "lo_create", "lo_from_bytea", "lo_put", "lo_truncate", "lo_truncate64",
    "lo_unlink", "lowrite", "pg_clear_attribute_stats", "pg_clear_relation_stats",
    "pg_extension_config_dump", "pg_import_system_collations", "pg_restore_*"};

constexpr std::string_view postgreSqlCredentialCatalogs[] = {
    "_pg_user_mappings", "pg_authid", "pg_file_settings", "pg_hba_file_rules",
    "pg_ident_file_mappings", "pg_shadow", "pg_subscription", "pg_user_mapping",
    "pg_user_mappings", "user_mapping_options",
    // These hold samples and long values of the ones above.
    "pg_statistic", "pg_toast_*"};
// clang-format on

struct Family {
    std::span<const std::string_view> patterns;
    std::string_view reason;
};

constexpr Family families[] = {
    {fileFunctions, "reads or writes the server's files"},
    {sqlRunningFunctions, "runs SQL that cannot be checked here"},
    {networkFunctions, "reaches other connections or servers"},
    {sessionFunctions, "changes settings or locks of a connection that other calls share"},
    {serverFunctions, "acts on the server, outside the transaction"},
    {lastingFunctions, "makes a change that no rollback takes back"},
    {hiddenWritingFunctions, "changes data that the statement does not name"}};

bool matchesAny(std::span<const std::string_view> patterns, std::string_view name)
{
    return std::ranges::any_of(patterns, [name](std::string_view pattern) {
        return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                      : name == pattern;
    });
}

} // namespace

std::optional<std::string_view> whyPostgreSqlFunctionIsRefused(std::string_view name)
{
    if (name == "pg_replication_origin_status") // A view.
        return std::nullopt;
    for (const Family &family : families) {
        if (matchesAny(family.patterns, name))
            return family.reason;
    }
    return std::nullopt;
}

bool isPostgreSqlCredentialCatalog(std::string_view name)
{
    return matchesAny(postgreSqlCredentialCatalogs, name);
}

bool isPostgreSqlSecretSetting(std::string_view name)
{
    return name == "primary_conninfo" || name == "ssl_passphrase_command";
}

} // namespace countersign::sql
