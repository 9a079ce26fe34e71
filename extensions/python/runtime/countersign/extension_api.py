"""All that an extension needs. Each function is about the call that is running."""

from countersign.channel import DatabaseError, current_call, required_call
from countersign.database import DatabaseAccess, Transaction
from countersign.server import Reply, Server
from countersign.values import text_of

__all__ = [
    "DatabaseAccess",
    "DatabaseError",
    "Reply",
    "Server",
    "Transaction",
    "get_context",
    "get_current_scopes",
    "get_current_user",
    "get_database",
    "has_scope",
    "is_cancelled",
    "log",
    "report_progress",
    "request_write_confirmation",
    "why_not_confirmed",
]


def get_current_user() -> str | None:
    """None means unknown; it is no decision about rights."""
    call = current_call.get()
    return call.user if call else None


def get_current_scopes() -> frozenset[str]:
    """Those on the caller's token. Empty with no token, or on a read-only connection."""
    call = current_call.get()
    return call.scopes if call else frozenset()


def has_scope(scope: str) -> bool:
    return scope in get_current_scopes()


def get_database() -> DatabaseAccess:
    return DatabaseAccess()


async def request_write_confirmation(
    description: str, details: dict[str, object] | None = None, timeout: int = 60
) -> bool:
    """True only if the person approved, which covers one transaction."""
    call = current_call.get()
    if call is None:
        return False
    rows = [[str(name), shown(value)] for name, value in (details or {}).items()]
    try:
        answer = await call.ask("confirm", description=description, details=rows, timeout=timeout)
    except DatabaseError as error:
        answer = {"approved": False, "why": str(error)}
    call.why_not_confirmed = answer["why"]
    return answer["approved"] is True


def shown(value: object) -> str:
    return text_of(value) if isinstance(value, dict | list | tuple) else str(value)


def why_not_confirmed() -> str:
    """After a False from request_write_confirmation(): what to tell the agent."""
    return required_call().why_not_confirmed


async def get_context() -> dict[str, str]:
    """The call's "dbms", "database_name" and, with its grant, "source_dsn"."""
    return dict(await required_call().ask("resolve"))


def is_cancelled() -> bool:
    """For plain handlers. An async one also gets asyncio.CancelledError."""
    call = current_call.get()
    return call is not None and call.is_cancelled


def report_progress(progress: float, total: float | None = None, message: str = "") -> None:
    required_call().tell("progress", progress=progress, total=total, message=message)


def log(level: str, message: str) -> None:
    """To the Extensions page, and to a client that asked for `level`."""
    required_call().tell("log", level=level, message=message)
