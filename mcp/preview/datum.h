#pragma once

#include <string>
#include <vector>

namespace countersign {

// One value of a row. Those that are known can be written back exactly, and compare by their bytes.
struct Datum {
    enum class Kind {
        Null,
        Number, // Or a boolean.
        Text,
        Binary,      // The raw bytes.
        Unconverted, // As the statement gives it. The column may store it otherwise.
        SetAtCommit, // A default or volatile value. The text is its expression, if there is one.
    };

    Kind kind = Kind::Null;
    std::string text;

    [[nodiscard]] bool isNull() const { return kind == Kind::Null; }
    [[nodiscard]] bool isKnown() const { return kind < Kind::Unconverted; }
    bool operator==(const Datum &) const = default;
};

using Data = std::vector<Datum>;

// A row before and after a write. An inserted one has no `before`, and a deleted one no `after`.
struct RowChange {
    Data before;
    Data after;

    [[nodiscard]] bool isInsert() const { return before.empty(); }
    [[nodiscard]] bool isDelete() const { return after.empty(); }
    [[nodiscard]] bool isUpdate() const { return !isInsert() && !isDelete(); }
};

} // namespace countersign
