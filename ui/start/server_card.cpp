#include "ui/start/server_card.h"

#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"

#include <QSpinBox>

namespace countersign::ui {

QWidget *makeServerCard(AppState &state)
{
    auto *mark = new IconView(iconFor(Tone::Neutral), 28);
    QLabel *title = label("The server is starting", "heading");
    QLabel *detail = paragraph();
    auto *problem = new Banner;
    QPushButton *copy = copyButton("Copy the server's address", [&state] { return state.url(); });
    QSpinBox *port = numberEdit("Port", 1, 65535);
    port->setFixedWidth(80);
    const auto usePort = [&state, port, problem] {
        if (port->value() == state.settings().port)
            return state.listenForHttp();
        state.configuration().edit(
            [value = port->value()](Settings &settings) { settings.port = value; },
            problem->reporter());
    };
    QWidget *remedy = widgetOf(row({port, button("Use this &port", usePort, "primary")}));
    remedy->hide();
    copy->hide();

    QObject::connect(&state, &AppState::statusChanged, title, [=, &state] {
        const AppState::HttpState &http = state.http();
        const bool isListening = http.port != 0;
        mark->setIcon(iconFor(isListening ? Tone::Success : Tone::Danger));
        title->setText(isListening ? "The server is running" : "Agents cannot connect over HTTP");
        detail->setText(isListening ? state.url() + "  ·  for this computer only, with a token"
                                    : qt(http.problem) + " The stdio bridge still works.");
        if (remedy->isHidden())
            port->setValue(state.settings().port);
        copy->setVisible(isListening);
        remedy->setVisible(!isListening);
    });
    return card(column({row({mark, {column({title, detail}, 2), 1}, copy, remedy}, 14), problem}));
}

} // namespace countersign::ui
