#include "ui/connections/findings_view.h"

#include "mcp/doctor/checks.h"
#include "ui/state/app_state.h"
#include "ui/widgets/controls.h"

namespace countersign::ui {

FindingsView::FindingsView(AppState &state) : m_state(state), m_rows(column({}, 7))
{
    setProperty("role", "card");
    setAccessibleName("Test results");
    setLayout(padded(
        row({{column({Stretch(), m_rows, Stretch()}, 0), 1},
             {iconButton("close", "Hide the test results", [this] { clear(); }), 0, Qt::AlignTop}}),
        14, 10));
    hide();
}

void FindingsView::test(const Result<Dsn> &dsn, const ConnectionSettings &settings)
{
    showProgress();
    if (!dsn)
        return list({{Finding::Level::Failure, "DSN", dsn.error().message}});
    const Limits limits{m_call.start({}).cancellation,
                        std::chrono::seconds(std::min(settings.queryTimeoutSeconds, 15))};
    m_state.inBackground(
        this, [dsn, settings, limits] { return checkConnection(*dsn, settings, limits); },
        [this, serial = m_serial](const std::vector<Finding> &findings) {
            if (serial == m_serial)
                list(findings);
        });
}

void FindingsView::showProgress()
{
    clear();
    m_rows->addLayout(row({new IconView(icon("pulse"), 17), {label("Testing…", "muted"), 1}}, 10));
    show();
}

void FindingsView::clear()
{
    ++m_serial;
    m_call.cancel();
    clearLayout(m_rows);
    hide();
}

void FindingsView::list(const std::vector<Finding> &findings)
{
    constexpr Tone tones[] = {Tone::Success, Tone::Warning, Tone::Danger};
    clearLayout(m_rows);
    for (const Finding &finding : findings) {
        QLabel *subject = label(qt(finding.subject), "strong");
        subject->setMinimumWidth(88);
        QVBoxLayout *words = column({paragraph(revealed(finding.text), "")}, 2);
        if (!finding.remedy.empty())
            words->addWidget(paragraph(revealed(finding.remedy)));
        m_rows->addLayout(
            row({{new IconView(iconFor(tones[int(finding.level)]), 17), 0, Qt::AlignTop},
                 {subject, 0, Qt::AlignTop},
                 {words, 1}},
                10));
    }
    emit tested(findings.front().level != Finding::Level::Failure);
}

} // namespace countersign::ui
