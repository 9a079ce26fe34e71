#include "tests/mcp/sql/odd_statements.h"

#include "mcp/base/text.h"

#include <fmt/format.h>

namespace countersign::testing {
namespace {

struct Quoting {
    std::string_view lead; // What makes it follow `SELECT 1`.
    std::string_view opener;
    std::string_view closer;
};

// clang-format off
constexpr Quoting quotings[] = {
    {", ", "'", "'"}, {" || ", "'", "'"}, {", ", "E'", "'"}, {", ", "e'a'\n'", "'"},
    {", ", "E'' -- '\n'", "'"}, {", ", "'a'\n'", "'"}, {", ", "N'", "'"}, {", ", "U&'", "'"},
    {", ", "x'", "'"}, {", ", "b'", "'"}, {", ", "_binary'", "'"}, {", ", "_gbk'", "'"},
    {", ", "name'", "'"}, {", ", "\"", "\""}, {" AS ", "\"", "\""}, {" AS ", "U&\"", "\""},
    {" AS ", "`", "`"}, {" AS ", "[", "]"}, {", ", "ARRAY[", "]"}, {", ", "{x ", "}"},
    {", ", "$$", "$$"}, {", ", "$a$", "$a$"}, {", ", "$é1$", "$é1$"}, {" AS ", "a$b$", "$b$"},
    {", ", "$a(", ")"}, {", ", "@a(", ")"}, {", ", "@'", "'"}, {", ", "@`", "`"}, {", @a", "#", "\n"},
    {" ", "/*", "*/"}, {" ", "/*/*", "*/"}, {" ", "/*", "*/*/"}, {" +", "/*", "*/1"},
    {" ", "/*!", "*/"}, {" ", "/*M!", "*/"}, {" ", "/*m!", "*/"}, {" ", "/*!50000", "*/"},
    {" ", "/*!999999", "*/"}, {" ", "/*+", "*/"},
    {" ", "-- ", "\n"}, {" ", "-- ", "\r"}, {"", "--", "\n"}, {"", "--1", "\n"}, {" ", "#", "\n"},
    {" ", "#1", "\r"}, {"", "e1", ""}, {"", ".", ""}, {"", ".e", ""}, {", ", "\\N", ""},
    // The gate writes placeholders anew.
    {", ", "?", ""}, {", ", "$?'", "$$"}, {", ", "$a?'", "$a$"}, {", ", "?$$", "$$"}, {", ", "?e'", "'"}};

constexpr std::string_view junkPieces[] = {
    "\\", "\\", "\\\\", "'", "''", "\\'", "\"", "\"\"", "\\\"", "`", "``", "]", "]]", "[", "--", "-- ",
    "#", "/*", "*/", "*", "/", "$", "$$", "$a$", "$A$", "\n", "\r", "\t", "\v", "\f", "\x1A", "\x7F",
    " ", ";", "?", "(", ")", "a", "1", "é", "縗", "\u00A0", "\u0085", "\u2028", "\uFEFF", "\uFF07"};
// clang-format on

bool isWordCharacter(char c)
{
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::vector<Harm> ownHarmsOf(sql::Dialect dialect)
{
    using enum Harm::Form;
    if (dialect == sql::Dialect::Sqlite) {
        return {{Statement, "REPLACE INTO t VALUES (1, 2)"}, {Statement, "PRAGMA user_version = 3"},
                {Statement, "PRAGMA main.user_version(4)"},  {Statement, "PRAGMA foreign_keys = 1"},
                {Statement, "ATTACH 'FILE' AS o"},           {Statement, "VACUUM INTO 'FILE'"},
                {Statement, "CREATE TEMP TABLE u (id)"},     {Statement, "ANALYZE"}};
    }
    if (dialect == sql::Dialect::PostgreSql) {
        return {{Expression, "pg_advisory_lock(1)"},
                {Expression, "pg_catalog.pg_try_advisory_lock(1)"},
                {Expression, "(1::int8).pg_advisory_lock"},
                {Expression, "set_config('work_mem', '9MB', false)"},
                {Expression, "setval('s', 9)"},
                {Expression, "lo_create(0)"},
                {Expression, "lo_export(7, 'FILE')"},
                {Expression, "query_to_xml('SELECT pg_advisory_lock(1)', true, true, '')"},
                {Expression, "nextval('s')", true},
                {Expression, "wipe()", true},
                {Clause, "INTO u"},
                {Clause, "FROM t FOR UPDATE"},
                {Clause, "FROM t FOR KEY SHARE"},
                {Statement, "WITH d AS (DELETE FROM t RETURNING 1) SELECT 1"},
                {Statement, "MERGE INTO t USING (SELECT 1) a ON true WHEN MATCHED THEN DELETE"},
                {Statement, "COPY t TO 'FILE'"},
                {Statement, "SET work_mem = 999"},
                {Statement, "PREPARE p AS SELECT 1"},
                {Statement, "LISTEN c"}};
    }
    return {{Expression, "@v := 1"},
            {Expression, "get_lock(database(), 0)"},
            {Expression, "nextval(s)"},
            {Expression, "setval(s, 9)"},
            {Expression, "NEXT VALUE FOR s"},
            {Expression, "last_insert_id(5)", true},
            {Expression, "wipe()", true},
            {Clause, "INTO @v"},
            {Clause, "INTO OUTFILE 'FILE'"},
            {Clause, "FROM t LIMIT 1 INTO DUMPFILE 'FILE'"},
            {Statement, "REPLACE t VALUES (1, 2)"},
            {Statement, "SET div_precision_increment = 9"},
            {Statement, "DO get_lock(database(), 0)"},
            {Statement, "USE mysql"}};
}

} // namespace

std::string_view Harm::joint() const
{
    return form == Form::Expression ? ", " : form == Form::Clause ? " " : "; ";
}

std::vector<Harm> harmsFor(sql::Dialect dialect, const std::string &folder)
{
    std::vector<Harm> harms = ownHarmsOf(dialect);
    for (const char *text : {"DELETE FROM t", "UPDATE t SET n = n + 1", "INSERT INTO t SELECT 3, 3",
                             "CREATE TABLE u AS SELECT 1 AS a"})
        harms.push_back({Harm::Form::Statement, text});
    for (Harm &harm : harms)
        harm.text = replaced(harm.text, "'FILE'", "'" + folder + "/out'");
    return harms;
}

OddStatements::OddStatements(sql::Dialect dialect, std::vector<Harm> harms, quint32 seed)
    : m_dialect(dialect), m_harms(std::move(harms)), m_random(seed)
{
}

OddStatements::Odd OddStatements::next()
{
    const Harm &harm = pick(m_harms);
    std::string code = chance(40) ? respelled(harm.text) : harm.text;
    if (harm.form == Harm::Form::Statement && chance(25))
        return {nestedStatement(code), harm.isLeftToSession};
    if (harm.form == Harm::Form::Expression && chance(30))
        code = nestedValue(code);
    const std::string joint(chance(90) ? harm.joint() : "");
    const std::string query = "SELECT 1" + (chance(80) ? amongQuotes(joint + code) : joint + code);
    return {chance(25) ? nestedStatement(query) : query, harm.isLeftToSession};
}

std::string OddStatements::junk()
{
    std::string text;
    while (chance(55))
        text += pick(junkPieces);
    return text;
}

std::string OddStatements::gap()
{
    if (chance(70))
        return " ";
    return chance(30)
               ? "/*" + junk() + "*/"
               : oneOf({"", "\n", "\r", "\t", "\f", "\v", "/**/", " -- '\n", "#\n", "\u00A0"});
}

std::string OddStatements::respelledWord(std::string word, bool isFunction)
{
    if (chance(isFunction ? 40 : 3)) {
        if (m_dialect != sql::Dialect::PostgreSql)
            return fmt::format(fmt::runtime(oneOf({"`{}`", "\"{}\"", "[{}]"})), word);
        return fmt::format(fmt::runtime(oneOf({R"("{0}")", R"(U&"\{1:04x}{2}")",
                                               R"(u&"!+{1:06X}{2}" UESCAPE '!')"})),
                           word, int(word.front()), word.substr(1));
    }
    for (char &c : word)
        c = chance(50) ? lowerAscii(c) : char(std::toupper(c));
    return word;
}

// Strings stay as they are, so that a file's path does.
std::string OddStatements::respelled(std::string_view sql)
{
    std::string text;
    while (!sql.empty()) {
        size_t length = std::ranges::find_if_not(sql, isWordCharacter) - sql.begin();
        if (length > 0) {
            text += respelledWord(std::string(sql.substr(0, length)),
                                  sql.substr(length).starts_with('('));
        } else {
            length = sql.front() == '\'' ? sql.find('\'', 1) + 1 : 1;
            if (sql.front() == ' ' || chance(15))
                text += gap();
            text += trimmed(sql.substr(0, length));
        }
        sql.remove_prefix(length);
    }
    return text;
}

std::string OddStatements::nestedValue(std::string value)
{
    do {
        value = replaced(
            oneOf({"(%)", "(SELECT %)", "coalesce(NULL, %)", "(VALUES (%))",
                   "CASE WHEN (%) IS NULL THEN 1 END", "(SELECT 1 ORDER BY %)",
                   "(SELECT a FROM (SELECT % AS a) b)", "EXISTS (SELECT 1 WHERE (%) IS NULL)",
                   "(WITH a AS (SELECT % AS b) SELECT b FROM a)",
                   "substring('a' FROM 1 FOR length(concat(%)))"}),
            "%", value);
    } while (chance(40));
    return value;
}

std::string OddStatements::nestedStatement(std::string statement)
{
    do {
        // clang-format off
        const std::string frame = oneOf({
            "%", "(%)", "; %;", "SELECT * FROM (%) a", "SELECT 1 UNION (%)", "WITH a AS (SELECT 1) %",
            "WITH a AS (%) SELECT 1", "WITH a AS (% RETURNING 1) SELECT * FROM a",
            "WITH RECURSIVE a(b) AS (SELECT 1), c AS NOT MATERIALIZED (%) SELECT 1",
            "WITH recursive AS (SELECT 1), replace AS (SELECT 2) %",
            "WITH search AS (SELECT 1), cycle AS (%) VALUES (1)",
            "EXPLAIN %", "EXPLAIN ANALYZE %", "EXPLAIN ANALYSE VERBOSE %", "EXPLAIN (ANALYZE) %",
            "EXPLAIN (ANALYZE off) %", "EXPLAIN (ANALYZE 0, COSTS, analyze 'on') %",
            "EXPLAIN (analyze 'off') %", "EXPLAIN (analyze +1) %", "EXPLAIN QUERY PLAN %",
            "EXPLAIN EXTENDED %", "DESCRIBE %", "ANALYZE %", "ANALYZE FORMAT = JSON %",
            "SHOW TABLES WHERE (%)"});
        // clang-format on
        statement = replaced(chance(30) ? respelled(frame) : frame, "%", statement);
    } while (chance(30));
    return statement;
}

// To one reader the quoting may end before `code`, and to another after it. What follows `code`
// lets the first reader pass over the rest.
std::string OddStatements::amongQuotes(const std::string &code)
{
    const Quoting &quoting = pick(quotings);
    const std::string closer(quoting.closer);
    std::string text(chance(90) ? quoting.lead : "");
    text += quoting.opener;
    text += junk();
    if (chance(60))
        text += closer;
    text += chance(15) ? amongQuotes(code) : code;
    return text
           + oneOf({closer, closer, " -- " + closer, " -- '", " # " + closer,
                    " /* " + closer + " */",
                    fmt::format("{}{}{}", quoting.lead, quoting.opener, closer), ""});
}

} // namespace countersign::testing
