#pragma once

#include "extensions/host/extension_host.h"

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
    void refresh();
    void toggle(const ExtensionManifest &manifest);

    AppState &m_state;
    Banner *m_problem;
    QVBoxLayout *m_list;
    QWidget *m_empty;
    std::map<std::string, ExtensionCard *> m_cards;
};

} // namespace countersign::ui
