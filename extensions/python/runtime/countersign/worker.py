"""Runs one extension, for as long as Countersign holds the other end of the socket."""

import asyncio
import importlib.machinery
import importlib.util
import inspect
import json
import logging
import os
import select
import socket
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any

from countersign.channel import Call, Channel, current_call
from countersign.server import Function, Server

CHANNEL_DESCRIPTOR = 3
MAX_PLAIN_CALLS_AT_ONCE = 256


def load(path: Path) -> ModuleType:
    # Cached bytecode is not among the files that the person confirmed, so none may be found.
    sys.pycache_prefix = os.devnull
    # A name that is taken, such as json, must keep its meaning.
    is_taken = path.stem in sys.stdlib_module_names or path.stem in sys.modules
    name = f"extension_{path.stem}" if is_taken else path.stem
    entry = path / "__init__.py" if path.is_dir() else path
    # Left to choose a loader, Python finds none for NAME.PY.
    loader = importlib.machinery.SourceFileLoader(name, str(entry))
    spec = importlib.util.spec_from_file_location(name, entry, loader=loader)
    assert spec
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


async def run(function: Function, /, *args: object, **kwargs: object) -> Any:
    """A plain function gets a thread, so that it holds up no other call."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    value = await asyncio.to_thread(function, *args, **kwargs)
    return await value if inspect.isawaitable(value) else value


class Worker:
    def __init__(self, path: Path, channel: Channel) -> None:
        self._path = path
        self._channel = channel
        self._server = Server()
        self._module = ModuleType("not loaded")
        self._running: dict[int, tuple[Call, asyncio.Task[None]]] = {}

    def receive(self, message: dict[str, Any]) -> None:
        if "answer" in message:
            self._channel.deliver(message)
        elif "cancel" not in message:
            scopes = frozenset(message.get("scopes", ()))
            call = Call(self._channel, message["call"], message.get("user"), scopes)
            self._running[call.id] = call, asyncio.create_task(self._answer(call, message))
        elif message["cancel"] in self._running:
            call, task = self._running[message["cancel"]]
            call.is_cancelled = True
            # A thread cannot be stopped. Countersign must see that it is still there.
            if not call.is_in_thread:
                asyncio.get_running_loop().call_soon(task.cancel)

    async def _answer(self, call: Call, message: dict[str, Any]) -> None:
        try:
            call.tell("return", value=await self._perform(call, message))
        except BaseException as error:  # Also sys.exit(), which must not end the other calls.
            if not isinstance(error, asyncio.CancelledError):
                traceback.print_exc()
            text = str(error) if type(error) not in (KeyError, IndexError) else ""
            call.tell("raise", error=(text or repr(error)).encode(errors="replace").decode())
        finally:
            call.is_over = True
            self._channel.abandon(call.id)
            del self._running[call.id]

    async def _perform(self, call: Call, message: dict[str, Any]) -> object:
        action = message["do"]
        if action == "register":
            return self._register(message["config"])
        if action in ("setup", "teardown"):
            hook = getattr(self._module, action, lambda *_: None)
            outcome = hook(message["config"]) if action == "setup" else hook()
            if inspect.isawaitable(outcome):
                await outcome
            return None

        current_call.set(call)
        target = self._server.registrations[message["target"]]
        if action == "complete" and target.complete:
            values = await run(target.complete, message["argument"], message["typed"])
            return [str(value) for value in values]
        arguments = target.signature.arguments(message["arguments"])
        if target.signature.is_async:
            return target.to_reply(await target.function(**arguments))
        call.is_in_thread = True
        return target.to_reply(await run(target.function, **arguments))

    def _register(self, config: dict[str, Any]) -> object:
        self._module = load(self._path)
        register = getattr(self._module, "register", None)
        if not callable(register) or inspect.iscoroutinefunction(register):
            raise TypeError("An extension needs a plain function register(server, config).")
        register(self._server, config)
        return [registration.listing for registration in self._server.registrations]


def exit_with_countersign() -> None:
    """In a thread of its own, so that it also ends a worker whose loop hangs."""
    poller = select.poll()
    poller.register(CHANNEL_DESCRIPTOR, select.POLLRDHUP)
    poller.poll()
    os._exit(0)


def serve(path: Path) -> None:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s: %(message)s")
    connection = socket.socket(fileno=CHANNEL_DESCRIPTOR)
    connection.set_inheritable(False)
    threading.Thread(target=exit_with_countersign, daemon=True).start()
    worker = Worker(path, Channel(connection))
    unread = bytearray()

    def read() -> None:
        data = connection.recv(1 << 16)
        unread.extend(data)
        if b"\n" in data:
            *lines, unread[:] = unread.split(b"\n")
            for line in lines:
                worker.receive(json.loads(line.decode()))

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    loop.set_default_executor(ThreadPoolExecutor(MAX_PLAIN_CALLS_AT_ONCE))
    loop.add_reader(connection, read)
    loop.run_forever()
