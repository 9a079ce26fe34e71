#pragma once

#include <QtEndian>

#include <bit>
#include <cstring>
#include <string_view>

// Every byte of a result is escaped twice, so this works on eight at a time and is inlined.
namespace countersign::json_escape {

[[nodiscard]] constexpr size_t roomFor(size_t bytes)
{
    return 6 * bytes + 8;
}

inline char *writeSpecial(char *out, unsigned char c)
{
    const char letter = c == '\n'   ? 'n'
                        : c == '\r' ? 'r'
                        : c == '\t' ? 't'
                        : c < 0x20  ? 'u'
                                    : char(c);
    *out++ = '\\';
    *out++ = letter;
    if (letter == 'u') {
        for (const int digit : {0, 0, c >> 4, c & 0xF})
            *out++ = "0123456789abcdef"[digit];
    }
    return out;
}

// Writes `text` without its quotes, and returns the end. Clears `isAscii` if it is not.
inline char *write(char *out, std::string_view text, bool &isAscii)
{
    constexpr quint64 ones = 0x0101010101010101;
    constexpr quint64 highBits = ones * 0x80;
    const char *in = text.data();
    const char *const end = in + text.size();
    quint64 seen = 0;
    while (end - in >= 8) {
        const auto word = qFromLittleEndian<quint64>(in);
        std::memcpy(out, in, 8);
        seen |= word;
        // The lowest mark is exact, though a borrow may set those above it.
        const quint64 marks =
            ((word - ones * 0x20) | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones))
            & ~word & highBits;
        const int plain = std::countr_zero(marks) / 8;
        in += plain;
        out += plain;
        if (marks != 0)
            out = writeSpecial(out, *in++);
    }
    for (; in != end; ++in) {
        const auto c = static_cast<unsigned char>(*in);
        seen |= c;
        if (c < 0x20 || c == '"' || c == '\\')
            out = writeSpecial(out, c);
        else
            *out++ = *in;
    }
    isAscii &= (seen & highBits) == 0;
    return out;
}

} // namespace countersign::json_escape
