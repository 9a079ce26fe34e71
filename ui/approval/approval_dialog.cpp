#include "ui/approval/approval_dialog.h"

#include "ui/approval/request_view.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/pill.h"

#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QScreen>

namespace countersign::ui {
namespace {

constexpr int dialogWidth = 720;
constexpr int margin = 24;
constexpr int heightAroundBody = 270;
constexpr std::chrono::seconds inertTime{1};

QString clockText(std::chrono::seconds left)
{
    const auto seconds = std::max<qint64>(left.count(), 0);
    return QString("%1:%2").arg(seconds / 60).arg(seconds % 60, 2, 10, QChar('0'));
}

} // namespace

ApprovalDialog::ApprovalDialog(WaitingApprovals &waiting)
    : QDialog(nullptr, Qt::Window | Qt::WindowStaysOnTopHint),
      m_waiting(waiting),
      m_environment(new Pill),
      m_position(new Pill),
      m_timeLeft(label({}, "muted")),
      m_headline(paragraph({}, "headline")),
      m_body(column({}))
{
    setAttribute(Qt::WA_ShowWithoutActivating);
    setWindowIcon(logo());
    QLayout *top =
        row({m_environment, m_position, Stretch(), new IconView(icon("clock"), 16), m_timeLeft});
    setLayout(column(
        {{padded(column({top, m_headline, {m_body, 1}}, 12), margin, 22), 1}, makeFooter()}, 0));
    setMinimumWidth(dialogWidth);

    m_arming.setSingleShot(true);
    m_arming.setTimerType(Qt::PreciseTimer);
    m_arming.setInterval(inertTime);
    m_clock.setInterval(500);
    connect(&m_arming, &QTimer::timeout, this, [this] { setArmed(true); });
    connect(&m_clock, &QTimer::timeout, this, &ApprovalDialog::showTimeLeft);
    connect(&waiting, &WaitingApprovals::changed, this, &ApprovalDialog::follow);
    connect(&waiting, &WaitingApprovals::reviewRequested, this, [this] {
        if (!m_shown)
            return;
        setWindowState(windowState() & ~Qt::WindowMinimized);
        raise();
        activateWindow();
    });
}

QWidget *ApprovalDialog::makeFooter()
{
    m_note = lineEdit("Note for the agent, sent if you deny",
                      "If you deny: a note for the agent (Alt+N)");
    m_note->setMaxLength(2000);
    m_hint = label({}, "muted");
    m_deny = button("Deny", [this] { deny(); });
    m_approve = button("&Approve", [this] { approve(); });
    // takesKey() has Alt+A: a button's own shortcut clicks a moment later, and repeats when held.
    m_approve->setShortcut({});
    m_deny->setMinimumWidth(96);
    m_approve->setMinimumWidth(116);
    return frame("footer", padded(column({m_note, row({{m_hint, 1}, m_deny, m_approve})}, 12),
                                  margin, space::group));
}

void ApprovalDialog::follow()
{
    const auto &entries = m_waiting.entries();
    if (entries.empty()) {
        m_shown.reset();
        m_clock.stop();
        setArmed(false);
        hide();
        clearLayout(m_body);
        qApp->removeEventFilter(this);
        return;
    }
    m_position->set(QString("1 of %1 waiting").arg(entries.size()), Tone::Accent);
    m_position->setVisible(entries.size() > 1);
    if (entries.front().request != m_shown)
        present(entries.front());
}

void ApprovalDialog::present(const WaitingApprovals::Entry &entry)
{
    m_shown = entry.request;
    const QString client = revealed(m_shown->client);
    const QString connection = revealed(m_shown->target.connection);
    const Environment environment = m_shown->target.environment;
    setWindowTitle(
        QString("Approve write: %1 on %2 (%3)").arg(client, connection, qt(toString(environment))));
    m_headline->setText(QString("%1 wants to write to %2").arg(client, connection));
    m_environment->set(titleOf(environment), toneOf(environment));
    setRole(m_approve, environment == Environment::Production ? "danger" : "primary");
    m_note->clear();

    clearLayout(m_body);
    const int width = isVisible() ? this->width() : dialogWidth;
    const int screenHeight = std::min(screen()->availableGeometry().height(), 1100);
    QWidget *view = makeRequestView(entry, width - 2 * margin, screenHeight - heightAroundBody);
    m_body->addWidget(view);
    view->show();
    orderTabsByLayout(this);
    layout()->activate();
    resize(width, layout()->minimumHeightForWidth(width));

    showTimeLeft();
    m_clock.start();
    setArmed(false);
    setFocus();
    qApp->installEventFilter(this);
    // Each time: the next request may be taller than the last.
    move(screen()->availableGeometry().center() - rect().center() - QPoint(0, 16));
    show();
    raise();
    update();
}

void ApprovalDialog::showTimeLeft()
{
    const auto left = std::chrono::ceil<std::chrono::seconds>(m_shown->deadline
                                                              - std::chrono::steady_clock::now());
    m_timeLeft->setText(QString("Expires in %1").arg(clockText(left)));
}

void ApprovalDialog::setArmed(bool isArmed)
{
    m_isArmed = isArmed;
    // Or the focus would move on from a button that is being disabled, to the other one.
    if (m_deny->hasFocus() || m_approve->hasFocus())
        setFocus();
    m_deny->setEnabled(isArmed);
    m_approve->setEnabled(isArmed);
    if (isArmed && (!focusWidget() || focusWidget() == this))
        m_deny->setFocus();

    const bool isCounting = !isArmed && m_shown && isActiveWindow();
    if (isCounting)
        m_arming.start();
    else
        m_arming.stop();
    m_hint->setText(isArmed      ? "Alt+A approves. Esc or Enter denies."
                    : isCounting ? "One moment…"
                                 : "Click this window to answer.");
}

bool ApprovalDialog::eventFilter(QObject *watched, QEvent *event)
{
    if (event->type() != QEvent::KeyPress || !watched->isWidgetType()
        || static_cast<QWidget *>(watched)->window() != this)
        return false;
    return takesKey(*static_cast<QKeyEvent *>(event));
}

bool ApprovalDialog::takesKey(const QKeyEvent &key)
{
    if (!m_isArmed)
        return true;
    const auto isAlt = [&key](Qt::Key letter) {
        return key.modifiers() == Qt::AltModifier && key.key() == letter;
    };
    const bool denies =
        key.key() == Qt::Key_Escape || key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter;
    if (isAlt(Qt::Key_N))
        m_note->setFocus();
    else if (!denies && !isAlt(Qt::Key_A))
        return false;
    // A key that is held down must not run through the queue.
    else if (!key.isAutoRepeat())
        denies ? deny() : approve();
    return true;
}

void ApprovalDialog::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::ActivationChange)
        setArmed(false);
    QDialog::changeEvent(event);
}

void ApprovalDialog::closeEvent(QCloseEvent *event)
{
    if (m_arming.isActive())
        return event->ignore();
    // follow() hides the window, unless another request waits.
    event->setAccepted(!m_shown || m_waiting.entries().size() == 1);
    deny();
}

void ApprovalDialog::paintEvent(QPaintEvent *)
{
    if (m_shown)
        QPainter(this).fillRect(0, 0, width(), 5,
                                colors().ink(toneOf(m_shown->target.environment)));
}

void ApprovalDialog::approve()
{
    if (m_shown && m_isArmed)
        m_waiting.decide(m_shown->id, Decision::approvedByPerson());
}

void ApprovalDialog::deny()
{
    if (m_shown)
        m_waiting.decide(m_shown->id, Decision::deniedByPerson(m_note->text().toStdString()));
}

} // namespace countersign::ui
