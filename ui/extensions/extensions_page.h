#pragma once

#include <QTimer>
#include <QWidget>

#include <map>

class QVBoxLayout;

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

    AppState &m_state;
    Banner *m_problem;
    QVBoxLayout *m_list;
    QWidget *m_empty;
    std::map<std::string, ExtensionCard *> m_cards;
    QTimer m_counting; // Calls are too many to announce one by one.
};

} // namespace countersign::ui
