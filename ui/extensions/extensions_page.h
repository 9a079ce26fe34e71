#pragma once

#include "ui/widgets/kept_rows.h"

#include <QTimer>
#include <QWidget>

namespace countersign::ui {

class AppState;
class Banner;
class ExtensionCard;

class ExtensionsPage final : public QWidget {
public:
    explicit ExtensionsPage(AppState &state);

private:
    void showEvent(QShowEvent *event) override;
    void hideEvent(QHideEvent *event) override;
    void refresh();
    void chooseFileToInstall();
    void announce(const QString &newFile);

    AppState &m_state;
    Banner *m_notice;
    KeptRows<ExtensionCard> m_cards;
    QWidget *m_empty;
    QTimer m_counting; // Calls are too many to announce one by one.
};

} // namespace countersign::ui
