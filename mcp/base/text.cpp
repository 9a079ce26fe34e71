#include "mcp/base/text.h"

#include <QByteArray>

#include <charconv>
#include <numeric>

namespace countersign {
namespace {

QByteArray borrowed(std::string_view text)
{
    return QByteArray::fromRawData(text.data(), qsizetype(text.size()));
}

size_t editDistance(std::string_view a, std::string_view b)
{
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= b.size(); ++i) {
            const size_t substitution = diagonal + (letter == b[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({substitution, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string lowered(std::string_view text)
{
    std::string result(text);
    std::ranges::transform(result, result.begin(), lowerAscii);
    return result;
}

std::string uppered(std::string_view text)
{
    return borrowed(text).toUpper().toStdString();
}

bool equalsIgnoringCase(std::string_view a, std::string_view b)
{
    return std::ranges::equal(a, b, {}, lowerAscii, lowerAscii);
}

bool startsWithIgnoringCase(std::string_view text, std::string_view prefix)
{
    return equalsIgnoringCase(text.substr(0, prefix.size()), prefix);
}

std::string_view trimmed(std::string_view text)
{
    const QByteArrayView view = QByteArrayView(text).trimmed();
    return {view.data(), size_t(view.size())};
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to)
{
    return borrowed(text).replace(QByteArrayView(from), QByteArrayView(to)).toStdString();
}

std::string joined(std::span<const std::string> parts, std::string_view separator)
{
    std::string result;
    for (const std::string &part : parts)
        result.append(&part == parts.data() ? "" : separator).append(part);
    return result;
}

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (size_t start = 0; start <= text.size();) {
        const size_t end = std::min(text.find(separator, start), text.size());
        parts.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

std::optional<long long> toInteger(std::string_view text)
{
    long long value = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && stop == text.end() ? std::optional(value) : std::nullopt;
}

std::string toHex(std::string_view bytes)
{
    return borrowed(bytes).toHex().toStdString();
}

std::string percentEncoded(std::string_view text, const char *kept)
{
    return borrowed(text).toPercentEncoding(kept).toStdString();
}

std::string percentDecoded(std::string_view text)
{
    return QByteArray::fromPercentEncoding(borrowed(text)).toStdString();
}

bool isValidUtf8(std::string_view text)
{
    return QByteArrayView(text).isValidUtf8();
}

std::string_view utf8Prefix(std::string_view text, size_t maxBytes)
{
    if (text.size() <= maxBytes)
        return text;
    while (maxBytes > 0 && (text[maxBytes] & 0xC0) == 0x80)
        --maxBytes;
    return text.substr(0, maxBytes);
}

std::string abbreviated(std::string_view text)
{
    const std::string_view start = utf8Prefix(text, 80);
    return std::string(start).append(start.size() < text.size() ? "…" : "");
}

std::vector<std::string> nearestMatches(std::string_view name,
                                        std::span<const std::string> candidates)
{
    const std::string wanted = lowered(utf8Prefix(name, 128));
    const size_t tolerance = std::max<size_t>(2, wanted.size() / 3);
    std::vector<std::pair<size_t, const std::string *>> ranked;
    for (const std::string &candidate : candidates) {
        const std::string other = lowered(candidate);
        const size_t distance = editDistance(wanted, other);
        if (distance <= tolerance || other.find(wanted) != std::string::npos)
            ranked.emplace_back(distance, &candidate);
    }
    std::ranges::sort(ranked);
    std::vector<std::string> best;
    for (size_t i = 0; i < std::min<size_t>(3, ranked.size()); ++i)
        best.push_back(*ranked[i].second);
    return best;
}

} // namespace countersign
