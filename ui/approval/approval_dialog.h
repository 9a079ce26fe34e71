#pragma once

#include "ui/approval/waiting_approvals.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QVBoxLayout;

namespace countersign::ui {

class AnswerBar;
class Pill;
class RequestView;

// Shows the oldest waiting request, for as long as there is one. It comes to the front without
// taking the keyboard, and takes no answer until it has had the focus for a second with this
// request and its preview in it: typing that was meant for another window decides nothing.
class ApprovalDialog final : public QDialog {
public:
    explicit ApprovalDialog(WaitingApprovals &waiting);

private:
    bool eventFilter(QObject *watched, QEvent *event) override;
    void changeEvent(QEvent *event) override;
    void closeEvent(QCloseEvent *event) override;
    void paintEvent(QPaintEvent *event) override;

    void follow();
    void present(const WaitingApprovals::Entry &entry);
    void showPreview(std::shared_ptr<const Preview> preview);
    void fitToContent();
    void showTimeLeft();
    void setArmed(bool isArmed);
    [[nodiscard]] bool takesKey(const QKeyEvent &key);
    void approve();
    void deny();

    WaitingApprovals &m_waiting;
    std::shared_ptr<const ApprovalRequest> m_shown;
    std::shared_ptr<const Preview> m_preview;
    bool m_isArmed = false;
    QTimer m_arming;
    QTimer m_clock;

    Pill *m_environment;
    Pill *m_position;
    QLabel *m_timeLeft;
    QLabel *m_asker;
    QVBoxLayout *m_body;
    RequestView *m_view = nullptr;
    AnswerBar *m_answers;
};

} // namespace countersign::ui
