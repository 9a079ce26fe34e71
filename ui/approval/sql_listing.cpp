#include "ui/approval/sql_listing.h"

#include "mcp/sql/placeholder_number.h"
#include "ui/widgets/visible_text.h"

namespace countersign::ui {
namespace {

bool hasRightToLeftLetters(std::string_view text)
{
    if (std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; }))
        return false;
    return std::ranges::any_of(qt(text).toUcs4(), [](char32_t c) {
        const QChar::Direction direction = QChar::direction(c);
        return direction == QChar::DirR || direction == QChar::DirAL || direction == QChar::DirAN;
    });
}

// After a minus sign, another would read as a comment.
std::string shownValue(const sql::Value &value)
{
    const std::string literal = sql::displayLiteral(value);
    return literal.starts_with('-') ? "(" + literal + ")" : literal;
}

struct Piece {
    sql::Token token;
    const sql::Value *value = nullptr; // What is bound in its place.
};

// Where PostgreSQL's $n is used, the gate takes ? for an operator.
std::vector<Piece> piecesOf(sql::Dialect dialect, const sql::Statement &statement)
{
    std::vector<Piece> pieces;
    bool isNumbered = false;
    for (const sql::Token &token :
         sql::tokenize(dialect, statement.text).value_or(std::vector<sql::Token>())) {
        const bool followsDollar = !pieces.empty() && pieces.back().token.isSymbol('$');
        const size_t number =
            followsDollar ? sql::placeholderNumber(pieces.back().token, token).value_or(0) : 0;
        if (number >= 1 && number <= statement.params.size()) {
            pieces.back() = {{token.kind, {pieces.back().token.text.begin(), token.text.end()}},
                             &statement.params[number - 1]};
            isNumbered = true;
        } else {
            pieces.push_back({token});
        }
    }
    auto param = isNumbered ? statement.params.end() : statement.params.begin();
    for (Piece &piece : pieces) {
        if (piece.token.kind == sql::Token::Kind::Placeholder && param != statement.params.end())
            piece.value = &*param++;
    }
    return pieces;
}

class ListingBuilder {
public:
    void addHeading(const QString &text)
    {
        if (!listing.lines.empty())
            listing.lines.emplace_back();
        listing.lines.emplace_back();
        addToLine(text, SqlStyle::Heading);
    }

    void addStatement(sql::Dialect dialect, const sql::Statement &statement)
    {
        m_number = 0;
        startLine();
        const char *shown = statement.text.data();
        for (const auto &[token, value] : piecesOf(dialect, statement)) {
            const SqlStyle style = value ? SqlStyle::Parameter : styleOf(token);
            if (style == SqlStyle::Plain && !hasRightToLeftLetters(token.text))
                continue;
            add({shown, token.text.begin()}, SqlStyle::Plain);
            std::string_view text = token.text;
            // Leave a comment's CR with the LF that follows it.
            if (style == SqlStyle::Comment && text.ends_with('\r'))
                text.remove_suffix(1);
            const std::string written = value ? shownValue(*value) : std::string(text);
            add(written, style);
            // Without this mark, two Hebrew or Arabic values in a list would swap places on the
            // screen.
            if (hasRightToLeftLetters(written))
                listing.lines.back().text += QChar(0x200E);
            shown = text.end();
        }
        add({shown, statement.text.data() + statement.text.size()}, SqlStyle::Plain);
    }

    SqlListing listing;

private:
    void startLine() { listing.lines.push_back({.number = ++m_number}); }

    void add(std::string_view text, SqlStyle style)
    {
        for (const TextRun &run :
             revealedRuns(qt(text), style == SqlStyle::String || style == SqlStyle::Parameter)) {
            listing.markerCount += run.isMarker ? 1 : 0;
            bool isFirst = true;
            for (const QStringView part : QStringView(run.text).tokenize(u'\n')) {
                if (!std::exchange(isFirst, false))
                    startLine();
                addToLine(part, run.isMarker ? SqlStyle::Marker : style);
            }
        }
    }

    void addToLine(QStringView text, SqlStyle style)
    {
        while (!text.isEmpty()) {
            if (listing.lines.back().text.size() >= SqlListing::maxLineLength)
                listing.lines.emplace_back();
            SqlListing::Line &line = listing.lines.back();
            qsizetype length = std::min<qsizetype>(text.size(), SqlListing::maxLineLength);
            length -= length < text.size() && text[length].isLowSurrogate() ? 1 : 0;
            if (style != SqlStyle::Plain)
                line.spans.push_back({int(line.text.size()), int(length), style});
            line.text += text.first(length);
            text = text.sliced(length);
        }
    }

    int m_number = 0;
};

} // namespace

SqlListing SqlListing::of(sql::Dialect dialect, std::span<const sql::Statement> statements)
{
    ListingBuilder builder;
    for (size_t i = 0; i < statements.size(); ++i) {
        if (statements.size() > 1)
            builder.addHeading(QString(" Statement %1 of %2 ").arg(i + 1).arg(statements.size()));
        builder.addStatement(dialect, statements[i]);
    }
    return std::move(builder.listing);
}

QString SqlListing::text() const
{
    QString all;
    for (const Line &line : lines)
        all.append(line.text).append(u'\n');
    all.chop(1);
    return all;
}

} // namespace countersign::ui
