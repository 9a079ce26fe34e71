"""The fault run's extension: a transfer, as one transaction."""

import asyncio

from countersign.extension_api import get_database, request_write_confirmation, why_not_confirmed

SCOPES = ["db:read", "db:write", "db:write:unattended"]


def register(server, config):
    @server.tool
    async def transfer(name: str, legs: list[list[int]], asks: bool):
        if asks and not await request_write_confirmation(name):
            raise PermissionError(why_not_confirmed())
        async with get_database().transaction() as tx:
            for account, amount in legs:
                await tx.write(
                    "UPDATE accounts SET balance = balance + ? WHERE id = ?", [amount, account]
                )
                await tx.write(
                    "INSERT INTO legs (transfer, account, amount) VALUES (?, ?, ?)",
                    [name, account, amount],
                )
                await asyncio.sleep(0.002)
        return {"status": "committed"}
