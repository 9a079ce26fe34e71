#pragma once

#include <QAbstractScrollArea>
#include <QLayout>

namespace countersign::ui {

// The line above `area`: its caption, `aside` if there is one, and a notice while some of it is
// scrolled out of view, since that may be the part that matters.
[[nodiscard]] QLayout *captionRow(const QString &caption, const QAbstractScrollArea *area,
                                  QWidget *aside = nullptr);
// `area` under such a line.
[[nodiscard]] QLayout *captioned(const QString &caption, QAbstractScrollArea *area);

} // namespace countersign::ui
