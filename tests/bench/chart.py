"""A grid of bar charts in SVG. It brings its own background, to be legible on any page."""

COLOURS = {
    "Countersign standalone": "#1d5fd1",
    "Countersign desktop": "#6aa5f5",
    "Toolbox": "#d98a1f",
    "DBHub": "#8a929c",
}
MARGIN, PANEL_WIDTH, LONGEST_BAR, BAR_PITCH, HEADER = 20, 270, 200, 17, 72


def text(x, y, words, weight="normal"):
    return f'<text x="{x:.0f}" y="{y}" font-weight="{weight}">{words}</text>'


def bar(x, y, width, series):
    return (
        f'<rect x="{x}" y="{y}" width="{width:.1f}" height="13" rx="2" fill="{COLOURS[series]}"/>'
    )


def panel(x, y, title, values):
    yield text(x, y + 12, title, "600")
    for index, (series, value) in enumerate(values.items()):
        top, width = y + 20 + index * BAR_PITCH, LONGEST_BAR * value / max(values.values())
        yield bar(x, top, width, series)
        yield text(x + width + 6, top + 11, f"{value:,.0f}")


def bar_chart(caption, panels):
    """`panels` maps a row's title to a column's title to a series to its value."""
    first_row = next(iter(panels.values()))
    all_series = next(iter(first_row.values()))
    panel_height = 36 + len(all_series) * BAR_PITCH
    width, height = 2 * MARGIN + 3 * PANEL_WIDTH, HEADER + len(panels) * panel_height
    shapes = [text(MARGIN, 28, caption, "600")]
    x = MARGIN
    for series in all_series:
        shapes += [bar(x, 41, 13, series), text(x + 19, 52, series)]
        x += 44 + 7 * len(series)
    for row, (row_title, columns) in enumerate(panels.items()):
        for column, (column_title, values) in enumerate(columns.items()):
            corner = MARGIN + column * PANEL_WIDTH, HEADER + row * panel_height
            shapes += panel(*corner, f"{column_title}, {row_title}", values)
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="Inter, Helvetica, Arial, '
        'sans-serif" font-size="12" fill="#1f2328">',
        f"<title>{caption}</title>",
        f'<rect x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="8" fill="#fff" '
        'stroke="#d0d7de"/>',
        *shapes,
        "</svg>\n",
    ])
