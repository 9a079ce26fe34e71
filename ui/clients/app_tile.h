#pragma once

#include "ui/clients/client_apps.h"
#include "ui/style/theme.h"

#include <QAbstractButton>

namespace countersign::ui {

class AppState;

// The button that connects one program, and says how far that is set up.
class AppTile final : public QAbstractButton {
public:
    AppTile(AppState &state, ClientApp app);

    [[nodiscard]] QSize sizeHint() const override { return {136, 104}; }
    [[nodiscard]] QSize minimumSizeHint() const override { return {96, 104}; }

private:
    struct Sighting {
        bool isInstalled = false;
        std::string entry;
    };

    void look();
    void showSighting(const Sighting &sighting);
    void showEvent(QShowEvent *) override { look(); }
    void paintEvent(QPaintEvent *) override;

    AppState &m_state;
    const ClientApp m_app;
    Tone m_tone = Tone::Neutral;
    int m_looks = 0;
};

} // namespace countersign::ui
