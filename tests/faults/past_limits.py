"""Sends the real server input far past each limit, under a cap on its memory and processor time.

Each must get a refusal that names the limit, and the server must still answer afterwards.
"""

import argparse
import contextlib
import http.client
import json
import os
import resource
import signal
import socket
import sys
import tempfile
from pathlib import Path

from databases import ENGINES
from mcp_client import ModernClient, SessionClient
from server import Server
from waiting import PATIENCE_SECONDS, wait_until

CAPS = [f"--data={1 << 30}", "--cpu=30", "--nofile=1024"]
MIB = 1 << 20
NEARLY_A_MESSAGE = 4 * MIB - 1024
WRITE = "UPDATE accounts SET balance = 0 WHERE id = 1"


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), PATIENCE_SECONDS)


def response_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return f"{response.status} {response.read().decode()}"


def post_head(*headers):
    lines = ["POST /mcp HTTP/1.1", "Host: localhost", "Authorization: Bearer agent",
             "Content-Type: application/json", *headers]
    return "".join(f"{line}\r\n" for line in lines).encode() + b"\r\n"


def sent(head, piece=b"", count=1):
    def send(server):
        with connect(server) as connection:
            with contextlib.suppress(ConnectionError):  # It need not read all that it refuses.
                connection.sendall(head)
                for _ in range(count):
                    connection.sendall(piece)
            return response_on(connection)

    return send


def posted(body, *headers):
    return sent(post_head(f"Content-Length: {len(body)}", *headers), body.encode())


def called(tool, **arguments):
    def decline(form):
        return {"action": "decline"}, False

    return lambda server: ModernClient(server, "agent").call(tool, arguments, decline)


def filled(piece):
    return piece * (NEARLY_A_MESSAGE // (len(json.dumps(piece)) - 2))


def too_many_connections(server):
    with contextlib.ExitStack() as held:
        for _ in range(900):
            held.enter_context(connect(server))
        with connect(server) as one_more:
            reply = response_on(one_more)
    wait_until(lambda: posted("{}")(server)[:3] != "503", "room for a connection")
    return reply


def too_many_waiting_writes(server):
    client = SessionClient(server, "agent")
    headers = client.open_session()
    with contextlib.ExitStack() as held:
        for number in range(150):
            params = {"name": "execute_write_query", "arguments": {"query": f"{WRITE} + {number}"}}
            call = held.enter_context(client.request("tools/call", params, headers))
            response = call.getresponse()
            if response.getheader("Content-Type") == "application/json":
                return response.read().decode()
    return "All 150 are waiting."


def huge_batch(server):
    client = SessionClient(server, "agent")
    params = {"protocolVersion": "2025-03-26", "capabilities": {}}
    with client.request("initialize", params, {}) as connection:
        session = connection.getresponse().getheader("Mcp-Session-Id")
    return posted("[" + "{}," * 1_000_000 + "{}]", f"Mcp-Session-Id: {session}")(server)


def past_in_transport():
    chunk = b"100000\r\n" + b" " * MIB + b"\r\n"
    yield "a body of 2 GiB", sent(post_head(f"Content-Length: {2 << 30}"), b" " * MIB, 2048), "413"
    yield "chunks of 2 GiB", sent(post_head("Transfer-Encoding: chunked"), chunk, 2048), "413"
    yield "a header of 2 GiB", sent(b"POST /mcp HTTP/1.1\r\nX: ", b"x" * MIB, 2048), "431"
    yield "4 MiB of open lists", posted(filled("[")), "64 levels"
    yield "4 MiB of open objects", posted(filled('{"a":')), "64 levels"
    yield "a batch of a million", huge_batch, "256 messages"
    yield "901 connections", too_many_connections, "503"


def past_in_statements():
    def read(sql):
        return called("execute_query", query=sql)

    def write(**arguments):
        return called("execute_write_query", **arguments)

    yield "4 million tokens", read("SELECT " + filled("1,") + "1"), "500,000"
    nested = "(" * 200_000 + "1" + ")" * 200_000
    yield "200,000 parentheses", write(query=f"{WRITE} + {nested}"), "200 deep"
    yield "60,000 statements", write(statements=[{"query": WRITE}] * 60_000), "1000"
    yield "2 million lines", write(query=WRITE + filled("\n") + " AND 1 = 1"), "100000 lines"
    lines = {"query": "UPDATE legs SET transfer = ?", "params": [filled("\n")]}
    yield "as many in a parameter", write(**lines), "100000 lines"
    yield "a reason of 4 MiB", write(query=WRITE, reason=filled("x")), "16 KiB"
    yield "one of an extension", called("transfer", name=filled("x"), legs=[], asks=True), "16 KiB"
    yield "150 waiting writes", too_many_waiting_writes, "100 writes waiting"
    yield "a pattern of 4 MiB", called("list_tables", pattern=filled("%a")), "256"
    yield "a table's name of 4 MiB", called("describe_table", table_name=filled("a")), "no table"
    yield "as long a connection's", called("list_tables", connection=filled("a")), "connection"
    unknown = {f"key{number}": 0 for number in range(250_000)}
    yield "250,000 unknown arguments", called("list_tables", **unknown), "key0"
    crossed = "FROM accounts a, accounts b, accounts c"
    yield "64 million rows", read(f"SELECT * {crossed}"), "max_rows"
    yield "a query of hours", read(f"SELECT sum(a.id) {crossed}, accounts d, accounts e"), "limit"


def past_in_values(engine):
    def read(value):
        return called("execute_query", query=f"SELECT {value}")

    large = "hex(zeroblob(7500000))" if engine == "sqlite" else "repeat('x', 15000000)"
    yield "a value of 15 MB", read(large), "cut: 15000000 bytes"
    if engine == "sqlite":
        yield "a value of 2 GB", read("zeroblob(2000000000)"), "256 MiB"


def usage_of(server):
    """Seconds of processor time, and the most memory that it has held, in MiB."""
    folder = Path(f"/proc/{server.process.pid}")
    times = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    peak = (folder / "status").read_text().partition("VmHWM:")[2].split()[0]
    return sum(map(int, times)) / os.sysconf("SC_CLK_TCK"), int(peak) >> 10


def try_all(server, cases):
    for name, send, words in cases:
        seconds_before, _ = usage_of(server)
        reply = send(server)
        server.check_alive()
        seconds, peak = usage_of(server)
        print(f"{name}: {seconds - seconds_before:.2f} s, peak {peak} MiB so far", flush=True)
        if words not in reply or len(reply) > 70_000:
            yield f"{name}: {len(reply)} bytes where {words!r} was expected: {reply[:300]}"
        if '"rows":[[1]]' not in called("execute_query", query="SELECT 1")(server):
            yield f"{name}: the server no longer answers"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with the built programs")
    parser.add_argument("--engine", choices=ENGINES, default="sqlite")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with contextlib.ExitStack() as cleanup:
        folders = [Path(cleanup.enter_context(tempfile.TemporaryDirectory())) for _ in range(2)]
        database = ENGINES[options.engine](folders[0])
        cleanup.callback(database.close)
        server = Server(options.programs.resolve(), folders[1], database.dsn, ["agent"], caps=CAPS)
        cleanup.callback(server.close)
        server.start()
        cases = [*past_in_transport(), *past_in_statements(), *past_in_values(options.engine)]
        problems = list(try_all(server, cases))
    print(*problems, f"{len(problems)} problems.", sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
