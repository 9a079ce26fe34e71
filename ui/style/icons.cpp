#include "ui/style/icons.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace countersign::ui {
namespace {

class TintedIcon final : public QIconEngine {
public:
    TintedIcon(QString name, std::optional<Tone> tone) : m_name(std::move(name)), m_tone(tone) {}

    QIconEngine *clone() const override { return new TintedIcon(m_name, m_tone); }
    QList<QSize> availableSizes(QIcon::Mode, QIcon::State) override
    {
        return {{16, 16}, {32, 32}, {64, 64}, {128, 128}};
    }

    void paint(QPainter *painter, const QRect &rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(
            rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State state) override
    {
        const QColor color =
            mode == QIcon::Disabled ? colors().faint
            : !m_tone               ? QColor(Qt::white)
                      : colors().ink(state == QIcon::On && m_tone == Tone::Neutral ? Tone::Accent
                                                                                   : *m_tone);
        const int side = std::min(size.width(), size.height());
        const QString key = m_name + color.name() + QString::number(side);
        QPixmap drawn;
        QFile source(":/icons/" + m_name + ".svg");
        if (QPixmapCache::find(key, &drawn) || !source.open(QFile::ReadOnly))
            return drawn;
        drawn = QPixmap(side, side);
        drawn.fill(Qt::transparent);
        QPainter painter(&drawn);
        QSvgRenderer(source.readAll().replace("currentColor", color.name().toLatin1()))
            .render(&painter);
        painter.end();
        QPixmapCache::insert(key, drawn);
        return drawn;
    }

private:
    QString m_name;
    std::optional<Tone> m_tone;
};

} // namespace

QIcon icon(const QString &name, Tone tone)
{
    return QIcon(new TintedIcon(name, tone));
}

QIcon whiteIcon(const QString &name)
{
    return QIcon(new TintedIcon(name, std::nullopt));
}

QIcon iconFor(Tone tone)
{
    constexpr const char *names[] = {"info", "info", "success", "warning", "failure"};
    return icon(names[int(tone)], tone);
}

QIcon logo()
{
    return icon("logo");
}

} // namespace countersign::ui
