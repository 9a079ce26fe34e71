"""The servers that are compared: how each is started, and how it is asked for rows."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import databases
import items
from processes import Process, free_port

PACKAGES = Path(__file__).parent / "node_modules"


@dataclass
class Contender:
    process: Process
    port: int
    # From the number of rows and the first and last key, to a tool's name and arguments.
    call: Callable[[int, object, object], tuple[str, dict]]


def with_sql(tool, argument, **others):
    return lambda rows, first, last: (tool, {argument: items.query(rows, first, last)} | others)


def with_params(rows, first, last):
    params = [first] if rows == 1 else [first, last]
    return "execute_query", {"query": items.query(rows, "?", "?"), "params": params}


def countersign(process, home, params=False):
    call = with_params if params else with_sql("execute_query", "query", connection="bench")
    return Contender(process, home.port, call)


def standalone(bench, database):
    home = bench.new_home(database)
    return countersign(bench.enter_context(home.standalone()), home, bench.options.params)


def desktop(bench, database):
    display, home = bench.new_display(), bench.new_home(database)
    return countersign(bench.enter_context(home.desktop(display)), home, bench.options.params)


def toolbox_source(database):
    if database.engine == "sqlite":
        return {"type": "sqlite", "database": database.dsn.removeprefix("sqlite://")}
    address = {"host": "127.0.0.1", "port": str(database.port), "database": "bench"}
    address |= {"user": databases.USER, "password": databases.PASSWORD}
    if database.engine == "mariadb":
        # Saves preparing and closing a statement in each call.
        return address | {"type": "mysql", "queryParams": {"interpolateParams": "true"}}
    pool = {"pool_max_conns": "8", "sslmode": "disable"}
    return address | {"type": "postgres", "queryParams": pool}


def start_toolbox(bench, source, tools, call):
    folder, port = bench.new_folder(), free_port()
    documents = [{"kind": "source", "name": "bench"} | source]
    documents += [{"kind": "tool", "source": "bench", "description": "Reads"} | t for t in tools]
    (folder / "tools.yaml").write_text("\n---\n".join(map(json.dumps, documents)))
    command = [
        next(PACKAGES.glob("@toolbox-sdk/server-*/bin/toolbox")), "--config=tools.yaml",
        "--address=127.0.0.1", f"--port={port}", "--disable-version-check", "--disable-reload",
        "--log-level=ERROR",
    ]
    return Contender(bench.enter_context(Process(command, folder)), port, call)


def toolbox_sql(bench, database):
    source = toolbox_source(database)
    if database.engine == "postgresql":
        # By default it prepares each new text first, which costs a round trip.
        source["queryExecMode"] = "exec"
    tool = {"name": "execute_sql", "type": f"{source['type']}-execute-sql"}
    return start_toolbox(bench, source, [tool], with_sql("execute_sql", "sql"))


def toolbox_params(bench, database):
    def call(rows, first, last):
        if rows == 1:
            return "one", {"first": first}
        return "many", {"first": first, "last": last}

    def tool(name, rows):
        marks = ("$1", "$2") if database.engine == "postgresql" else ("?", "?")
        parameters = [
            {"name": key, "type": "integer", "description": "A key"} for key in call(rows, 0, 0)[1]
        ]
        return {"name": name, "type": f"{source['type']}-sql", "parameters": parameters,
                "statement": items.query(rows, *marks)}

    source = toolbox_source(database)
    return start_toolbox(bench, source, [tool("one", 1), tool("many", 2)], call)


def dbhub(bench, database):
    """Its pools hold ten sessions. It registers its tools anew for each call, so it gets one."""
    folder, port = bench.new_folder(), free_port()
    (folder / "dbhub.toml").write_text(
        f'[[sources]]\nid = "bench"\ndsn = "{database.dsn}"\n'
        '[[tools]]\nname = "execute_sql"\nsource = "bench"\n'
    )
    command = [
        "node", PACKAGES / "@bytebase/dbhub/dist/index.js", "--config=dbhub.toml",
        "--transport=http", "--host", "127.0.0.1", f"--port={port}",
    ]
    process = bench.enter_context(Process(command, folder, {"NODE_ENV": "production"}))
    return Contender(process, port, with_sql("execute_sql", "sql"))


def bare_loop(bench, database):
    folder, port = bench.new_folder(), free_port()
    command = [bench.options.bin.parent / "tests/bare-loop", database.dsn, str(port)]
    process = bench.enter_context(Process(command, folder))
    return Contender(process, port, with_sql("execute_query", "query"))


STARTERS = {
    "standalone": standalone,
    "desktop": desktop,
    "toolbox-sql": toolbox_sql,
    "toolbox-params": toolbox_params,
    "dbhub": dbhub,
    "bare-loop": bare_loop,
}
