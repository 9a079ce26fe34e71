#include "ui/activity/detail_pane.h"

#include "mcp/base/text.h"
#include "ui/activity/wording.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/pill.h"
#include "ui/widgets/sql_editor.h"

#include <QScrollArea>

namespace countersign::ui {
namespace {

constexpr size_t maxShownSqlBytes = 16 << 10;
constexpr size_t maxShownDetailBytes = 2000;
constexpr size_t maxShownSteps = 30;

QString shownPart(std::string_view text, size_t maxBytes)
{
    const std::string_view part = utf8Prefix(text, maxBytes);
    return revealed(part) + (part.size() < text.size() ? "\n… An export has the rest." : "");
}

void addFact(QVBoxLayout *facts, const QString &name, const QString &value)
{
    if (value.isEmpty())
        return;
    QLabel *caption = label(name, "muted");
    caption->setFixedWidth(80);
    facts->addLayout(row({caption, {new ElidedLabel(value), 1}}));
}

void addDetail(QVBoxLayout *facts, const AuditEntry &entry, const char *role)
{
    if (!entry.detail.empty())
        facts->addWidget(paragraph(shownPart(entry.detail, maxShownDetailBytes), role));
}

void addStep(QVBoxLayout *facts, const AuditEntry &step)
{
    QString title = stepTitle(step.outcome);
    if (step.outcome == "ok" || step.outcome == "committed")
        title += ", " + countText(step.rows, "row", "rows");
    const auto end = step.time + std::chrono::microseconds(step.durationMicroseconds);
    facts->addLayout(
        row({{new ElidedLabel(title, "strong"), 1}, label(recentTimeText(end), "caption")}));
    addDetail(facts, step, "muted");
}

void addSteps(QVBoxLayout *facts, std::span<const AuditEntry> steps)
{
    const size_t leftOut = steps.size() - std::min(steps.size(), maxShownSteps);
    for (size_t i = 0; i < steps.size(); ++i) {
        if (leftOut > 0 && i == maxShownSteps / 2) {
            facts->addWidget(label(countText(qint64(leftOut), "more step", "more steps"), "muted"));
            i += leftOut;
        }
        addStep(facts, steps[i]);
    }
}

} // namespace

DetailPane::DetailPane(const std::function<void()> &onUndo, const std::function<void()> &onClose)
    : m_outcome(new Pill),
      m_undo(button("&Undo", onUndo, "", "undo")),
      m_doubt(new Banner),
      m_sql(new SqlEditor),
      m_facts(column({}, 6))
{
    setFixedWidth(330);
    m_undo->setAccessibleName("Undo this write");
    m_sql->setAccessibleName("SQL");
    m_sql->setReadOnly(true);
    m_sql->setProperty("role", "code");
    m_sql->setFixedHeight(112);
    QLayout *top =
        row({m_outcome, Stretch(), m_undo, iconButton("close", "Close the details", onClose)});
    QFrame *facts = frame("group", padded(m_facts, 5, space::tight));
    facts->setAccessibleName("Details");
    facts->setFocusPolicy(Qt::TabFocus); // For scrolling with the keyboard.
    QLayout *body = column({m_doubt, m_sql, facts, Stretch()}, 6);
    body->setContentsMargins(10, 0, 10, 10);
    setLayout(column({padded(top, 14, space::related), {scrolling(body), 1}}, 0));
}

void DetailPane::withdrawUndo()
{
    m_undo->hide();
}

void DetailPane::set(const ActivityDetails &details, bool canUndo)
{
    const Activity &activity = details.activity;
    m_outcome->set(outcomeTitle(activity.outcome), outcomeTone(activity.outcome));
    m_undo->setVisible(canUndo);
    m_doubt->set(Tone::Danger, activity.outcome == "unknown"
                                   ? "It may or may not have committed. Read the rows to find out."
                                   : "");
    // Left alone otherwise, for the sake of the person's selection.
    if (const std::pair now(activity.key(), details.steps.size());
        std::exchange(m_shown, now) == now)
        return;
    m_sql->setPlainText(shownPart(details.sql, maxShownSqlBytes));
    m_sql->setVisible(!details.sql.empty());

    const AuditEntry &first = details.steps.front();
    clearLayout(m_facts);
    if (activity.writeId.empty())
        addDetail(m_facts, first, "");
    addFact(m_facts, "Time", timeText(first.time, "d MMM yyyy, HH:mm:ss.zzz"));
    addFact(m_facts, "Client", revealed(first.client));
    addFact(m_facts, "User", revealed(first.user));
    addFact(m_facts, "Connection", revealed(first.connection));
    addFact(m_facts, "Tool", revealed(abbreviated(first.tool)));
    addFact(m_facts, "Approval", revealed(first.approvalId));
    if (!activity.writeId.empty()) {
        m_facts->addWidget(frame("rule"));
        addSteps(m_facts, details.steps);
    } else if (first.outcome == "ok" || outcomeTone(first.outcome) != Tone::Neutral) {
        if (!details.sql.empty())
            addFact(m_facts, "Rows", QString("%L1").arg(first.rows));
        addFact(m_facts, "Took", durationText(first.durationMicroseconds));
    }
}

} // namespace countersign::ui
