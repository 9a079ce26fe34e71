#pragma once

#include <QByteArray>

#include <string_view>
#include <vector>

namespace countersign {

// A Bloom filter over a block of entries. It tells a search which blocks it need not read, at a
// small part of what a full-text index would cost each entry.
class Sieve {
public:
    // Entries that the filters cannot tell apart. Each group's text sets bits of its own, since a
    // client and a word may both be in every block, and never together.
    struct Group {
        std::string_view client;
        std::string_view connection;
        quint8 kinds = 0; // A bit for each kind that they are of.
    };

    class Probe {
    public:
        // An empty client or connection stands for any. One of `texts` must be there.
        Probe(const Group &wanted, std::initializer_list<std::string_view> texts);

        // An empty sieve passes everything.
        [[nodiscard]] bool passes(QByteArrayView sieve) const;

    private:
        quint16 m_client;
        quint16 m_connection;
        quint8 m_kinds;
        std::vector<std::vector<quint16>> m_texts;
    };

    Sieve();

    // Any part of `text` will pass, whatever the case of its ASCII letters.
    void add(const Group &group, std::string_view text);
    [[nodiscard]] const QByteArray &bytes() const { return m_bytes; }

private:
    QByteArray m_bytes; // The bits, then a label for each group.
};

} // namespace countersign
