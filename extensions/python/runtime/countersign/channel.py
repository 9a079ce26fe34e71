"""The line of JSON messages to Countersign, and the call that the running code belongs to."""

import asyncio
import contextvars
import dataclasses
import itertools
import socket
import threading
from typing import Any

from countersign.values import to_json

CALL_IS_OVER = "The call that this belongs to has ended, or was cancelled."


class DatabaseError(RuntimeError):
    """Countersign or the database refused something, or it failed."""


def settle(answer: asyncio.Future[Any], reply: object) -> None:
    if not answer.done():
        answer.set_result(reply)


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._waiting: dict[int, tuple[int, asyncio.Future[Any]]] = {}

    def send(self, message: dict[str, Any]) -> None:
        line = (to_json(message) + "\n").encode()
        with self._writing:
            self._connection.sendall(line)

    async def request(self, message: dict[str, Any]) -> Any:
        request_id = next(self._ids)
        # Not always the main loop: a plain handler may run one of its own.
        answer = asyncio.get_running_loop().create_future()
        self._waiting[request_id] = message["call"], answer
        try:
            self.send(message | {"request": request_id})
            reply = await answer
        finally:
            del self._waiting[request_id]
        if "error" in reply:
            raise DatabaseError(reply["error"])
        return reply["value"]

    def abandon(self, call_id: int) -> None:
        """Countersign answers nothing more once a call has returned."""
        for request_id, (owner, _) in self._waiting.copy().items():
            if owner == call_id:
                self.deliver({"answer": request_id, "error": CALL_IS_OVER})

    def deliver(self, reply: dict[str, Any]) -> None:
        _, answer = self._waiting.get(reply["answer"], (0, None))
        if answer and answer.get_loop() is asyncio.get_running_loop():
            settle(answer, reply)
        elif answer:
            answer.get_loop().call_soon_threadsafe(settle, answer, reply)


@dataclasses.dataclass
class Call:
    channel: Channel
    id: int
    user: str | None
    scopes: frozenset[str]
    is_cancelled: bool = False
    is_over: bool = False
    is_in_thread: bool = False
    why_not_confirmed: str = ""

    def tell(self, action: str, **fields: object) -> None:
        self.channel.send({"call": self.id, "do": action, **fields})

    async def ask(self, action: str, **fields: object) -> Any:
        if self.is_over or self.is_cancelled:
            raise DatabaseError(CALL_IS_OVER)
        return await self.channel.request({"call": self.id, "do": action, **fields})


current_call: contextvars.ContextVar[Call | None] = contextvars.ContextVar("call", default=None)


def required_call() -> Call:
    call = current_call.get()
    if call is None:
        raise DatabaseError("This works only during a call, with its caller's rights.")
    return call
