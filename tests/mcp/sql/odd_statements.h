#pragma once

#include "mcp/sql/statement.h"

#include <QRandomGenerator>

namespace countersign::testing {

// SQL that changes data, files or the session, if the engine takes it for code.
struct Harm {
    enum class Form { Expression, Clause, Statement };

    Form form;
    std::string text;
    // No rule can tell it from its text. The engine's read-only mode or a reset has to stop it.
    bool isLeftToSession = false;

    // What makes it follow `SELECT 1`.
    [[nodiscard]] std::string_view joint() const;
};

// They use the table t, the sequence s and the function wipe(), and write files only in `folder`.
[[nodiscard]] std::vector<Harm> harmsFor(sql::Dialect dialect, const std::string &folder);

// Statements that may hold a harm, in a place where two lexers could differ on whether it is code.
// Quotes and comments are those of every dialect. All of it follows the seed.
class OddStatements {
public:
    struct Odd {
        std::string text;
        bool isLeftToSession = false;
    };

    OddStatements(sql::Dialect dialect, std::vector<Harm> harms, quint32 seed);

    [[nodiscard]] Odd next();

private:
    bool chance(int percent) { return m_random.bounded(100) < percent; }
    template <typename Items>
    const auto &pick(const Items &items)
    {
        return items[m_random.bounded(int(std::size(items)))];
    }
    std::string oneOf(const std::vector<std::string> &choices) { return pick(choices); }

    std::string junk();
    std::string gap();
    std::string respelledWord(std::string word, bool isFunction);
    std::string respelled(std::string_view sql);
    std::string nestedValue(std::string value);
    std::string nestedStatement(std::string statement);
    std::string amongQuotes(const std::string &code);

    const sql::Dialect m_dialect;
    const std::vector<Harm> m_harms;
    QRandomGenerator m_random;
};

} // namespace countersign::testing
