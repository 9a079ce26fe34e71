"""Uses all of the API, by the name that it has in the Actian MCP Server."""

from __future__ import annotations

import asyncio
import dataclasses
import datetime
import enum
import logging
import os
import time
from decimal import Decimal
from typing import Annotated, Literal, Optional

import countersign.extension_api as api
from actian_mcp_server.extension_api import (
    get_current_scopes,
    get_current_user,
    get_database,
    has_scope,
    request_write_confirmation,
)

state = {}
db = get_database()


class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"


@dataclasses.dataclass
class Line:
    sku: str
    count: int = 1


async def setup(config):
    state["config"] = config
    state["outside"] = [await request_write_confirmation("No call"), get_current_user()]


def teardown():
    print("torn down")


def register(server, config):
    register_values(server)
    register_database(server)
    register_faults(server)


def register_values(server):
    @server.tool
    def typed(
        price: Decimal,
        day: datetime.date,
        lines: list[Line],
        size: Size = Size.SMALL,
        mode: Literal["a", "b"] = "a",
        note: Annotated[Optional[str], "A remark"] = None,
    ):
        """Echo the values.

        Args:
            price: What it costs,
                exactly.
        """
        return [repr(value) for value in (price * 3, day, lines, size, mode, note)]

    @server.tool(name="facts", description="What it knows", read_only=True)
    async def _facts():
        print("printed")
        logging.getLogger("sampler").info("logged")
        return state | {"environment": dict(os.environ), "context": await api.get_context()}

    @server.tool()
    async def who():
        await asyncio.sleep(0.05)
        return [get_current_scopes(), has_scope("team:1"), get_current_user()]

    @server.tool(output_schema={"type": "object"})
    def counted():
        api.report_progress(1, 2, "half")
        api.log("warning", "careful")
        return {"n": Decimal("1.10")}

    @server.resource("x://a/{id}", complete=lambda argument, typed: [1, 12, 2])
    async def by_id(id: int):
        return {"next": id + 1}

    @server.resource
    def picture():
        return b"\x00\xff"

    @server.prompt
    def greet(name: str, times: int = 1):
        return f"Hello {name}! " * times


def register_database(server):
    @server.tool
    async def read(sql: str):
        return repr(await db.query(sql))

    @server.tool
    async def flood():
        text = "x" * 500_000
        results = await asyncio.gather(*[db.query("SELECT ?", [text]) for _ in range(6)])
        return sum(len(result["rows"][0][0]) for result in results)

    @server.tool
    def read_plainly():
        return asyncio.run(db.query("SELECT ?", [Decimal("1.10")]))["rows"]

    @server.tool
    async def scoped(statements: list[str], fail: bool = False):
        if not await request_write_confirmation("Write", {"price": Decimal("1.10")}, timeout=30):
            return api.why_not_confirmed()
        async with db.transaction() as tx:
            results = [await tx.write(sql) for sql in statements]
            results.append(await tx.query("SELECT count(*) AS n FROM t"))
            if fail:
                raise ValueError("changed my mind")
        return results

    @server.tool
    async def by_hand():
        tx = await db.transaction(timeout=30).begin()
        await tx.write("DELETE FROM t")
        undone = await tx.rollback()
        try:
            await tx.commit()
        except api.DatabaseError as error:
            return [undone, str(error)]


def register_faults(server):
    @server.tool
    async def misbehave(how: str):
        tx = await db.transaction().begin()
        await tx.write("DELETE FROM t")
        if how == "crash":
            os._exit(9)
        if how == "block":
            time.sleep(600)
        try:
            await asyncio.sleep(600)
        finally:
            print("interrupted")

    @server.tool
    def process_id():
        return os.getpid()
