#include "ui/approval/approval_dialog.h"

#include "ui/approval/answer_bar.h"
#include "ui/approval/request_view.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/keyboard.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/pill.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScreen>

namespace countersign::ui {
namespace {

constexpr int margin = 24;
constexpr QSize largest(1180, 900);
// For the window's frame, and some of what is behind it.
constexpr QSize aroundDialog(64, 56);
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
      m_asker(new ElidedLabel({}, "strong")),
      m_body(column({})),
      m_answers(new AnswerBar(margin, [this] { approve(); }, [this] { deny(); }))
{
    setAttribute(Qt::WA_ShowWithoutActivating);
    setWindowIcon(logo());
    QLayout *top =
        row({m_environment, {m_asker, 1}, m_position, new IconView(icon("clock"), 16), m_timeLeft});
    setLayout(column({{padded(column({top, {m_body, 1}}), margin, 18), 1}, m_answers}, 0));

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

void ApprovalDialog::follow()
{
    const auto &entries = m_waiting.entries();
    if (entries.empty()) {
        m_shown.reset();
        m_preview.reset();
        m_clock.stop();
        setArmed(false);
        hide();
        clearLayout(m_body);
        qApp->removeEventFilter(this);
        return;
    }
    m_position->set(QString("1 of %1 waiting").arg(entries.size()), Tone::Accent);
    m_position->setVisible(entries.size() > 1);
    const WaitingApprovals::Entry &entry = entries.front();
    const bool isNew = entry.request != m_shown;
    if (!isNew && entry.preview == m_preview)
        return;
    if (isNew)
        present(entry);
    if (entry.preview)
        showPreview(entry.preview);
    setArmed(false);
    fitToContent();
    if (!isNew)
        return;
    setFocus();
    show();
    raise();
    update();
    // The person has just asked for this one.
    if (!m_shown->undoes.empty())
        activateWindow();
}

void ApprovalDialog::present(const WaitingApprovals::Entry &entry)
{
    m_shown = entry.request;
    m_preview.reset();
    const bool isUndo = !m_shown->undoes.empty();
    const QString client = isUndo ? "undo" : revealed(m_shown->client);
    const QString connection = revealed(m_shown->target.connection);
    const Environment environment = m_shown->target.environment;
    setWindowTitle(
        QString("Approve write: %1 on %2 (%3)").arg(client, connection, qt(toString(environment))));
    m_asker->setText(isUndo ? QString("You are undoing a write to %1").arg(connection)
                            : QString("%1 wants to write to %2").arg(client, connection));
    m_environment->set(titleOf(environment), toneOf(environment));
    m_answers->present(m_shown);

    clearLayout(m_body);
    m_view = new RequestView(entry);
    m_body->addWidget(m_view);
    m_view->show();
    showTimeLeft();
    m_clock.start();
    qApp->installEventFilter(this);
}

void ApprovalDialog::showPreview(std::shared_ptr<const Preview> preview)
{
    m_preview = std::move(preview);
    m_view->showPreview(m_preview);
    m_answers->showPreview(m_preview);
}

void ApprovalDialog::fitToContent()
{
    orderTabsByLayout(this);
    const QRect available = screen()->availableGeometry();
    const QSize most = (available.size() - aroundDialog).boundedTo(largest);
    const int width = m_view->wantedWidth(most.width() - 2 * margin) + 2 * margin;
    const auto leastHeight = [&] {
        m_answers->layout()->activate();
        layout()->invalidate();
        layout()->activate();
        return layout()->minimumHeightForWidth(width);
    };
    m_view->fit(width - 2 * margin, [&] { return most.height() - leastHeight(); });
    // As a minimum too: a window that is still being mapped may lose a plain resize.
    setMinimumSize(width, leastHeight());
    resize(minimumSize());
    const QPoint centred = available.center() - rect().center() - QPoint(0, 14);
    move(centred.x(), std::max(centred.y(), available.top()));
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
    const bool isCounting = !isArmed && m_shown && isActiveWindow();
    if (isCounting)
        m_arming.start();
    else
        m_arming.stop();
    using enum AnswerBar::Readiness;
    m_answers->setReadiness(isArmed ? Armed : isCounting ? Counting : Unfocused);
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
    const bool approves = key.modifiers() == Qt::AltModifier && key.key() == Qt::Key_A;
    const bool denies =
        key.key() == Qt::Key_Escape || key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter;
    if (!denies && !approves)
        return false;
    // A key that is held down must not run through the queue.
    if (!key.isAutoRepeat())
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
    if (m_shown && m_answers->mayApprove())
        m_waiting.decide(m_shown->id, m_answers->approval());
}

void ApprovalDialog::deny()
{
    if (m_shown)
        m_waiting.decide(m_shown->id, m_answers->denial());
}

} // namespace countersign::ui
