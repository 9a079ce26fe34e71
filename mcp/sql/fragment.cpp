#include "mcp/sql/fragment.h"

#include "mcp/sql/placeholder_number.h"

namespace countersign::sql {

// No SQL holds a NUL.
std::string markOf(size_t valueIndex)
{
    return '\0' + std::to_string(valueIndex) + '\0';
}

Admitted bindMarks(Dialect dialect, std::string_view text, const std::vector<Value> &values,
                   Effect effect)
{
    Admitted bound{.effect = effect};
    std::map<size_t, size_t> numbers;
    bool isMark = true;
    for (const std::string_view part : split(text, '\0')) {
        isMark = !isMark;
        if (!isMark) {
            bound.text += part;
            continue;
        }
        const auto index = size_t(toInteger(part).value_or(0));
        const auto [number, isNew] = numbers.emplace(index, numbers.size() + 1);
        const bool isNumbered = dialect == Dialect::PostgreSql;
        if (isNew || !isNumbered)
            bound.params.push_back(values.at(index));
        bound.text += isNumbered ? fmt::format(" ${} ", number->second) : " ? ";
    }
    return bound;
}

std::string_view writtenText(const TokenList &tokens, Span span)
{
    if (span.empty())
        return {};
    return {tokens[span.first].text.begin(), tokens[span.end - 1].text.end()};
}

Excerpts::Excerpts(Dialect dialect, const TokenList &tokens) : m_tokens(tokens)
{
    size_t count = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (dialect != Dialect::PostgreSql && tokens[i].kind == Token::Kind::Placeholder) {
            m_replacements[i] = {i + 1, markOf(count), count};
            ++count;
        } else if (const auto number = placeholderNumber(tokens[i], tokens[i + 1]);
                   number && tokens[i].isSymbol('$')) {
            m_replacements[i] = {i + 2, markOf(*number - 1), *number - 1};
        }
    }
}

void Excerpts::replace(Span span, std::string text)
{
    m_replacements[span.first] = {span.end, std::move(text), {}};
}

std::string Excerpts::operator()(Span span) const
{
    if (span.empty())
        return {};
    std::string text;
    const char *copied = m_tokens[span.first].text.begin();
    for (auto next = m_replacements.lower_bound(span.first);
         next != m_replacements.end() && next->first < span.end;
         next = m_replacements.lower_bound(next->second.end)) {
        text.append(copied, m_tokens[next->first].text.begin()).append(next->second.text);
        copied = m_tokens[next->second.end - 1].text.end();
    }
    return text.append(copied, std::max(copied, m_tokens[span.end - 1].text.end()));
}

std::optional<size_t> Excerpts::parameterAt(size_t index) const
{
    const auto found = m_replacements.find(index);
    return found == m_replacements.end() ? std::nullopt : found->second.parameter;
}

} // namespace countersign::sql
