#pragma once

#include <QBoxLayout>
#include <QWidget>

#include <functional>
#include <map>
#include <string>
#include <utility>

namespace countersign::ui {

// Keeps a layout's rows in step with a list. A row lasts as long as its key, so that the keyboard
// keeps its place.
template <typename Row>
class KeptRows {
public:
    explicit KeptRows(QVBoxLayout *layout) : m_layout(layout) {}

    // `make` gives the row for an item with a new key, and `show` takes each row and its item.
    template <typename Items, typename KeyOf, typename Make, typename Show>
    void update(const Items &items, const KeyOf &keyOf, const Make &make, const Show &show)
    {
        std::map<std::string, Row *> rows;
        for (const auto &item : items) {
            const std::string key = std::invoke(keyOf, item);
            const auto kept = m_rows.extract(key);
            Row *row = kept ? kept.mapped() : make(item);
            if (m_layout->indexOf(row) != int(rows.size())) {
                m_layout->removeWidget(row);
                m_layout->insertWidget(int(rows.size()), row);
            }
            std::invoke(show, *row, item);
            row->show();
            rows[key] = row;
        }
        for (const auto &[key, gone] : std::exchange(m_rows, rows)) {
            gone->hide();
            gone->deleteLater();
        }
    }

    [[nodiscard]] QVBoxLayout *layout() const { return m_layout; }
    [[nodiscard]] const std::map<std::string, Row *> &all() const { return m_rows; }

private:
    QVBoxLayout *m_layout;
    std::map<std::string, Row *> m_rows;
};

} // namespace countersign::ui
