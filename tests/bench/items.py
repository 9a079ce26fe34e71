"""The table that every server reads: the same eight mixed columns and rows on every engine."""

import datetime

COUNT = 100_000
NOTES = ["In stock, ships today", 'Fits the 12" frame', "Größe M, café brown", "Sold in pairs"]


def name(key):
    """load.lua looks for this in replies."""
    return f"Item #{key}."


def row(key):
    note = "NULL" if key % 10 == 0 else f"'{NOTES[key % len(NOTES)]}'"
    created = datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=key * 317)
    return (
        f"({key}, '{name(key)}', {note}, {key * 7919 % 5000}, {key * 31 % 100_000 / 100:.2f}, "
        f"{key * 13 % 9973 / 64}, {key % 3 != 0}, '{created}')"
    )


def inserts(table, rows):
    return "".join(
        f"INSERT INTO {table} VALUES {', '.join(rows[start:start + 1000])};\n"
        for start in range(0, len(rows), 1000)
    )


def create(database, count=COUNT):
    database.execute(
        "CREATE TABLE items (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL, note TEXT, "
        "quantity INTEGER, price DECIMAL(10, 2), weight DOUBLE PRECISION, active BOOLEAN, "
        "created_at TIMESTAMP NULL);\n"
        + inserts("items", [row(key) for key in range(1, count + 1)])
    )


def query(rows, first, last):
    condition = f"= {first}" if rows == 1 else f"BETWEEN {first} AND {last}"
    return f"SELECT * FROM items WHERE id {condition}"
