#include "mcp/sql/dml.h"

#include "mcp/base/text.h"

namespace countersign::sql {
namespace {

using Words = std::initializer_list<std::string_view>;

class DmlParser {
public:
    DmlParser(Dialect dialect, const TokenList &tokens) : m_dialect(dialect), m_tokens(tokens) {}

    Result<Dml> run()
    {
        RETURN_IF_FAILED(parseWith());
        const Token &verb = take();
        if (!verb.isAnyWord({"insert", "replace", "update", "delete"}))
            return fail(Error::Code::Refused, "The rows of {} are not derived.",
                        uppered(verb.text));
        m_dml.kind = verb.isWord("update")   ? Dml::Kind::Update
                     : verb.isWord("delete") ? Dml::Kind::Delete
                                             : Dml::Kind::Insert;
        if (verb.isWord("replace"))
            m_dml.onConflict = Dml::OnConflict::Replace;
        parseModifiers();
        if (m_dml.kind == Dml::Kind::Insert)
            parseInsert();
        else
            parseUpdateOrDelete();
        if (m_isLost || m_at != m_tokens.size())
            return fail(Error::Code::Refused, "This form of {} is not understood.",
                        uppered(verb.text));
        return std::move(m_dml);
    }

private:
    const Token &peek(size_t ahead = 0) const { return m_tokens[m_at + ahead]; }
    const Token &take() { return m_tokens[m_at++]; }

    bool accept(std::string_view word) { return peek().isWord(word) && ++m_at; }
    bool accept(char symbol) { return peek().isSymbol(symbol) && ++m_at; }

    std::string takeName()
    {
        m_isLost |= !peek().isName() || startsWithIgnoringCase(peek().text, "u&");
        return nameOf(m_dialect, take());
    }

    // Also past the brackets of an array.
    size_t after(size_t index) const
    {
        for (int depth = 0;;) {
            depth += int(m_tokens[index].isSymbol('[')) - int(m_tokens[index].isSymbol(']'));
            index = m_tokens.after(index);
            if (depth <= 0 || index == m_tokens.size())
                return index;
        }
    }

    bool isKeyword(size_t index, Words words) const
    {
        const Token &before = m_tokens[index - 1];
        if (!m_tokens[index].isAnyWord(words) || before.isSymbol('.') || before.isWord("as"))
            return false;
        if (m_tokens[index].isWord("on")) {
            return m_tokens[index + 1].isAnyWord({"conflict", "duplicate"})
                   && !m_tokens[index + 2].isSymbol('.');
        }
        return !m_tokens[index].isWord("from") || !before.isWord("distinct");
    }

    // ON counts only as the start of an upsert's clause.
    Span takeUntil(Words words)
    {
        const size_t first = m_at;
        while (m_at < m_tokens.size() && !isKeyword(m_at, words))
            m_at = after(m_at);
        return {first, m_at};
    }

    Span takeParentheses()
    {
        m_isLost |= !peek().isSymbol('(');
        const size_t open = std::exchange(m_at, m_tokens.after(m_at));
        return {open + 1, m_at - 1};
    }

    std::vector<Span> items(Span list) const
    {
        std::vector<Span> parts;
        for (size_t i = list.first, first = i; !list.empty() && i <= list.end; i = after(i)) {
            if (i == list.end || m_tokens[i].isSymbol(','))
                parts.push_back({std::exchange(first, i + 1), i});
            if (i == list.end)
                break;
        }
        return parts;
    }

    bool startsQuery(size_t index) const
    {
        while (m_tokens[index].isSymbol('('))
            ++index;
        return m_tokens[index].isAnyWord({"select", "with", "values", "table"});
    }

    std::vector<std::string> takeNameList(std::string_view obstacleUnlessPlain)
    {
        std::vector<std::string> names;
        for (const Span item : items(takeParentheses())) {
            names.push_back(nameOf(m_dialect, m_tokens[item.first]));
            if (item.end != item.first + 1)
                m_dml.obstacle = obstacleUnlessPlain;
        }
        return names;
    }

    Result<> parseWith()
    {
        if (!peek().isWord("with"))
            return {};
        // A CTE may be called "replace" or "merge", so only a word after its body is the verb.
        while (m_at < m_tokens.size()
               && !(m_tokens[m_at - 1].isSymbol(')')
                    && peek().isAnyWord({"insert", "replace", "update", "delete", "merge"}))) {
            if (m_tokens[m_at - 1].isAnyWord({"as", "materialized"}) && peek().isSymbol('(')
                && writes({m_at + 1, m_tokens.after(m_at) - 1}))
                return fail(Error::Code::Refused, "It writes inside a WITH clause.");
            m_at = m_tokens.after(m_at);
        }
        m_dml.with = {0, m_at};
        return {};
    }

    bool writes(Span body) const
    {
        for (size_t i = body.first; i < body.end; i = m_tokens.after(i)) {
            if ((i == body.first || m_tokens[i - 1].isSymbol(')'))
                && m_tokens[i].isAnyWord({"insert", "update", "delete", "merge"}))
                return true;
        }
        return false;
    }

    void parseModifiers()
    {
        const bool isMySql = m_dialect == Dialect::MySql;
        while (isMySql ? peek().isAnyWord({"low_priority", "high_priority", "quick", "ignore"})
                       : accept("or")) {
            const Token &modifier = take();
            if (!modifier.isAnyWord({"ignore", "replace"}))
                continue;
            m_dml.skipsBadRows = modifier.isWord("ignore");
            if (m_dml.kind != Dml::Kind::Insert)
                m_dml.obstacle =
                    fmt::format("With {}, the outcome depends on the order of the rows.",
                                uppered(modifier.text));
            if (modifier.isWord("replace"))
                m_dml.onConflict = Dml::OnConflict::Replace;
            else if (m_dml.kind == Dml::Kind::Insert)
                m_dml.onConflict = Dml::OnConflict::Ignore;
        }
    }

    Dml::Table takeTable()
    {
        Dml::Table table{.isOnly = m_dialect == Dialect::PostgreSql && accept("only")};
        table.name = takeName();
        while (accept('.') && !peek().isSymbol('*'))
            table.schema = std::exchange(table.name, takeName());
        accept('*');
        if (m_dialect == Dialect::MySql && accept("partition"))
            takeParentheses();
        // clang-format off
        const bool hasBareAlias = m_dml.kind != Dml::Kind::Insert && peek().isName()
            && !peek().isAnyWord({"set", "where", "using", "from", "order", "limit", "returning",
                                  "join", "inner", "cross", "left", "right", "natural", "on",
                                  "straight_join", "use", "force", "ignore", "for", "indexed", "not"});
        // clang-format on
        if (accept("as") || hasBareAlias)
            table.alias = takeName();
        if (m_dialect == Dialect::Sqlite && peek().isAnyWord({"indexed", "not"}))
            m_at += peek().isWord("not") ? 2 : 3;
        return table;
    }

    // MySQL's, which may join the target to others.
    void parseReferences()
    {
        const Span all = m_dml.references =
            takeUntil({"set", "where", "order", "limit", "returning"});
        for (size_t i = all.first; i < all.end; i = m_tokens.after(i)) {
            const Token &before = m_tokens[i - 1];
            const bool isFurther =
                before.isSymbol(',') || before.isAnyWord({"join", "straight_join"});
            m_dml.isJoined |= isFurther;
            if ((i == all.first || isFurther) && m_tokens[i].isName()) {
                m_at = i;
                m_dml.tables.push_back(takeTable());
            }
        }
        m_isLost |= m_dml.tables.empty();
        m_at = all.end;
    }

    void parseMySqlDeleteTables()
    {
        const bool startsWithFrom = accept("from");
        const size_t first = m_at;
        const std::string target = takeTable().name;
        m_isLost |= peek().isSymbol(',');
        const bool namesTarget = accept(startsWithFrom ? "using" : "from");
        m_at = namesTarget ? m_at : first;
        parseReferences();
        std::erase_if(m_dml.tables, [&](const Dml::Table &table) {
            return namesTarget && (table.alias.empty() ? table.name : table.alias) != target;
        });
        m_isLost |= m_dml.tables.size() != 1;
    }

    void parseUpdateOrDelete()
    {
        const bool isDelete = m_dml.kind == Dml::Kind::Delete;
        if (m_dialect == Dialect::MySql) {
            isDelete ? parseMySqlDeleteTables() : parseReferences();
        } else {
            accept("from");
            m_dml.tables.push_back(takeTable());
        }
        if (accept("set"))
            m_dml.assignments = takeAssignments();
        if (accept("from") || accept("using")) {
            m_dml.references = takeUntil({"where", "returning", "order", "limit"});
            m_dml.isJoined = true;
        }
        if (accept("where"))
            m_dml.where = takeUntil({"returning", "order", "limit"});
        parseReturning(); // SQLite has it here, and MariaDB last.
        if (accept("order") && accept("by"))
            m_dml.orderBy = takeUntil({"limit", "returning"});
        for (const Span term : items(m_dml.orderBy)) {
            if (m_tokens[term.first].kind == Token::Kind::Number)
                m_dml.obstacle = "Its ORDER BY has a number in place of a column.";
        }
        if (accept("limit"))
            m_dml.limit = takeUntil({"returning"});
        parseReturning();
    }

    void parseReturning()
    {
        if (accept("returning"))
            m_dml.returning = takeUntil({"order", "limit"});
    }

    std::vector<Dml::Assignment> takeAssignments()
    {
        const Span list = takeUntil({"from", "where", "returning", "order", "limit", "on"});
        std::vector<Dml::Assignment> assignments;
        for (const Span item : items(list)) {
            m_at = item.first;
            if (peek().isSymbol('(')) {
                takeRowAssignment(item.end, assignments);
                continue;
            }
            Dml::Assignment assignment{.column = takeName()};
            while (m_dialect == Dialect::MySql && accept('.'))
                assignment.qualifier = std::exchange(assignment.column, takeName());
            if (!accept('='))
                m_dml.obstacle = partialAssignment;
            assignment.value = {m_at, item.end};
            assignments.push_back(std::move(assignment));
        }
        m_at = list.end;
        return assignments;
    }

    void takeRowAssignment(size_t end, std::vector<Dml::Assignment> &assignments)
    {
        const std::vector<std::string> names = takeNameList(partialAssignment);
        accept('=');
        accept("row");
        const Span whole{m_at, end};
        const bool isQuery = peek(1).isAnyWord({"select", "with", "values", "table"});
        const std::vector<Span> values = items(takeParentheses());
        m_isLost |= m_at != end || (!isQuery && values.size() != names.size());
        for (size_t i = 0; i < names.size() && !m_isLost; ++i)
            assignments.push_back(
                {"", names[i], isQuery ? whole : values[i], i, isQuery ? names.size() : 0});
    }

    void parseInsert()
    {
        accept("into");
        m_dml.tables.push_back(takeTable());
        if (peek().isSymbol('(') && !startsQuery(m_at))
            m_dml.columns = takeNameList(partialAssignment);
        if (accept("overriding")) {
            if (peek().isWord("user"))
                m_dml.obstacle = "With OVERRIDING USER VALUE, some of its values are ignored.";
            m_at += 2;
        }
        parseInsertedRows();
        if (accept("on"))
            parseUpsert();
        if (peek().isWord("on")) {
            m_dml.obstacle = "It has more than one ON CONFLICT clause.";
            takeUntil({"returning"});
        }
        parseReturning();
    }

    void parseInsertedRows()
    {
        if (accept("default") && accept("values")) {
            m_dml.rows.emplace_back();
            return;
        }
        if (accept("set")) {
            m_dml.columns.emplace();
            m_dml.rows.emplace_back();
            for (const Dml::Assignment &assignment : takeAssignments()) {
                m_dml.columns->push_back(assignment.column);
                m_dml.rows.back().push_back(assignment.value);
            }
            return;
        }
        const Span source = takeUntil({"on", "returning"});
        if (m_tokens[source.first].isAnyWord({"values", "value"})) {
            for (const Span row : items({source.first + 1, source.end})) {
                if (m_tokens[row.first].isSymbol('(') && m_tokens.after(row.first) == row.end)
                    m_dml.rows.push_back(items({row.first + 1, row.end - 1}));
                else
                    m_dml.query = source;
            }
        }
        if (m_dml.rows.empty() || !m_dml.query.empty()) {
            m_dml.rows.clear();
            m_dml.query = source;
            m_dml.queryItems = itemsOfSelect(source);
        }
    }

    std::vector<Span> itemsOfSelect(Span query)
    {
        m_at = query.first;
        const bool isSelect = accept("select");
        const Span list = takeUntil({"from", "where", "order", "limit", "on", "returning"});
        m_at = query.first;
        const bool isPlain =
            takeUntil({"distinct", "union", "intersect", "except", "on", "returning"}).end
            == query.end;
        m_at = query.end;
        std::vector<Span> found = items(list);
        const auto isStar = [this](Span item) { return m_tokens[item.end - 1].isSymbol('*'); };
        if (!isSelect || !isPlain || std::ranges::count_if(found, isStar) > 1)
            return {};
        if (const auto star = std::ranges::find_if(found, isStar); star != found.end())
            m_dml.starItem = star - found.begin();
        return found;
    }

    void parseUpsert()
    {
        if (m_dml.onConflict != Dml::OnConflict::Fail)
            m_dml.obstacle = "It handles conflicts in two ways at once.";
        m_dml.onConflict = Dml::OnConflict::Update;
        if (accept("duplicate")) {
            m_at += 2;
            m_dml.assignments = takeAssignments();
            return;
        }
        accept("conflict");
        constexpr std::string_view notPlain =
            "Its ON CONFLICT target is an expression or a partial index.";
        if (peek().isSymbol('('))
            m_dml.conflictColumns = takeNameList(notPlain);
        else if (accept("on") && accept("constraint"))
            m_dml.conflictConstraint = takeName();
        if (!takeUntil({"do"}).empty())
            m_dml.obstacle = notPlain;
        accept("do");
        if (accept("nothing"))
            m_dml.onConflict = Dml::OnConflict::Ignore;
        else if (accept("update") && accept("set"))
            m_dml.assignments = takeAssignments();
        if (accept("where"))
            m_dml.where = takeUntil({"on", "returning"});
    }

    static constexpr std::string_view partialAssignment = "It sets a part of a column.";

    const Dialect m_dialect;
    const TokenList &m_tokens;
    size_t m_at = 0;
    bool m_isLost = false;
    Dml m_dml;
};

} // namespace

Result<Dml> parseDml(Dialect dialect, const TokenList &tokens)
{
    return DmlParser(dialect, tokens).run();
}

std::string nameOf(Dialect dialect, const Token &token)
{
    if (token.kind == Token::Kind::QuotedName)
        return unquoted(token.text);
    return dialect == Dialect::PostgreSql ? lowered(token.text) : std::string(token.text);
}

} // namespace countersign::sql
