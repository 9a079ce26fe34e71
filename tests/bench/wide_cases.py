"""What `wide` times. An action takes lanes and a scale, checks its replies and yields times."""

import itertools
import time
from dataclasses import dataclass
from typing import Callable

import items
from countersign import query_call, write_call
from mcp_client import Request, content_of, expect, result_of, tool_call
from processes import Failure
from wide_site import CELL_BYTES, CLIENTS, COLUMNS, CONNECTIONS, FUNCTIONS, TABLES

ROWS, STATEMENTS, KEYS_IN_SQL = 100, 10, 1000
# The same write twice would be no change, and would draw a warning.
fresh = itertools.count(10_000)


@dataclass
class Case:
    title: str
    grows: str  # What is ten times as large, with its usual size.
    job_growth: int
    action: Callable
    needs_large_site: bool = False


def asking(request_at, check):
    def action(lanes, scale):
        check(lanes[0].exchange(request_at(scale)), scale)
        yield "", lanes[0].seconds

    return action


def containing(text_at):
    def check(reply, scale):
        if text_at(scale) not in str(result_of(reply)):
            raise Failure(f"A reply lacks {text_at(scale)}: {reply[:1000]}")

    return check


def having_rows(count_at):
    return lambda reply, scale: expect(reply, row_count=count_at(scale), truncated=None)


def tool(name, sought, **arguments):
    request = tool_call(name, {"connection": "bench"} | arguments)
    return asking(lambda scale: request, containing(lambda scale: sought))


def reading(query_at, count_at):
    return asking(lambda scale: query_call(query_at(scale)), having_rows(count_at))


def write(client, request, count):
    asked = result_of(client.exchange(request))
    yield "preview", client.seconds
    answer = {"action": "accept", "content": {"approve": True}}
    answers = {"inputResponses": dict.fromkeys(asked["inputRequests"], answer)}
    params = request.params | answers | {"requestState": asked["requestState"]}
    outcome = expect(
        client.exchange(Request("tools/call", params)), status="committed", row_count=count
    )
    yield "commit", client.seconds
    return outcome


def writing(query_at, count_at):
    return lambda lanes, scale: write(lanes[0], write_call(query=query_at(scale)), count_at(scale))


def update(last, first=1):
    return f"UPDATE items SET quantity = {next(fresh)} WHERE id BETWEEN {first} AND {last}"


def update_and_ask_status(lanes, scale):
    outcome = yield from write(lanes[0], write_call(query=update(1)), 1)
    request = tool_call("get_write_status", {"approval_id": outcome["approval_id"]})
    expect(lanes[0].exchange(request), status="committed")
    yield "get_write_status", lanes[0].seconds


def update_columns(scale):
    values = ", ".join(f"c{number} = {next(fresh)}" for number in range(1, COLUMNS * scale))
    return f"UPDATE columns_{scale} SET {values} WHERE id = 1"


def update_cell(scale):
    body = f"{next(fresh):09} " * (CELL_BYTES * scale // 10)
    return f"UPDATE documents SET body = '{body}' WHERE id = {scale}"


def insert_and_delete(lanes, scale):
    first = items.COUNT + next(fresh)
    keys = range(first, first + ROWS * scale)
    for verb, query in (
        ("insert", items.inserts("items", [items.row(key) for key in keys])),
        ("delete", f"DELETE FROM items WHERE id >= {first}"),
    ):
        for step, seconds in write(lanes[0], write_call(query=query), len(keys)):
            yield f"{verb}'s {step}", seconds


def statement_list(lanes, scale):
    statements = [{"query": update(key, key)} for key in range(1, STATEMENTS * scale + 1)]
    return write(lanes[0], write_call(statements=statements), len(statements))


def all_at_once(lanes, scale):
    lanes = lanes[:CLIENTS * scale]
    requests = [query_call(items.query(1, key, key), key) for key in range(1, len(lanes) + 1)]
    started = time.perf_counter()
    for lane, request in zip(lanes, requests):
        lane.send(request)
    replies = [lane.receive() for lane in lanes]
    yield "", time.perf_counter() - started
    keys = sorted(content_of(reply)["rows"][0][0] for reply in replies)
    if keys != list(range(1, len(lanes) + 1)):
        raise Failure(f"Calls made at once gave the rows {keys}")


def one(scale):
    return 1


def many(scale):
    return ROWS * scale


def in_large_database(title, action, job_growth=1):
    return Case(title, "database", job_growth, action, needs_large_site=True)


def catalog_cases(engine):
    yield in_large_database("tools/list", asking(
        lambda scale: Request("tools/list"), containing(lambda scale: "python_query")))
    yield in_large_database("list_connections", asking(
        lambda scale: tool_call("list_connections", {}),
        containing(lambda scale: f"other {CONNECTIONS * scale - 1}")), 10)
    yield in_large_database("list_tables", tool("list_tables", "table_1"), 10)
    yield in_large_database("list_tables, filtered", tool("list_tables", "items", pattern="it"), 10)
    sought = '"success":true' if engine == "sqlite" else f"function_{FUNCTIONS - 1}"
    yield in_large_database("list_functions", tool("list_functions", sought), 10)
    yield in_large_database("describe_table", tool("describe_table", "total", table_name="table_7"))
    yield Case("describe_table", f"{COLUMNS} columns", 10, asking(
        lambda scale: tool_call(
            "describe_table", {"connection": "bench", "table_name": f"columns_{scale}"}),
        containing(lambda scale: f"c{COLUMNS * scale - 1}")))
    yield in_large_database("Schema resource", asking(
        lambda scale: Request("resources/read", {"uri": "resource://database/bench/schema"}),
        containing(lambda scale: f"table_{TABLES * scale - 1}")), 10)


def read_cases():
    def long_query(scale):
        absent = ", ".join(str(-key) for key in range(KEYS_IN_SQL * scale))
        return f"SELECT * FROM items WHERE id = 7 AND quantity NOT IN ({absent})"

    yield in_large_database("execute_query, 1 row", reading(lambda _: items.query(1, 7, 7), one))
    for grows, action in {
        f"{ROWS} rows": reading(lambda scale: items.query(2, 1, many(scale)), many),
        f"{COLUMNS} columns": reading(lambda s: f"SELECT * FROM columns_{s}", lambda _: 100),
        f"{CELL_BYTES:,} B cell": reading(lambda s: f"SELECT * FROM documents WHERE id = {s}", one),
        f"{KEYS_IN_SQL:,} values in SQL": reading(long_query, one),
        f"{CLIENTS} calls at once": all_at_once,
    }.items():
        yield Case("execute_query", grows, 10, action)


def extension_cases():
    def calling(name, count_at):
        def request_at(scale):
            last = count_at(scale)
            by_sql = {"query": items.query(2, 1, last)}
            return tool_call(name, {"last": last} if name == "yaml_query" else by_sql)

        return asking(request_at, having_rows(count_at))

    tools = {"C++": "probe_query", "Python": "python_query", "YAML": "yaml_query"}
    for kind, name in tools.items():
        yield in_large_database(f"{kind} tool, 1 row", calling(name, one))
        yield Case(f"{kind} tool", f"{ROWS} rows", 10, calling(name, many))


def write_cases():
    yield in_large_database("Update of 1 row", update_and_ask_status)
    yield Case("Update", f"{ROWS} rows", 10, writing(lambda scale: update(many(scale)), many))
    yield Case("Update", f"{COLUMNS} columns", 10, writing(update_columns, one))
    yield Case("Update", f"{CELL_BYTES:,} B cell", 10, writing(update_cell, one))
    yield Case("Update", f"{STATEMENTS} statements", 10, statement_list)
    yield Case("Insert and delete", f"{ROWS} rows", 10, insert_and_delete)


def cases(engine):
    return [*catalog_cases(engine), *read_cases(), *extension_cases(), *write_cases()]
