#include "ui/approval/answer_bar.h"

#include "mcp/base/text.h"
#include "mcp/preview/preview.h"
#include "ui/widgets/controls.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QShortcut>

namespace countersign::ui {

AnswerBar::AnswerBar(int margin, const std::function<void()> &onApprove,
                     const std::function<void()> &onDeny)
    : m_undoIcon(new IconView({}, 16)),
      m_undo(paragraph({}, "")),
      m_anyRows(new QCheckBox("Approve &whichever rows match when it runs")),
      m_allowance(new QCheckBox("A&llow this client on this connection for 15 minutes")),
      m_namePrompt(paragraph({}, "strong")),
      m_name(lineEdit("Name to type")),
      m_note(lineEdit("Note for the agent, sent if you deny",
                      "If you deny: a note for the agent (Alt+N)")),
      m_hint(label({}, "muted")),
      m_deny(button("Deny", onDeny)),
      m_approve(button("&Approve", onApprove))
{
    setProperty("role", "footer");
    m_anyRows->setToolTip(
        "For a busy table. The rows that are written may differ from those shown.");
    m_allowance->setToolTip("Its writes then run without asking, unless they carry a warning or "
                            "cannot be previewed.");
    m_note->setMaxLength(2000);
    m_namePrompt->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_name->setFont(codeFont());
    m_name->setFixedWidth(222);
    // The dialog has Alt+A: a button's own shortcut clicks a moment later, and repeats when held.
    m_approve->setShortcut({});
    m_deny->setMinimumWidth(96);
    m_approve->setMinimumWidth(116);
    m_hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_hint->setMinimumWidth(230);
    connect(m_name, &QLineEdit::textChanged, this, &AnswerBar::refresh);
    connect(new QShortcut(Qt::ALT | Qt::Key_N, m_note), &QShortcut::activated, m_note,
            qOverload<>(&QWidget::setFocus));

    setLayout(padded(column({row({m_undoIcon, {m_undo, 1}}),
                             row({m_anyRows, m_allowance, Stretch()}, space::card),
                             row({{m_namePrompt, 1}, m_name}, 10),
                             row({{m_note, 10}, {m_hint, 1}, m_deny, m_approve}, 10)},
                            10),
                     margin, 14));
}

void AnswerBar::present(std::shared_ptr<const ApprovalRequest> request)
{
    m_request = std::move(request);
    m_preview.reset();
    m_note->clear();
    m_name->clear();
    m_anyRows->setChecked(false);
    m_allowance->setChecked(false);
    for (QWidget *offer :
         std::initializer_list<QWidget *>{m_anyRows, m_allowance, m_namePrompt, m_name})
        offer->hide();
    const bool isUndo = !m_request->undoes.empty();
    m_note->setVisible(!isUndo);
    m_deny->setText(isUndo ? "Cancel" : "Deny");
    m_approve->show();
    setRole(m_approve,
            m_request->target.environment == Environment::Production ? "danger" : "primary");
    showUndo(
        Tone::Neutral,
        m_request->extension.empty() ? ""
        : m_request->target.dialect == sql::Dialect::Odbc
            ? "No undo: the connection goes through ODBC."
            : "Undo is settled at the commit. It needs tables with a key and no triggers, and at "
              "most 10,000 rows.");
}

void AnswerBar::showPreview(std::shared_ptr<const Preview> preview)
{
    m_preview = std::move(preview);
    if (m_preview->isRefused) {
        m_approve->hide();
        m_deny->setText("Close");
        return;
    }
    m_anyRows->setVisible(m_preview->offersAnyRows);
    m_allowance->setVisible(m_preview->offersAllowance);
    if (!m_preview->nameToType.empty()) {
        m_namePrompt->setText(
            QString("To approve, type “%1”").arg(revealed(m_preview->nameToType)));
        m_namePrompt->show();
        m_name->show();
        setRole(m_approve, "danger");
    }
    const QString note = revealed(utf8Prefix(m_preview->undoNote, 400)).simplified();
    if (!m_request->undoes.empty())
        showUndo(Tone::Neutral, note);
    else if (m_preview->undo == Preview::Undo::Possible)
        showUndo(Tone::Success, "Can be undone afterwards, from the Activity page. " + note);
    else if (m_preview->undo == Preview::Undo::Likely)
        showUndo(Tone::Neutral, "Can probably be undone afterwards. " + note);
    else
        showUndo(Tone::Warning, "Cannot be undone. " + note);
}

void AnswerBar::showUndo(Tone tone, const QString &text)
{
    m_undoIcon->setIcon(iconFor(tone));
    m_undo->setText(text.trimmed());
    m_undoIcon->setVisible(!text.isEmpty());
    m_undo->setVisible(!text.isEmpty());
}

void AnswerBar::setReadiness(Readiness readiness)
{
    m_readiness = readiness;
    // Or the focus would move on from a control that is being disabled, to the next one.
    if (m_deny->hasFocus() || m_approve->hasFocus() || m_anyRows->hasFocus()
        || m_allowance->hasFocus())
        window()->setFocus();
    refresh();
    const QWidget *focused = window()->focusWidget();
    if (readiness == Readiness::Armed && (!focused || focused == window()))
        (lacksName() ? static_cast<QWidget *>(m_name) : m_deny)->setFocus();
}

void AnswerBar::refresh()
{
    for (QWidget *control : std::initializer_list<QWidget *>{m_anyRows, m_allowance, m_deny})
        control->setEnabled(m_readiness == Readiness::Armed);
    m_approve->setEnabled(mayApprove());
    m_hint->setText(hint());
}

bool AnswerBar::mayApprove() const
{
    return m_readiness == Readiness::Armed && !awaitsPreview() && !lacksName()
           && !(m_preview && m_preview->isRefused);
}

bool AnswerBar::awaitsPreview() const
{
    return !m_request || (m_request->awaitsPreview && !m_preview);
}

bool AnswerBar::lacksName() const
{
    return m_preview && m_name->text().trimmed() != revealed(m_preview->nameToType).trimmed();
}

QString AnswerBar::hint() const
{
    if (m_readiness != Readiness::Armed)
        return m_readiness == Readiness::Counting ? "One moment…" : "Click this window to answer.";
    if (awaitsPreview())
        return "Approve waits for the preview.";
    if (m_preview && m_preview->isRefused)
        return "Esc closes.";
    if (lacksName())
        return "Type the name, then press Alt+A.";
    return m_request->undoes.empty() ? "Alt+A approves. Esc or Enter denies."
                                     : "Alt+A undoes it. Esc or Enter cancels.";
}

Decision AnswerBar::approval() const
{
    Decision decision = Decision::approvedByPerson();
    decision.takesAnyRows = m_anyRows->isChecked();
    decision.grantsAllowance = m_allowance->isChecked();
    return decision;
}

Decision AnswerBar::denial() const
{
    return Decision::deniedByPerson(m_note->text().toStdString());
}

} // namespace countersign::ui
