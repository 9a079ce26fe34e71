#include "ui/start/autostart_card.h"

#include "ui/start/autostart.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/switch.h"

namespace countersign::ui {

QWidget *makeAutostartCard(const Home &home)
{
    const QString title = "Start at login";
    auto *toggle = new Switch(title);
    auto *problem = new Banner;
    toggle->setChecked(startsAtLogin(home));
    QObject::connect(toggle, &Switch::clicked, problem, [home, toggle, problem] {
        problem->report(setStartsAtLogin(home, !toggle->isChecked()));
        toggle->setChecked(startsAtLogin(home));
    });
    QLayout *text = column({label(title, "heading"),
                            paragraph("Waits in the tray, so that agents can always connect.")},
                           2);
    return card(column(
        {row({new IconView(icon("clock", Tone::Neutral), 28), {text, 1}, toggle}, 14), problem}));
}

} // namespace countersign::ui
