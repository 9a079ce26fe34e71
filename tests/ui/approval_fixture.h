#pragma once

#include "mcp/preview/preview.h"
#include "tests/ui/widget_queries.h"
#include "ui/approval/approval_dialog.h"

#include <QPushButton>
#include <QTableView>

namespace countersign::testing {

// A fresh approval dialog for each test, with no server behind it.
class ApprovalFixture : public QObject {
    Q_OBJECT

protected:
    void ask(const std::string &id, ApprovalRequest request = {.statements = {{"DELETE FROM t"}}})
    {
        request.id = id;
        request.client = "client-" + id;
        request.target = {"shop", Environment::Production, sql::Dialect::Sqlite, "/data/shop.db"};
        request.deadline = std::chrono::steady_clock::now() + std::chrono::minutes(10);
        m_waiting->show(std::make_shared<ApprovalRequest>(std::move(request)),
                        [this, id](const Decision &decision) {
                            m_decisions += fmt::format(
                                "{} {}{}{}{};", id, decision.name(),
                                decision.takesAnyRows ? " any rows" : "",
                                decision.grantsAllowance ? " allowance" : "",
                                decision.explanation.ends_with("why") ? " with note" : "");
                        });
        QCoreApplication::processEvents();
    }

    void askWithPreview(const std::string &id, Preview preview)
    {
        ask(id, {.statements = {{"UPDATE t SET name = 'b'"}}, .awaitsPreview = true});
        fillIn(id, std::move(preview));
    }

    void fillIn(const std::string &id, Preview preview) const
    {
        m_waiting->fillIn(id, std::make_shared<Preview>(std::move(preview)));
        QCoreApplication::processEvents();
    }

    static Data pair(int id, const std::string &name)
    {
        return {{Datum::Kind::Number, std::to_string(id)}, {Datum::Kind::Text, name}};
    }

    static Preview::Section sectionOf(std::string headline, std::vector<Preview::Row> sample)
    {
        const long long count = std::ssize(sample);
        return {std::move(headline), {}, {{"id", true}, {"name"}}, std::move(sample), count};
    }

    [[nodiscard]] QTableView *grid() const { return named<QTableView>(m_dialog.get(), "Rows"); }

    [[nodiscard]] QStringList gridLines() const
    {
        QStringList lines;
        const QAbstractItemModel *model = grid()->model();
        for (int i = 0; i < model->rowCount(); ++i)
            lines << model->index(i, 0).data(Qt::AccessibleTextRole).toString();
        return lines;
    }

    void focusAndWait(const QString &button = "Approve") const
    {
        m_dialog->activateWindow();
        std::ignore = named<QPushButton>(m_dialog.get(), button);
    }

    void key(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const
    {
        QTest::keyClick(m_dialog->windowHandle(), key, modifiers);
    }

    std::unique_ptr<ui::WaitingApprovals> m_waiting;
    std::unique_ptr<ui::ApprovalDialog> m_dialog;
    std::string m_decisions;

private slots:
    void init()
    {
        m_dialog.reset();
        m_waiting = std::make_unique<ui::WaitingApprovals>();
        m_dialog = std::make_unique<ui::ApprovalDialog>(*m_waiting);
        m_decisions.clear();
    }
};

} // namespace countersign::testing
