#pragma once

#include "ui/widgets/kept_rows.h"

#include <QTimer>
#include <QWidget>

namespace countersign::ui {

class AppState;
class Banner;

// A row for each client: its rights, when it last called, and ways to change or revoke it.
class ClientList final : public QWidget {
public:
    explicit ClientList(AppState &state);

private:
    class Row;

    void refresh();
    void revoke(const std::string &name);
    void showEvent(QShowEvent *) override;
    void hideEvent(QHideEvent *) override;

    AppState &m_state;
    Banner *m_problem;
    KeptRows<Row> m_rows;
    QTimer m_ageing;
};

} // namespace countersign::ui
