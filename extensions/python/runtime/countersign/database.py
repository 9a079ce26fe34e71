"""The database, as get_database() gives it. Countersign does the work, and enforces the rules."""

import contextlib
from collections.abc import Sequence
from types import TracebackType
from typing import Any

from countersign.channel import Call, DatabaseError, required_call
from countersign.values import bindable, with_exact_numbers

Params = Sequence[object] | None
Result = dict[str, Any]


class Transaction:
    """Every failure raises DatabaseError, and rolls the whole transaction back."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._begun: tuple[Call, int] | None = None
        self._was_ended = False

    async def begin(self) -> "Transaction":
        if self._begun:
            raise DatabaseError("The transaction has begun already.")
        call = required_call()
        self._begun = call, await call.ask("begin", timeout=self._timeout)
        return self

    async def query(self, sql: str, params: Params = None) -> Result:
        """Sees the transaction's own writes."""
        return await self._run("query", sql, params)

    async def write(self, sql: str, params: Params = None) -> Result:
        return await self._run("write", sql, params)

    async def commit(self) -> Result:
        self._was_ended = True
        return await self._ask("commit")

    async def rollback(self) -> Result:
        self._was_ended = True
        return await self._ask("rollback")

    async def __aenter__(self) -> "Transaction":
        return await self.begin()

    async def __aexit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if not self._was_ended:
            await (self.commit() if kind is None else self.rollback())

    async def _run(self, action: str, sql: str, params: Params) -> Result:
        try:
            return with_exact_numbers(await self._ask(action, sql=sql, params=bindable(params)))
        except Exception:
            # A failure that never reached Countersign must also abort the rest.
            with contextlib.suppress(DatabaseError):
                await self._ask("rollback")
            raise

    async def _ask(self, action: str, **fields: object) -> Result:
        if not self._begun:
            raise DatabaseError("The transaction has not begun.")
        call, number = self._begun
        return dict(await call.ask(action, transaction=number, **fields))


class DatabaseAccess:
    """Always that of the call that is running, so it may be kept from register() on."""

    async def query(self, sql: str, params: Params = None) -> Result:
        """One read. A failure is a result: {"success": False, "error": "…"}."""
        try:
            result = await required_call().ask("query", sql=sql, params=bindable(params))
        except (DatabaseError, TypeError, ValueError) as error:
            return {"success": False, "error": str(error)}
        return with_exact_numbers(result)

    def transaction(self, timeout: int = 300) -> Transaction:
        """The only way to write. Not begun yet; once begun, rolled back after `timeout` seconds."""
        return Transaction(timeout)
