#include "ui/widgets/sql_styles.h"

#include "mcp/base/text.h"
#include "ui/style/theme.h"

#include <unordered_set>

namespace countersign::ui {
namespace {

bool isKeyword(std::string_view word)
{
    static const std::vector<std::string_view> list = split(
        "abort add all alter analyze and any as asc between by call cascade case cast collate "
        "column conflict create cross current_date current_timestamp default delete desc "
        "describe distinct do drop duplicate else end escape except exists explain fail false "
        "fetch filter for from full glob group having ignore ilike in index inner insert "
        "intersect interval into is join lateral left like limit matched merge natural not "
        "nothing null offset on or order outer over partition pragma recursive rename replace "
        "returning right select set show table then trigger true truncate union update using "
        "vacuum values view when where window with",
        ' ');
    static const std::unordered_set<std::string_view> keywords(list.begin(), list.end());
    return keywords.contains(lowered(word));
}

} // namespace

SqlStyle styleOf(const sql::Token &token)
{
    switch (token.kind) {
    case sql::Token::Kind::Word:
        return isKeyword(token.text) ? SqlStyle::Keyword : SqlStyle::Plain;
    case sql::Token::Kind::String:
        return SqlStyle::String;
    case sql::Token::Kind::Number:
        return SqlStyle::Number;
    case sql::Token::Kind::Comment:
        return SqlStyle::Comment;
    default:
        return SqlStyle::Plain;
    }
}

QTextCharFormat formatOf(SqlStyle style)
{
    const Colors &c = colors();
    const QColor inks[] = {c.text,  c.keyword,    c.string, c.number,
                           c.muted, c.accentText, c.danger, c.muted};
    QTextCharFormat format;
    format.setForeground(inks[int(style)]);
    if (style == SqlStyle::Keyword)
        format.setFontWeight(QFont::Bold);
    if (style == SqlStyle::Comment)
        format.setFontItalic(true);
    if (style == SqlStyle::Parameter || style == SqlStyle::Marker || style == SqlStyle::Heading)
        format.setBackground(style == SqlStyle::Parameter ? c.accentSoft
                             : style == SqlStyle::Marker  ? c.dangerSoft
                                                          : c.hover);
    return format;
}

} // namespace countersign::ui
