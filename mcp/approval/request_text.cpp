#include "mcp/approval/request_text.h"

#include "mcp/base/revealed_text.h"
#include "mcp/base/text.h"
#include "mcp/preview/preview.h"

namespace countersign {
namespace {

// A form is read in a terminal or a small box.
constexpr size_t rowsInSection = 20;
constexpr size_t rowsInAll = 100;
constexpr size_t bytesInCell = 200;

std::string quotedBlock(std::string_view text)
{
    return "  | " + replaced(revealedUtf8(text), "\n", "\n  | ") + "\n";
}

std::string cellText(const Datum &datum)
{
    using enum Datum::Kind;
    const std::string_view start = utf8Prefix(datum.text, bytesInCell);
    const std::string_view cut = start.size() < datum.text.size() ? " (cut)" : "";
    const auto inQuotes = [&] {
        return fmt::format("'{}'{}", replaced(oneLine(start), "'", "''"), cut);
    };
    switch (datum.kind) {
    case Null:
        return "NULL";
    case Number:
        return oneLine(start).append(cut);
    case Text:
        return inQuotes();
    case Binary:
        return fmt::format("\\x{}{}", toHex(start), cut);
    case Unconverted:
        return inQuotes() + " (unconverted)";
    case SetAtCommit:
        break;
    }
    return start.empty() ? "(set at commit)" : fmt::format("(set at commit: {})", inQuotes());
}

std::string rowText(const Preview::Section &section, const Preview::Row &row)
{
    const Data &values = row.isInsert() ? row.after : row.before;
    const bool isEdit = row.isUpdate() && row.before != row.after;
    const bool hasKey = std::ranges::any_of(section.columns, &Preview::Column::isKey);
    std::vector<std::string> cells;
    for (size_t i = 0; i < std::min(section.columns.size(), values.size()); ++i) {
        const Preview::Column &column = section.columns[i];
        const std::string cell = oneLine(column.name) + " = " + cellText(values[i]);
        if (isEdit && row.before[i] != row.after.at(i))
            cells.push_back(cell + " → " + cellText(row.after[i]));
        else if (!isEdit || column.isKey || !hasKey)
            cells.push_back(cell);
    }
    const std::string_view verb = isEdit           ? "update"
                                  : row.isInsert() ? "insert"
                                  : row.isDelete() ? "delete"
                                                   : "-";
    return fmt::format("  {} {}{}\n", verb, joined(cells),
                       row.remark.empty() ? "" : " [" + oneLine(row.remark) + "]");
}

class PreviewWriter {
public:
    explicit PreviewWriter(bool showsRows) : m_showsRows(showsRows) {}

    std::string textOf(const Preview &preview)
    {
        if (preview.difference) {
            m_text += "\nThis was approved before, and nothing was written.\n";
            add(*preview.difference);
        }
        m_text += "\n" + oneLine(preview.headline) + "\n";
        for (const Preview::Section &section : preview.sections)
            add(section, section.headline != preview.headline);
        for (const std::string &warning : preview.warnings)
            m_text += "Warning: " + oneLine(warning) + "\n";
        if (preview.undo == Preview::Undo::Impossible)
            m_text += "It cannot be undone." + explanation(preview.undoNote) + "\n";
        return m_text;
    }

private:
    // An engine's message can quote a value.
    std::string explanation(std::string_view why) const
    {
        return m_showsRows && !why.empty() ? " " + oneLine(why) : "";
    }

    void add(const Preview::Section &section, bool withHeadline = true)
    {
        if (withHeadline)
            m_text += oneLine(section.headline) + "\n";
        if (!section.whyUnavailable.empty())
            m_text += "  The rows cannot be shown." + explanation(section.whyUnavailable) + "\n";
        if (!m_showsRows) {
            if (!section.sample.empty())
                m_text += "  The rows are not shown, because this client lacks mcp:read.\n";
            return;
        }
        const size_t count = std::min({section.sample.size(), rowsInSection, m_rowsLeft});
        m_rowsLeft -= count;
        for (const Preview::Row &row : std::span(section.sample).first(count))
            m_text += rowText(section, row);
        const auto all = std::max<long long>(section.rowCount, std::ssize(section.sample));
        if (all > std::int64_t(count))
            m_text += fmt::format("  … and {} more\n", all - std::int64_t(count));
    }

    const bool m_showsRows;
    size_t m_rowsLeft = rowsInAll;
    std::string m_text;
};

std::string statementsText(const std::vector<sql::Statement> &statements)
{
    std::string text;
    for (size_t i = 0; i < statements.size(); ++i) {
        text += statements.size() == 1 ? "\nSQL that will run:\n"
                                       : fmt::format("\nStatement {} of {}, all or nothing:\n",
                                                     i + 1, statements.size());
        text += quotedBlock(statements[i].text);
        size_t number = 0;
        for (const sql::Value &param : statements[i].params)
            text +=
                fmt::format("  Parameter {}: {}\n", ++number, oneLine(sql::displayLiteral(param)));
    }
    return text;
}

} // namespace

std::string oneLine(std::string_view text)
{
    return replaced(revealedUtf8(text, true), "\n", "‹U+000A›");
}

std::string requestText(const ApprovalRequest &request, const Preview &preview, bool showsRows)
{
    const bool isExtension = !request.extension.empty();
    std::string text = fmt::format(
        "Approve a write to {} ({})?\nAsked by {}, through {}{}.\n",
        oneLine(request.target.connection), toString(request.target.environment),
        oneLine(request.client), oneLine(request.tool),
        isExtension ? " of the extension " + oneLine(request.extension) : std::string());
    text += isExtension ? "\nRows are not previewed: the extension's code decides which statements "
                          "run. Approving allows it one transaction on this connection.\n"
                        : PreviewWriter(showsRows).textOf(preview);
    text += statementsText(request.statements);
    if (!request.description.empty() || !request.details.empty())
        text += (isExtension ? "\nIn the extension's words:\n"
                             : "\nIn the agent's words, which nobody has checked:\n")
                + quotedBlock(request.description);
    for (const auto &[name, value] : request.details)
        text += quotedBlock(oneLine(name) + ": " + oneLine(value));
    return text;
}

std::string whyRefused(const Preview &preview)
{
    return fmt::format("It cannot be approved: {}.",
                       preview.difference ? preview.difference->headline : preview.headline);
}

} // namespace countersign
