#include "ui/shell/allowance_notices.h"

#include "mcp/approval/allowances.h"
#include "ui/widgets/banner.h"

namespace countersign::ui {

AllowanceNotices::AllowanceNotices(Allowances &allowances) : m_allowances(allowances)
{
    setLayout(column({}));
    hide();
    m_ticking.callOnTimeout(this, &AllowanceNotices::refresh);
}

void AllowanceNotices::refresh()
{
    std::map<std::string, Line> lines;
    for (const Allowances::Allowance &allowance : m_allowances.all()) {
        const auto kept = m_lines.extract(allowance.id);
        Line &line = lines[allowance.id];
        if (kept) {
            line = kept.mapped();
        } else {
            const QString client = revealed(allowance.caller->name);
            const QString connection = revealed(allowance.target.connection);
            QPushButton *revoke =
                button("Revoke", [this, id = allowance.id] { m_allowances.revoke(id); });
            revoke->setAccessibleName(
                QString("Revoke the allowance of %1 on %2").arg(client, connection));
            line.timeLeft = label({}, "muted");
            auto *banner = new Banner({line.timeLeft, revoke});
            layout()->addWidget(line.banner = banner);
            banner->set(Tone::Accent,
                        QString("%1 may write to %2 without asking.").arg(client, connection));
        }
        const auto left = std::chrono::ceil<std::chrono::minutes>(
            allowance.end - std::chrono::system_clock::now());
        line.timeLeft->setText(QString("%1 min left").arg(left.count()));
    }
    for (const auto &[id, gone] : std::exchange(m_lines, lines)) {
        gone.banner->hide();
        gone.banner->deleteLater();
    }
    setVisible(!m_lines.empty());
    if (m_lines.empty())
        m_ticking.stop();
    else
        m_ticking.start(std::chrono::seconds(5));
}

} // namespace countersign::ui
