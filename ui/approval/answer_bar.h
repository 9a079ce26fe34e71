#pragma once

#include "mcp/approval/approver.h"
#include "ui/style/theme.h"

#include <QFrame>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace countersign::ui {

class IconView;

// The foot of the approval dialog: whether undo will be possible, the options, and the buttons.
class AnswerBar final : public QFrame {
public:
    enum class Readiness { Unfocused, Counting, Armed };

    AnswerBar(int margin, const std::function<void()> &onApprove,
              const std::function<void()> &onDeny);

    // Forgets all that was typed or ticked for the request before.
    void present(std::shared_ptr<const ApprovalRequest> request);
    void showPreview(std::shared_ptr<const Preview> preview);
    void setReadiness(Readiness readiness);

    [[nodiscard]] bool mayApprove() const;
    [[nodiscard]] Decision approval() const;
    [[nodiscard]] Decision denial() const;

private:
    void showUndo(Tone tone, const QString &text);
    void refresh();
    [[nodiscard]] bool awaitsPreview() const;
    [[nodiscard]] bool lacksName() const;
    [[nodiscard]] QString hint() const;

    std::shared_ptr<const ApprovalRequest> m_request;
    std::shared_ptr<const Preview> m_preview;
    Readiness m_readiness = Readiness::Unfocused;

    IconView *m_undoIcon;
    QLabel *m_undo;
    QCheckBox *m_anyRows;
    QCheckBox *m_allowance;
    QLabel *m_namePrompt;
    QLineEdit *m_name;
    QLineEdit *m_note;
    QLabel *m_hint;
    QPushButton *m_deny;
    QPushButton *m_approve;
};

} // namespace countersign::ui
