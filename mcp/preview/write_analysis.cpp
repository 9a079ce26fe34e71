#include "mcp/preview/write_analysis.h"

#include "mcp/base/text.h"

#include <set>

namespace countersign {
namespace {

using sql::Dialect;
using sql::Dml;
using sql::Span;

bool readsClock(Dialect dialect, const sql::TokenList &tokens, size_t i)
{
    if (tokens[i - 1].isSymbol('.'))
        return false;
    // clang-format off
    return tokens[i].isAnyWord({"current_timestamp", "current_date", "current_time", "localtime",
                                "localtimestamp", "utc_date", "utc_time", "utc_timestamp"})
           || (tokens[i].isAnyWord({"date", "time", "datetime", "julianday", "unixepoch", "unix_timestamp"})
               && tokens[i + 1].isSymbol('(') && tokens[i + 2].isSymbol(')'))
           || (dialect == Dialect::Sqlite && tokens[i].isWord("strftime") && tokens[i + 3].isSymbol(')'));
    // clang-format on
}

bool namesMoment(Dialect dialect, std::string_view text)
{
    const auto is = [&](std::string_view word) { return equalsIgnoringCase(trimmed(text), word); };
    if (dialect == Dialect::PostgreSql)
        return is("now") || is("today") || is("tomorrow") || is("yesterday");
    return dialect == Dialect::Sqlite && is("now");
}

// What is known of the text between one pair of parentheses.
struct QueryLevel {
    bool isInsideCondition = false;
    bool onlyTestsExistence = false;
    bool isCondition = false;
    bool isOrdered = false;
};

Result<> screenClause(const sql::TokenList &tokens, size_t i, QueryLevel &level)
{
    const sql::Token &token = tokens[i];
    const sql::Token &next = tokens[i + 1];
    if (token.isAnyWord({"where", "on", "having", "select", "set", "update"}))
        level.isCondition = token.isAnyWord({"where", "on", "having"});
    level.isOrdered |= token.isWord("order") && next.isWord("by");
    const bool cuts =
        token.isWord("limit") || (token.isWord("fetch") && next.isAnyWord({"first", "next"}));
    if (cuts && !level.isOrdered && !level.onlyTestsExistence)
        return obstacle(
            "It has a LIMIT with no ORDER BY, so the database is free to pick the rows.");
    if (token.isWord("for") && next.isAnyWord({"update", "share", "no", "key"}))
        return obstacle(
            "It picks its rows by locking them, and nothing is locked before approval.");
    return {};
}

} // namespace

Result<std::unique_ptr<WriteAnalysis>> WriteAnalysis::of(Workbench &bench,
                                                         const sql::Admitted &statement)
{
    if (!bench.hasRules())
        return obstacle("Writes through ODBC have no preview.");
    Result<sql::TokenList> tokens = sql::TokenList::of(bench.dialect(), statement.text);
    RETURN_IF_FAILED(tokens);
    Result<Dml> dml = sql::parseDml(bench.dialect(), *tokens);
    RETURN_IF_FAILED(dml);
    auto write =
        std::make_unique<WriteAnalysis>(bench.dialect(), std::move(*tokens), std::move(*dml));
    RETURN_IF_FAILED(write->findTarget(bench));
    if (write->mayConcernReferrers())
        RETURN_IF_FAILED(bench.table(write->table->id));
    write->findNamesRead();
    return write;
}

WriteAnalysis::WriteAnalysis(Dialect dialect, sql::TokenList tokenList, Dml clauses)
    : dialect(dialect),
      tokens(std::move(tokenList)),
      dml(std::move(clauses)),
      excerpts(dialect, tokens)
{
}

Result<> WriteAnalysis::findTarget(Workbench &bench)
{
    std::vector<std::string> names;
    names.reserve(dml.assignments.size());
    for (const Dml::Assignment &assignment : dml.assignments)
        names.push_back(assignment.column);
    for (const Dml::Table &candidate : dml.tables) {
        const auto isForIt = [&](const Dml::Assignment &assignment) {
            return assignment.qualifier.empty()
                   || assignment.qualifier
                          == (candidate.alias.empty() ? candidate.name : candidate.alias);
        };
        if (!std::ranges::all_of(dml.assignments, isForIt))
            continue;
        const Result<const TableFacts *> facts =
            bench.tableAlone({candidate.schema, candidate.name});
        RETURN_IF_FAILED(facts);
        const Result<ColumnList> columns = (*facts)->columnsNamed(names);
        if (!columns && dml.tables.size() > 1)
            continue;
        if ((*facts)->whyOpaque.empty())
            RETURN_IF_FAILED(columns);
        target = candidate;
        table = *facts;
        assigned = columns.value_or(ColumnList());
        return {};
    }
    return obstacle("It updates more than one table.");
}

// Only a plain UPDATE may not. An INSERT does through its undo, which deletes.
bool WriteAnalysis::mayConcernReferrers() const
{
    const bool mayChangeMore = !dml.obstacle.empty() || !table->whyConflictsOpaque.empty()
                               || std::ranges::any_of(table->triggers, &TriggerFacts::onUpdate);
    const bool mayHideIndexes = table->key.empty() || !table->whyUnreadable.empty();
    return dml.kind != Dml::Kind::Update || mayChangeMore || mayHideIndexes
           || table->mayBeReferredTo(events().updatedColumns);
}

Result<> WriteAnalysis::screen(Workbench &bench, const std::vector<sql::Value> &params)
{
    RETURN_IF_FAILED(rateTokens(bench, params));
    for (const std::string &why : {table->whyOpaque, dml.obstacle,
                                   dml.kind == Dml::Kind::Delete ? "" : table->whyConflictsOpaque,
                                   isPlainInsert() ? "" : table->whyUnreadable}) {
        if (!why.empty())
            return obstacle("{}", why);
    }
    if (dml.onConflict != Dml::OnConflict::Fail && table->hidesRows)
        return obstacle("Row security may hide the rows of {} that it conflicts with.",
                        table->title);
    RETURN_IF_FAILED(screenSelection());
    RETURN_IF_FAILED(screenAssignmentOrder());
    return screenOwnSubqueries(bench);
}

Result<> WriteAnalysis::rateTokens(Workbench &bench, const std::vector<sql::Value> &params)
{
    const auto isCall = [this](size_t i) {
        return tokens[i].isName() && tokens[i + 1].isSymbol('(') && !tokens[i - 1].isWord("into")
               && !tokens[i].isAnyWord({"values", "in", "conflict", "as", "and", "or", "exists"});
    };
    std::set<std::string> called;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (isCall(i))
            called.insert(tokens[i].name());
    }
    std::map<std::string, Stability> functions;
    if (!called.empty()) {
        auto found =
            bench.rules().unstableFunctions(bench, std::vector(called.begin(), called.end()));
        RETURN_IF_FAILED(found);
        functions = std::move(*found);
    }
    m_stability.assign(tokens.size(), Stability::Stable);
    for (size_t i = 0; i < tokens.size(); ++i) {
        const std::optional<size_t> parameter = excerpts.parameterAt(i);
        const auto *given = parameter ? std::get_if<std::string>(&params.at(*parameter)) : nullptr;
        const bool isString = tokens[i].kind == sql::Token::Kind::String;
        if (readsClock(dialect, tokens, i) || (given && namesMoment(dialect, *given))
            || (isString && namesMoment(dialect, tokens[i].name())))
            m_stability[i] = Stability::Clock;
        else if (dialect == Dialect::MySql && tokens[i].isSymbol('@'))
            m_stability[i] = Stability::Volatile;
        else if (isCall(i))
            m_stability[i] = functions[tokens[i].name()];
        if (m_stability[i] == Stability::MayWrite)
            writingFunction = tokens[i].name();
    }
    return {};
}

// A value that is not stable is marked. What picks the rows, or feeds values unseen, cannot be.
Result<> WriteAnalysis::screenSelection() const
{
    std::vector<bool> isValue(tokens.size());
    const auto markAll = [&isValue](std::span<const Span> spans) {
        for (const Span span : spans)
            std::fill(isValue.begin() + span.first, isValue.begin() + span.end, true);
    };
    std::ranges::for_each(dml.rows, markAll);
    markAll(dml.queryItems);
    for (const Dml::Assignment &assignment : dml.assignments)
        markAll({&assignment.value, 1});

    std::vector<QueryLevel> levels(1);
    for (size_t i = 0; i < tokens.size(); ++i) {
        const bool isInCondition = levels.back().isInsideCondition || levels.back().isCondition;
        if (tokens[i].isSymbol('('))
            levels.push_back({isInCondition, tokens[i - 1].isWord("exists")});
        else if (tokens[i].isSymbol(')'))
            levels.pop_back();
        if (dml.returning.holds(i))
            continue;
        if (!tokens[i - 1].isSymbol('.'))
            RETURN_IF_FAILED(screenClause(tokens, i, levels.back()));
        // Rows that the time picks are shown as of now, and compared again at the commit.
        const bool mayFollowClock = isInCondition || dml.kind == Dml::Kind::Delete;
        if (!isValue[i]
            && m_stability[i] > (mayFollowClock ? Stability::Clock : Stability::Stable)) {
            return obstacle("Its rows depend on {}{}, which can give another value each time.",
                            tokens[i].text, tokens[i + 1].isSymbol('(') ? "()" : "");
        }
    }
    return {};
}

Result<> WriteAnalysis::screenAssignmentOrder() const
{
    for (size_t i = 0; dialect == Dialect::MySql && i < assigned.size(); ++i) {
        for (const size_t column : allColumns(*table)) {
            // In a joined update they run in no fixed order.
            const auto end = dml.isJoined ? assigned.end() : assigned.begin() + i;
            const bool mayBeNew =
                table->columns[column].isGenerated()
                    ? assigned.size() > 1
                    : column != assigned[i] && std::find(assigned.begin(), end, column) != end;
            if (mayBeNew && mentions(dml.assignments[i].value, column))
                return obstacle(
                    "It reads {} after setting it, and this engine then reads the new value.",
                    table->columns[column].name);
        }
    }
    return {};
}

// Outside PostgreSQL, a subquery that runs again for each row sees the rows already written.
Result<> WriteAnalysis::screenOwnSubqueries(Workbench &bench) const
{
    const bool isUpsert = dml.onConflict == Dml::OnConflict::Update;
    const bool isAtRisk = isUpsert
                              ? dialect != Dialect::PostgreSql
                              : dialect == Dialect::Sqlite && !assigned.empty() && !dml.isJoined;
    if (!isAtRisk)
        return {};
    const auto namesTable = [this](Span span) {
        for (size_t i = span.first; i < span.end; ++i) {
            if (tokens[i].name() == lowered(table->id.name) && !tokens[i + 1].isSymbol('.'))
                return true;
        }
        return false;
    };
    const size_t end = std::max(dml.assignments.back().value.end, dml.where.end);
    for (size_t i = dml.assignments.front().value.first; i < end; ++i) {
        if (!tokens[i].isSymbol('(') || !tokens[i + 1].isAnyWord({"select", "with"}))
            continue;
        const Span subquery{i, tokens.after(i)};
        i = subquery.end - 1;
        const auto isRead = [&](size_t column) {
            return std::any_of(
                tokens.begin() + subquery.first, tokens.begin() + subquery.end,
                [&](const sql::Token &token) { return table->column(token.name()) == column; });
        };
        if (!namesTable(dml.with)
            && !(namesTable(subquery) && (isUpsert || std::ranges::any_of(assigned, isRead))))
            continue;
        // One that compiles alone does not depend on the row, and runs once.
        const auto alone = bench.rows(
            fmt::format("{} SELECT EXISTS {} LIMIT 0", excerpts(dml.with), excerpts(subquery)));
        if (!alone && !isObstacle(alone.error()))
            return fail(alone.error());
        if (isUpsert || !alone)
            return obstacle("A subquery reads {} row by row, while the statement changes it.",
                            table->title);
    }
    return {};
}

Stability WriteAnalysis::stabilityOf(Span span) const
{
    Stability most = Stability::Stable;
    for (size_t i = span.first; i < span.end; ++i)
        most = std::max(most, m_stability[i]);
    return most;
}

Events WriteAnalysis::events() const
{
    Events events{dml.kind == Dml::Kind::Insert, !dml.assignments.empty(),
                  dml.kind == Dml::Kind::Delete || dml.onConflict == Dml::OnConflict::Replace,
                  assigned};
    for (size_t i = 0; events.updates && i < table->columns.size(); ++i) {
        const ColumnFacts &column = table->columns[i];
        if ((column.isGenerated() || column.isSetOnUpdate) && !contains(assigned, i))
            events.updatedColumns.push_back(i);
    }
    return events;
}

bool WriteAnalysis::isPlainInsert() const
{
    return dml.kind == Dml::Kind::Insert && dml.onConflict == Dml::OnConflict::Fail;
}

bool WriteAnalysis::mentions(Span span, size_t column) const
{
    const std::string own = lowered(target.alias.empty() ? target.name : target.alias);
    for (size_t i = span.first; i < span.end; ++i) {
        const bool isOthers =
            (tokens[i - 1].isSymbol('.') && tokens[i - 2].name() != own)
            || (tokens[i - 2].isAnyWord({"values", "value"}) && tokens[i - 1].isSymbol('('));
        if (tokens[i].isName() && !isOthers
            && table->column(sql::nameOf(dialect, tokens[i])) == column)
            return true;
    }
    return false;
}

void WriteAnalysis::findNamesRead()
{
    const auto startsQuery = [](const sql::Token &token) {
        return token.isAnyWord({"select", "table"});
    };
    if (!dml.isJoined && std::ranges::none_of(tokens, startsQuery))
        return;
    std::multiset<std::string> names;
    for (size_t i = 0; i < tokens.size(); ++i) {
        const sql::Token &before = tokens[i - 1];
        const bool mayStartTable = before.isAnyWord({"from", "join", "straight_join", "using",
                                                     "table", "only", "into", "update", "in"})
                                   || before.isSymbol(',') || before.isSymbol('.')
                                   || before.isSymbol('(');
        if (tokens[i].isName() && mayStartTable && !tokens[i + 1].isSymbol('.'))
            names.insert(sql::nameOf(dialect, tokens[i]));
    }
    if (const auto own = names.find(target.name); own != names.end())
        names.erase(own);
    std::ranges::unique_copy(names, std::back_inserter(m_namesRead));
}

bool WriteAnalysis::mayRead(const TableFacts &other) const
{
    return std::ranges::any_of(m_namesRead, [&other](const std::string &name) {
        return equalsIgnoringCase(name, other.id.name);
    });
}

std::string WriteAnalysis::alias(const Workbench &bench) const
{
    if (target.alias.empty() && dialect == Dialect::MySql)
        return table->sqlName;
    return bench.quote(target.alias.empty() ? table->id.name : target.alias);
}

} // namespace countersign
