#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace countersign {

struct Column {
    std::string name;
    std::string type; // The engine's own name for it.
};

// One value, as the engine's own text. Valid until the next row.
struct Cell {
    enum class Kind {
        Null,
        Literal, // A number or boolean that JSON holds exactly, in JSON's spelling.
        Text,
        Binary, // The raw bytes.
    };

    Kind kind = Kind::Null;
    std::string_view text;
    bool isNumber = false; // Also where it is Text, since JSON cannot hold it.

    // Each is a Literal where JSON can hold the value, and else Text.
    [[nodiscard]] static Cell integer(std::string_view digits);
    [[nodiscard]] static Cell floatingPoint(std::string_view number);
    [[nodiscard]] static Cell boolean(bool value)
    {
        return {Kind::Literal, value ? "true" : "false"};
    }
};

// Receives a result while it is fetched.
class RowSink {
public:
    virtual ~RowSink() = default;

    // Called once, before any row.
    virtual void begin(std::span<const Column> columns) = 0;
    // False means that no more rows are wanted.
    [[nodiscard]] virtual bool add(std::span<const Cell> row) = 0;
    // The engine says that a limit of its own has cut the result, or values in it.
    virtual void noteCutByEngine(std::string_view /*warning*/) {}
};

// Keeps every row as text, for our own small queries.
class RowCollector final : public RowSink {
public:
    // NULL reads as empty text, unless asked for.
    class Row {
    public:
        explicit Row(std::span<const Cell> cells);

        [[nodiscard]] std::string text(size_t column) const
        {
            return m_cells.at(column).value_or("");
        }
        [[nodiscard]] const std::optional<std::string> &nullable(size_t column) const
        {
            return m_cells.at(column);
        }
        [[nodiscard]] std::optional<long long> integer(size_t column) const;
        [[nodiscard]] bool isTrue(size_t column) const;

    private:
        std::vector<std::optional<std::string>> m_cells;
    };

    void begin(std::span<const Column>) override {}
    bool add(std::span<const Cell> row) override;

    std::vector<Row> rows;
};

using Row = RowCollector::Row;

} // namespace countersign
