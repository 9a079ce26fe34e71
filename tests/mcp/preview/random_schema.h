#pragma once

#include <QRandomGenerator>

#include <string>
#include <vector>

namespace countersign::testing {

// Three tables that refer to each other, some rows, and writes to them. All of it follows the seed.
class RandomSchema {
public:
    struct Write {
        std::string sql;
        std::vector<std::string> params; // JSON text.
    };

    RandomSchema(std::string engine, quint32 seed);

    [[nodiscard]] const std::string &script() const { return m_script; }
    [[nodiscard]] Write nextWrite(bool takesParams);

private:
    enum class Kind { Integer, Decimal, Real, Text, Date, Time, Binary, Other };
    enum class Role { Key, Unique, Reference, Plain, Generated };

    struct Column {
        std::string name;
        Kind kind;
        Role role = Role::Plain;
        std::vector<std::string> literals;
    };

    struct Table {
        std::string name;
        std::vector<Column> columns;
        std::string key;
        bool hasCounter = false;
        bool hasUnique = false;
    };

    bool chance(int percent) { return m_random.bounded(100) < percent; }
    int upTo(int most) { return 1 + m_random.bounded(most); }
    template <typename Items>
    auto pick(const Items &items)
    {
        return items[m_random.bounded(int(std::size(items)))];
    }
    std::string oneOf(const std::vector<std::string> &choices) { return pick(choices); }
    [[nodiscard]] bool is(const char *engine) const { return m_engine == engine; }

    void addTable(const std::string &name);
    std::string addPlainColumn(Table &table);
    std::string addReference(Table &table, const std::string &parent);
    void addRows(const Table &table);

    std::string literalFor(const Column &column);
    std::string valueFor(const Column &column);
    std::string expressionFor(const Table &table, const Column &column, const std::string &own);
    std::string condition(const std::string &own);
    std::string assignments(const Table &table, const std::string &own,
                            const std::string &joined = {});
    std::vector<Column> insertedColumns(const Table &table);
    std::string update(const Table &table);
    std::string erase(const Table &table);
    std::string selectedValue(const Column &column);
    std::string insert(const Table &table);
    std::string upsertClause(const Table &table, const std::vector<Column> &given);

    const std::string m_engine;
    QRandomGenerator m_random;
    std::vector<Table> m_tables;
    std::string m_script;
    std::vector<std::string> m_params;
    bool m_takesParams = false;
};

} // namespace countersign::testing
