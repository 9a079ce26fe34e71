#include "mcp/base/text.h"
#include "tests/mcp/preview/random_schema.h"
#include "tests/mcp/preview/write_rig.h"

#include <QRegularExpression>

namespace countersign::testing {
namespace {

// By what the engine itself prints. SQLite's is a literal, which also tells its storage class.
bool isPrintedAs(const Datum &value, const std::optional<std::string> &printed, bool isSqlite)
{
    if (!value.isKnown())
        return true;
    const std::string text = printed.value_or("NULL");
    switch (value.kind) {
    case Datum::Kind::Text:
        return printed == (isSqlite ? sql::displayLiteral(value.text) : value.text);
    case Datum::Kind::Binary:
        return printed
               == (isSqlite ? "X'" + uppered(toHex(value.text)) + "'" : "\\x" + toHex(value.text));
    case Datum::Kind::Number:
        if (printed == value.text || (isSqlite && (toInteger(text) || toInteger(value.text))))
            return printed == value.text;
        // MariaDB's FLOAT is printed as a DOUBLE.
        return printed && !text.starts_with('\'')
               && (qt(value.text).toDouble() == qt(text).toDouble()
                   || (!isSqlite && qt(value.text).toFloat() == qt(text).toDouble()));
    default:
        return isSqlite ? text == "NULL" : !printed;
    }
}

// Checks one table against all that a preview says of it.
class TableCheck {
public:
    TableCheck(const PrintedTable &before, const PrintedTable &after, bool isSqlite)
        : m_columns(before.columns), m_old(before.rows), m_new(after.rows), m_isSqlite(isSqlite)
    {
    }

    bool take(const Preview::Section &section, const Preview::Row &row)
    {
        Expected expected{row.after.empty() ? Data() : inTableOrder(section, row.after)};
        if (!row.isInsert()) {
            const Data before = inTableOrder(section, row.before);
            const auto old = std::ranges::find_if(
                m_old, [&](const PrintedRow &printed) { return holds(printed, {before}); });
            if (old == m_old.end())
                return false;
            for (size_t i = 0; i < m_columns.size(); ++i) {
                if (m_columns[i] != "g" && !contains(namesOf(section), m_columns[i]))
                    expected.unchanged[i] = (*old)[i];
            }
            m_old.erase(old);
        }
        if (!row.isDelete())
            m_expected.push_back(std::move(expected));
        return true;
    }

    // What no sample holds must be untouched, or counted in a warning.
    bool isRestAsWarned(size_t deleted, size_t updated)
    {
        std::erase_if(m_old, [this](const PrintedRow &row) {
            const auto same = std::ranges::find(m_new, row);
            return same != m_new.end() && (m_new.erase(same), true);
        });
        std::vector<std::optional<size_t>> owners(m_new.size());
        for (size_t i = 0; i < m_expected.size(); ++i) {
            if (std::vector<bool> tried(m_new.size()); !place(i, owners, tried))
                return false;
        }
        return m_old.size() == deleted + updated && m_new.size() == m_expected.size() + updated;
    }

private:
    struct Expected {
        Data shown;
        std::map<size_t, std::optional<std::string>> unchanged;
    };

    static std::vector<std::string> namesOf(const Preview::Section &section)
    {
        std::vector<std::string> names;
        names.reserve(section.columns.size());
        for (const Preview::Column &column : section.columns)
            names.push_back(column.name);
        return names;
    }

    Data inTableOrder(const Preview::Section &section, const Data &shown) const
    {
        Data row(m_columns.size(), {Datum::Kind::SetAtCommit});
        for (size_t i = 0; i < shown.size(); ++i)
            row.at(std::ranges::find(m_columns, section.columns[i].name) - m_columns.begin()) =
                shown[i];
        return row;
    }

    bool holds(const PrintedRow &printed, const Expected &expected) const
    {
        for (size_t i = 0; i < printed.size(); ++i) {
            // ZEROFILL pads, and is shown without.
            const bool isPadded = printed[i] && toInteger(*printed[i])
                                  && expected.shown[i].kind == Datum::Kind::Number && !m_isSqlite;
            if (!isPrintedAs(expected.shown[i],
                             isPadded ? std::to_string(*toInteger(*printed[i])) : printed[i],
                             m_isSqlite))
                return false;
        }
        return std::ranges::all_of(expected.unchanged, [&](const auto &cell) {
            return printed[cell.first] == cell.second;
        });
    }

    // A row with values that are set at the commit may fit several, so this finds a matching.
    bool place(size_t expected, std::vector<std::optional<size_t>> &owners,
               std::vector<bool> &tried) const
    {
        for (size_t i = 0; i < m_new.size(); ++i) {
            if (tried[i] || !holds(m_new[i], m_expected[expected]))
                continue;
            tried[i] = true;
            if (!owners[i] || place(*owners[i], owners, tried)) {
                owners[i] = expected;
                return true;
            }
        }
        return false;
    }

    const std::vector<std::string> m_columns;
    std::vector<PrintedRow> m_old;
    std::vector<PrintedRow> m_new;
    std::vector<Expected> m_expected;
    const bool m_isSqlite;
};

size_t warnedRows(const Preview &preview, const std::string &verb, const std::string &table)
{
    const QRegularExpression cascade(
        qt(fmt::format("Foreign keys also {} (\\d+) rows? \\w+ {}\\.", verb, table)));
    size_t count = 0;
    for (const std::string &warning : preview.warnings)
        count += cascade.match(qt(warning)).captured(1).toUInt();
    return count;
}

bool isTrueOf(const Preview &preview, const Printout &before, const Printout &after, bool isSqlite)
{
    return std::ranges::all_of(before, [&](const auto &entry) {
        const std::string &table = entry.first;
        TableCheck check(entry.second, after.at(table), isSqlite);
        for (const Preview::Section &section : preview.sections) {
            for (const Preview::Row &row : section.sample) {
                if (section.headline.ends_with(table) && !check.take(section, row))
                    return false;
            }
        }
        return check.isRestAsWarned(warnedRows(preview, "delete", table),
                                    warnedRows(preview, "update", table));
    });
}

std::string wordsOf(const Preview &preview)
{
    std::string text = joined(preview.warnings, "\n") + "\n" + preview.undoNote;
    if (preview.difference)
        text += fmt::format("\n{}: {}", preview.difference->headline, gridOf(*preview.difference));
    for (const Preview::Section &section : preview.sections)
        text +=
            fmt::format("\n{}: {}{}", section.headline, section.whyUnavailable, gridOf(section));
    return text;
}

} // namespace

// RANDOM_WRITES sets how many statements each engine commits, and RANDOM_WRITES_SEED the first
// schema.
class RandomWritesTest : public QObject {
    Q_OBJECT

    struct Tally {
        int committed = 0;
        int previewed = 0;
        int undone = 0;
        int changedNothing = 0;
        int rejected = 0;
        std::map<std::string, int> reasons;
    };

    static WriteRig::Waiting sendNext(const WriteRig &rig, RandomSchema &schema, bool isList,
                                      std::string &sql)
    {
        if (isList) {
            const std::vector list{schema.nextWrite(false).sql, schema.nextWrite(false).sql};
            sql = joined(list, ";\n");
            return rig.ask(list);
        }
        const RandomSchema::Write write = schema.nextWrite(true);
        const std::string params = "[" + joined(write.params) + "]";
        sql = write.sql + " " + params;
        return rig.ask(write.sql, Json::parse(params));
    }

    // What went wrong, if anything did.
    static std::string tryOne(const WriteRig &rig, WriteRig::Waiting &write,
                              const std::function<Printout()> &print, Printout &state, Tally &tally)
    {
        const Preview preview = write.preview();
        if (!write.asked.request)
            return ++tally.rejected, "";
        const Printout before = state;
        const std::optional<ToolReply> reply = rig.approve(write);
        if (!reply) {
            std::ignore = rig.approve(write, Decision::deniedByPerson({}));
            return "It was asked about again.\n" + wordsOf(preview) + "\n--"
                   + wordsOf(write.preview());
        }
        state = print();
        if (reply->status() != "committed")
            return ++tally.rejected, state == before && reply->status() == "failed"
                                         ? ""
                                         : "It failed, and wrote: " + reply->text;

        ++tally.committed;
        bool isShown = true;
        for (const Preview::Section &section : preview.sections) {
            isShown &= section.whyUnavailable.empty();
            ++tally.reasons["preview: " + section.whyUnavailable.substr(0, 60)];
        }
        tally.previewed += int(isShown);
        if (isShown && !isTrueOf(preview, before, state, rig.engine() == "sqlite"))
            return "The preview is not what happened.\n" + wordsOf(preview) + "\n" + textOf(state);
        if (state == before)
            return ++tally.changedNothing, "";

        const WriteRig::Undoing undoing = rig.undo(write.asked.request->id);
        if (!undoing.preview && preview.undo != Preview::Undo::Possible)
            return ++tally.reasons["undo: " + preview.undoNote], "";
        state = print();
        if (state != before || undoing.reply.status() != "committed") {
            return fmt::format("The undo failed: {}\n{}\n--{}\n{}", undoing.reply.text,
                               wordsOf(preview), undoing.preview ? wordsOf(*undoing.preview) : "",
                               textOf(state));
        }
        ++tally.undone;
        return preview.undo == Preview::Undo::Impossible
                   ? "It could be undone after all: " + preview.undoNote
                   : "";
    }

private slots:
    void cleanupTestCase() { WriteRig::stopAll(); }

    void previewsAreTrueAndUndoRestoresEveryTable_data() { WriteRig::addEngineRows(); }

    void previewsAreTrueAndUndoRestoresEveryTable()
    {
        WriteRig &rig = WriteRig::ofCurrentRow();
        const int wanted = qEnvironmentVariableIsSet("RANDOM_WRITES")
                               ? qEnvironmentVariableIntValue("RANDOM_WRITES")
                               : 150;
        Tally tally;
        int faults = 0;
        for (quint32 seed = qEnvironmentVariableIntValue("RANDOM_WRITES_SEED");
             tally.committed < wanted && faults < 10; ++seed) {
            RandomSchema schema(rig.engine(), seed);
            rig.reset(schema.script());
            const auto print = rig.printer();
            Printout state = print();
            for (int i = 0; i < 25 && tally.committed < wanted; ++i) {
                std::string sql;
                const std::string before = textOf(state);
                WriteRig::Waiting write = sendNext(rig, schema, i % 10 == 9, sql);
                if (const std::string fault = tryOne(rig, write, print, state, tally);
                    !fault.empty()) {
                    ++faults;
                    fmt::print(
                        "FAULT at seed {}, write {}: {}\n{}\nBefore:\n{}{}\n", seed, i, sql, fault,
                        before,
                        qt(schema.script()).remove(QRegularExpression("INSERT.*\n")).toStdString());
                }
                // A REPLACE can get an orphan past SQLite, and no undo could put that back.
                if (rig.engine() == "sqlite" && !rig.run("PRAGMA foreign_key_check").empty()) {
                    fmt::print("Seed {} ends at an orphan, left by: {}\n", seed, sql);
                    break;
                }
            }
        }
        for (const auto &[reason, count] : tally.reasons)
            fmt::print("{:6} {}\n", count, reason);
        fmt::print("{}: {} committed ({} more were rejected), {} previewed, {} changed nothing, {} "
                   "undone\n",
                   rig.engine(), tally.committed, tally.rejected, tally.previewed,
                   tally.changedNothing, tally.undone);
        QCOMPARE(faults, 0);
        QVERIFY(tally.previewed > wanted * 3 / 4);
        QVERIFY(tally.undone > (wanted - tally.changedNothing) / 2);
    }
};

COUNTERSIGN_TEST(RandomWritesTest)

} // namespace countersign::testing

#include "random_writes_test.moc"
