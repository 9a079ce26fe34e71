#include "ui/shell/allowance_notices.h"

#include "mcp/approval/allowances.h"
#include "ui/widgets/banner.h"

namespace countersign::ui {

class AllowanceNotices::Line final : public QWidget {
public:
    Line(Allowances &allowances, const Allowances::Allowance &allowance)
    {
        const QString client = revealed(allowance.caller->name);
        const QString connection = revealed(allowance.target.connection);
        QPushButton *revoke =
            button("Revoke", [&allowances, id = allowance.id] { allowances.revoke(id); });
        revoke->setAccessibleName(
            QString("Revoke the allowance of %1 on %2").arg(client, connection));
        auto *banner = new Banner({m_timeLeft, revoke});
        setLayout(column({banner}));
        banner->set(Tone::Accent,
                    QString("%1 may write to %2 without asking.").arg(client, connection));
    }

    void showTimeLeft(const Allowances::Allowance &allowance)
    {
        const auto left = std::chrono::ceil<std::chrono::minutes>(
            allowance.end - std::chrono::system_clock::now());
        m_timeLeft->setText(QString("%1 min left").arg(left.count()));
    }

private:
    QLabel *m_timeLeft = label({}, "muted");
};

AllowanceNotices::AllowanceNotices(Allowances &allowances)
    : m_allowances(allowances), m_lines(column({}))
{
    setLayout(m_lines.layout());
    hide();
    m_ticking.callOnTimeout(this, &AllowanceNotices::refresh);
}

void AllowanceNotices::refresh()
{
    m_lines.update(
        m_allowances.all(), &Allowances::Allowance::id,
        [this](const Allowances::Allowance &allowance) {
            return new Line(m_allowances, allowance);
        },
        &Line::showTimeLeft);
    setVisible(!m_lines.all().empty());
    if (m_lines.all().empty())
        m_ticking.stop();
    else
        m_ticking.start(std::chrono::seconds(5));
}

} // namespace countersign::ui
