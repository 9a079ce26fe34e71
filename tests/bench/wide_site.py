"""A database of a given scale, served over HTTP and stdio with an extension of each kind."""

import json
import shutil

import items
from mcp_client import HttpClient, Request, StdioClient, result_of

# The usual sizes.
TABLES, FUNCTIONS, CONNECTIONS, TABLE_ROWS = 100, 20, 10, 10_000
COLUMNS, CELL_BYTES, CLIENTS = 20, 20_000, 8

PYTHON_EXTENSION = """
from countersign.extension_api import get_database
def register(server, config):
    @server.tool
    async def python_query(query: str):
        return await get_database().query(query)
"""
FUNCTION_BODIES = {"postgresql": "RETURN x + 1", "mariadb": "DETERMINISTIC RETURN x + 1"}
YAML_TYPES = {"postgresql": "postgres-sql", "mariadb": "mysql-sql", "sqlite": "sqlite-sql"}


def catalog(engine, scale):
    yield "CREATE TABLE owners (id INTEGER PRIMARY KEY);"
    for number in range(TABLES * scale):
        yield (
            f"CREATE TABLE table_{number} (id INTEGER PRIMARY KEY, name VARCHAR(40) UNIQUE, "
            "total DECIMAL(10, 2), owner INTEGER, FOREIGN KEY (owner) REFERENCES owners (id));"
        )
    if body := FUNCTION_BODIES.get(engine):
        for number in range(FUNCTIONS * scale):
            yield f"CREATE FUNCTION function_{number}(x INTEGER) RETURNS INTEGER {body};"


def shaped_tables(engine):
    long_text = "MEDIUMTEXT" if engine == "mariadb" else "TEXT"
    yield f"CREATE TABLE documents (id INTEGER PRIMARY KEY, body {long_text}, version INTEGER);"
    for scale in (1, 10):
        body = 'A "line".\n' * (CELL_BYTES * scale // 10)
        yield f"INSERT INTO documents VALUES ({scale}, '{body}', 0);"
        numbers = range(1, COLUMNS * scale)
        columns = ", ".join(f"c{number} INTEGER" for number in numbers)
        yield f"CREATE TABLE columns_{scale} (id INTEGER PRIMARY KEY, {columns});"
        rows = [str((key, *numbers)) for key in range(100)]
        yield items.inserts(f"columns_{scale}", rows)


def add_extensions(home, engine):
    folder = home.folder / "extensions"
    folder.mkdir()
    shutil.copy(home.programs.parent / "tests/plugins/probe.so", folder)
    (folder / "py.py").write_text(PYTHON_EXTENSION)
    (folder / "sql.yaml").write_text(json.dumps({
        "kind": "tool", "name": "yaml_query", "type": YAML_TYPES[engine], "source": "bench",
        "statement": items.query(2, 1, "$1" if engine == "postgresql" else "?"),
        "parameters": [{"name": "last", "type": "integer", "description": "A key"}],
    }))
    home.settings["extensions"] = [
        {"module": module, "connection": "bench"} for module in ("probe", "py", "sql")
    ]


class Site:
    """`lanes` has, for each interface, clients that can each have a call under way at once."""

    def __init__(self, bench, engine, scale):
        self.database = bench.new_database(engine)
        items.create(self.database, TABLE_ROWS * scale)
        self.database.execute("\n".join([*catalog(engine, scale), *shaped_tables(engine)]))
        http, stdio = (self.new_home(bench, scale) for _ in range(2))
        server = bench.enter_context(http.standalone())
        count = CLIENTS * 10
        self.lanes = {
            "HTTP": [bench.enter_context(HttpClient(server, http.port)) for _ in range(count)],
            "stdio": [StdioClient(bench.enter_context(stdio.stdio()))] * count,
        }
        # The server soon closes a connection that has sent no request.
        for client in self.lanes["HTTP"]:
            result_of(client.exchange(Request("tools/list")))

    def new_home(self, bench, scale):
        home = bench.new_home(self.database)
        home.allow_writes()
        home.add_connections(CONNECTIONS * scale)
        add_extensions(home, self.database.engine)
        return home
