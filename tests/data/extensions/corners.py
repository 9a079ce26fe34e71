import asyncio
import datetime
import decimal
import typing

from countersign.extension_api import get_database

INSERT = "INSERT INTO t (id) VALUES (?)"
kept = {}


async def swallow():
    async with get_database().transaction() as transaction:
        await transaction.write(INSERT, [2])
        try:
            await transaction.write(INSERT, ["\ud800"])
        except ValueError:
            pass


async def regret():
    async with get_database().transaction() as transaction:
        await transaction.write(INSERT, [2])
    raise RuntimeError(await transaction.rollback())


async def leave():
    kept["task"] = asyncio.create_task(get_database().query("SELECT 1"))
    return "left"


async def collect():
    return await kept["task"]


async def shapes(
    either: int | datetime.date,
    pair: tuple[decimal.Decimal, datetime.date],
    by_id: dict[int, typing.Literal[1, 2]],
    connection: str,
):
    count = await get_database().query("SELECT count(*) FROM t")
    return repr((either, pair, by_id, connection, count["rows"]))


def register(server, config):
    for function in (swallow, regret, leave, collect):
        server.add_tool(function)
    server.tool(shapes, name="convert")
