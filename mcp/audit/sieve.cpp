#include "mcp/audit/sieve.h"

#include "mcp/base/text.h"

#include <QtEndian>

namespace countersign {
namespace {

// Sieves are stored, so all of this is part of the file's format.
constexpr qsizetype sieveBitBytes = 8192;
constexpr quint64 spreader = 0x9E3779B97F4A7C15;

constexpr quint16 spread(quint64 value)
{
    return quint16(value * spreader >> 48);
}

// 0 for no name, and for nothing else.
quint16 nameHash(std::string_view name)
{
    quint64 hash = 0;
    for (const char c : name)
        hash = hash * 257 + quint8(c);
    return name.empty() ? 0 : spread(hash) | 1;
}

// Runs of 1, 2, 3 and 5 bytes. Without the longest, every block would pass every long number.
template <typename Take>
void forEachRunBit(std::string_view text, const Take &take)
{
    quint64 window = 0;
    size_t length = 0;
    for (const char c : text) {
        window = window << 8 | quint8(lowerAscii(c));
        ++length;
        take(spread(window & 0xFF));
        if (length >= 2)
            take(spread(window & 0xFFFF));
        if (length >= 3)
            take(spread(window & 0xFFFFFF));
        if (length >= 5)
            take(spread(window & 0xFFFFFFFFFF));
    }
}

} // namespace

Sieve::Sieve() : m_bytes(sieveBitBytes, 0) {}

void Sieve::add(const Group &group, std::string_view text)
{
    const quint64 label = quint64(nameHash(group.client)) << 32
                          | quint64(nameHash(group.connection)) << 16 | group.kinds;
    m_bytes.append(sizeof label, 0);
    qToLittleEndian(label, m_bytes.end() - sizeof label);
    auto *bits = reinterpret_cast<quint8 *>(m_bytes.data());
    forEachRunBit(text, [bits, salt = spread(label)](quint16 bit) {
        bit ^= salt;
        bits[bit / 8] |= 1 << bit % 8;
    });
}

Sieve::Probe::Probe(const Group &wanted, std::initializer_list<std::string_view> texts)
    : m_client(nameHash(wanted.client)),
      m_connection(nameHash(wanted.connection)),
      m_kinds(wanted.kinds)
{
    for (const std::string_view text : texts) {
        std::vector<quint16> &bits = m_texts.emplace_back();
        forEachRunBit(text, [&bits](quint16 bit) { bits.push_back(bit); });
    }
}

bool Sieve::Probe::passes(QByteArrayView sieve) const
{
    const auto *bits = reinterpret_cast<const quint8 *>(sieve.constData());
    for (qsizetype at = sieveBitBytes; at + 8 <= sieve.size(); at += 8) {
        const auto label = qFromLittleEndian<quint64>(bits + at);
        if ((label & m_kinds) == 0 || (m_client != 0 && m_client != quint16(label >> 32))
            || (m_connection != 0 && m_connection != quint16(label >> 16)))
            continue;
        const auto isSet = [bits, salt = spread(label)](quint16 bit) {
            bit ^= salt;
            return (bits[bit / 8] >> bit % 8 & 1) != 0;
        };
        for (const std::vector<quint16> &text : m_texts) {
            if (std::all_of(text.data(), text.data() + text.size(), isSet))
                return true;
        }
    }
    return sieve.isEmpty();
}

} // namespace countersign
