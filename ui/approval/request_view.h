#pragma once

#include "ui/approval/waiting_approvals.h"
#include "ui/style/theme.h"

#include <QWidget>

class QLabel;
class QVBoxLayout;

namespace countersign::ui {

class FittedText;
class RowsView;
class SqlView;

// All that one request says: what it will do, then warnings, the rows, and its SQL and reason. What
// does not fit scrolls, and says so.
class RequestView final : public QWidget {
public:
    explicit RequestView(const WaitingApprovals::Entry &entry);

    void showPreview(const std::shared_ptr<const Preview> &preview);

    [[nodiscard]] int wantedWidth(int widest) const;
    // Shares out the height that `spareHeight` finds left once each part has its least.
    void fit(int width, const std::function<int()> &spareHeight);

private:
    void addNotice(Tone tone, const QString &text);
    void addWarnings(const QStringList &warnings);
    [[nodiscard]] int wantedSourceHeight(int width, int most);
    void setLeastHeights(int rows, int source);

    std::shared_ptr<const ApprovalRequest> m_request;
    QLabel *m_headline;
    QVBoxLayout *m_notices;
    QVBoxLayout *m_layout;
    // Each is null if there is nothing for it to show.
    FittedText *m_warnings = nullptr;
    RowsView *m_rows = nullptr;
    SqlView *m_sql = nullptr;
    FittedText *m_reason = nullptr;
};

} // namespace countersign::ui
