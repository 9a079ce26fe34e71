#pragma once

#include "ui/approval/waiting_approvals.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QLineEdit;
class QPushButton;
class QVBoxLayout;

namespace countersign::ui {

class Pill;

// Shows the oldest waiting request, for as long as there is one. It comes to the front without
// taking the keyboard, and takes no answer until it has had the focus for a second with this
// request in it: typing that was meant for another window decides nothing.
class ApprovalDialog final : public QDialog {
public:
    explicit ApprovalDialog(WaitingApprovals &waiting);

private:
    bool eventFilter(QObject *watched, QEvent *event) override;
    void changeEvent(QEvent *event) override;
    void closeEvent(QCloseEvent *event) override;
    void paintEvent(QPaintEvent *event) override;

    [[nodiscard]] QWidget *makeFooter();
    void follow();
    void present(const WaitingApprovals::Entry &entry);
    void showTimeLeft();
    void setArmed(bool isArmed);
    [[nodiscard]] bool takesKey(const QKeyEvent &key);
    void approve();
    void deny();

    WaitingApprovals &m_waiting;
    std::shared_ptr<const ApprovalRequest> m_shown;
    bool m_isArmed = false;
    QTimer m_arming;
    QTimer m_clock;

    Pill *m_environment;
    Pill *m_position;
    QLabel *m_timeLeft;
    QLabel *m_headline;
    QVBoxLayout *m_body;
    QLineEdit *m_note = nullptr;
    QLabel *m_hint = nullptr;
    QPushButton *m_deny = nullptr;
    QPushButton *m_approve = nullptr;
};

} // namespace countersign::ui
