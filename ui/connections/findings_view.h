#pragma once

#include "mcp/database/dsn.h"
#include "mcp/settings/settings.h"
#include "ui/state/window_call.h"

#include <QFrame>

class QVBoxLayout;

namespace countersign {
struct Finding;
}

namespace countersign::ui {

class AppState;

// Runs the doctor's checks on one connection, and lists what they find. Hidden until then.
class FindingsView final : public QFrame {
    Q_OBJECT

public:
    explicit FindingsView(AppState &state);

    void test(const Result<Dsn> &dsn, const ConnectionSettings &settings);
    // Says that it is testing, for as long as the DSN takes to read.
    void showProgress();
    void clear();

signals:
    void tested(bool wasReached);

private:
    void list(const std::vector<Finding> &findings);

    AppState &m_state;
    WindowCall m_call;
    int m_serial = 0;
    QVBoxLayout *m_rows;
};

} // namespace countersign::ui
