"""Takes the manual's pictures from the real window, on a display and in a home of their own.

Usage: screenshots.py PROGRAMS_FOLDER PICTURES_FOLDER
"""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

WINDOW = "^Countersign$"
DIALOG = "^Approve write"
PATIENCE_SECONDS = 60
SECONDS_TO_DRAW = 1.5  # Also more than the dialog's first second, in which it takes no key.
PAGE_POSITIONS = {"connections": (100, 125), "extensions": (100, 161), "clients": (100, 197),
                  "activity": (100, 233)}
EDITOR_POSITION = (950, 215)
PRICE_RISE_POSITION = (600, 376)
# Its path is in the pictures.
HOME = Path(tempfile.gettempdir()) / "countersign-demo"

CLIENTS = {
    "Claude Code": ["mcp:read", "mcp:write"],
    "Cursor": ["mcp:read"],
    "Nightly report": ["mcp:read"],
}
CONSOLE_QUERY = "SELECT sku, name, price_cents, stock\nFROM products\nORDER BY stock"
PRICE_RISE = {
    "query": "UPDATE products\nSET price_cents = price_cents + ?\nWHERE category = ? AND stock < ?",
    "params": [50, "tea", 40],
    "reason": "Raise the price of the teas that are running low by 50 cents.",
}


def wait_for(find: Callable[[], str], what: str) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        if time.monotonic() > deadline:
            sys.exit(f"Waited in vain for {what}.")
        time.sleep(0.1)
    return found


class Desktop:
    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        self._cleanup = cleanup
        # Nothing of the user's: no keychain, no theme and no agent's settings.
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(HOME),
            "COUNTERSIGN_HOME": str(HOME),
            "XDG_RUNTIME_DIR": str(HOME),
            "LANG": "C.UTF-8",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={HOME}/no-bus",
        }
        server = self.start("Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-noreset",
                            "-nolisten", "tcp")
        self._environment["DISPLAY"] = ":" + read_line(server).strip()
        read_line(self.start("openbox", "--config-file", "/etc/xdg/openbox/rc.xml",
                             "--startup", "echo ready"))

    def start(self, *command: str | Path, **variables: str) -> subprocess.Popen[str]:
        process = self._cleanup.enter_context(subprocess.Popen(
            command, env=self._environment | variables, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        ))
        self._cleanup.callback(process.terminate)
        return process

    def run(self, *command: str | Path, check: bool = True) -> str:
        return subprocess.run(command, env=self._environment, text=True, check=check,
                              stdout=subprocess.PIPE, timeout=PATIENCE_SECONDS).stdout.strip()

    def focus(self, title: str) -> str:
        search = ("xdotool", "search", "--onlyvisible", "--limit", "1", "--name", title)
        window = wait_for(lambda: self.run(*search, check=False), f"the window {title}")
        self.run("xdotool", "windowactivate", "--sync", window)
        time.sleep(SECONDS_TO_DRAW)
        return window

    def press(self, keys: str) -> None:
        self.run("xdotool", "key", keys)
        time.sleep(SECONDS_TO_DRAW)

    def click(self, window: str, position: tuple[int, int]) -> None:
        self.run("xdotool", "mousemove", "--window", window, *map(str, position), "click", "1")
        self.run("xdotool", "mousemove", "0", "0")
        time.sleep(SECONDS_TO_DRAW)

    def photograph(self, window: str, file: Path) -> None:
        self.run("import", "-silent", "-window", window, "-strip", file)
        print(file)


def read_line(process: subprocess.Popen[str]) -> str:
    assert process.stdout
    return process.stdout.readline() or sys.exit(f"{process.args!r} has ended.")


class Agent:
    """Calls through the stdio bridge, which can reach no app but that of this home."""

    def __init__(self, desktop: Desktop, programs: Path, name: str) -> None:
        self._bridge = desktop.start(programs / "countersign-mcp", COUNTERSIGN_TOKEN=name)

    @contextlib.contextmanager
    def calling(self, tool: str, arguments: dict[str, Any], expected: str) -> Iterator[None]:
        meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {}}
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        print(json.dumps(request), file=self._bridge.stdin, flush=True)
        yield
        if expected not in (reply := read_line(self._bridge)):
            sys.exit(f"The reply of {tool} lacks {expected!r}: {reply}")

    def call(self, tool: str, expected: str = "rows", **arguments: Any) -> None:
        with self.calling(tool, arguments, expected):
            pass


def prepare_home() -> None:
    for agents_folder in (".claude", ".cursor", ".config/Code/User"):
        (HOME / agents_folder).mkdir(parents=True)
    (HOME / "settings.json").write_text(json.dumps({
        "version": 1,
        "clients": [
            {"name": name, "token_sha256": hashlib.sha256(name.encode()).hexdigest(),
             "scopes": scopes}
            for name, scopes in CLIENTS.items()
        ],
        "extensions": [{"module": "reports"},
                       {"module": "orders", "scopes": ["db:read", "db:write"]}],
    }))


def work_for_a_while(desktop: Desktop, writer: Agent, reader: Agent) -> None:
    reader.call("list_tables")
    reader.call("top_products", limit=5)
    reader.call("execute_query", query="SELECT country, count(*) FROM customers GROUP BY country")
    with writer.calling("place_order", {"customer_id": 3, "items": {"TEA-001": 2}}, "order_id"):
        desktop.focus(DIALOG)
        desktop.press("alt+a")
    purge = {"query": "DELETE FROM orders WHERE status = 'cancelled'", "reason": "Tidy up."}
    with writer.calling("execute_write_query", purge, "denied"):
        desktop.focus(DIALOG)
        desktop.press("Escape")
    writer.call("describe_table", "price_cents", table_name="products")
    writer.call("low_stock", below=40)


def take_pictures(desktop: Desktop, programs: Path, pictures: Path) -> None:
    desktop.start(programs / "countersign", "--demo")
    window = desktop.focus(WINDOW)
    writer, reader = (Agent(desktop, programs, name) for name in ("Claude Code", "Cursor"))
    work_for_a_while(desktop, writer, reader)
    with writer.calling("execute_write_query", PRICE_RISE, "committed"):
        desktop.photograph(desktop.focus(DIALOG), pictures / "approval.png")
        desktop.press("alt+a")

    desktop.focus(WINDOW)
    for page, position in PAGE_POSITIONS.items():
        desktop.click(window, position)
        if page == "connections":
            desktop.click(window, EDITOR_POSITION)
            desktop.run("xdotool", "type", CONSOLE_QUERY.replace("\n", "\r"))
            desktop.press("ctrl+Return")
        elif page == "activity":
            desktop.click(window, PRICE_RISE_POSITION)
        desktop.photograph(window, pictures / f"{page}.png")


def main() -> None:
    programs, pictures = (Path(argument).resolve() for argument in sys.argv[1:])
    with contextlib.ExitStack() as cleanup:
        HOME.mkdir(mode=0o700)
        cleanup.callback(shutil.rmtree, HOME)
        prepare_home()
        take_pictures(Desktop(cleanup), programs, pictures)


if __name__ == "__main__":
    main()
