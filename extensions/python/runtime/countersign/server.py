"""What register() gets, and what a tool may return."""

import base64
import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

from countersign.signatures import Signature
from countersign.values import text_of

Function = Callable[..., Any]
Completer = Callable[[str, str], Any]


@dataclasses.dataclass
class Reply:
    """For more than text: MCP content blocks, or structured output."""

    content: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    structured: Any = None
    is_error: bool = False


def tool_reply(value: object) -> dict[str, Any]:
    if not isinstance(value, Reply):
        return {"content": [{"type": "text", "text": text_of(value)}]}
    content = value.content or [{"type": "text", "text": text_of(value.structured)}]
    return {"content": content, "structured": value.structured, "isError": value.is_error}


def resource_reply(value: object) -> dict[str, Any]:
    if isinstance(value, bytes):
        return {"base64": base64.b64encode(value).decode()}
    return {"text": text_of(value)}


@dataclasses.dataclass
class Registration:
    listing: dict[str, Any]
    function: Function
    signature: Signature
    to_reply: Callable[[Any], object]
    complete: Completer | None


class Server:
    """Each decorator works bare or with arguments. A handler may be async or plain."""

    def __init__(self) -> None:
        self.registrations: list[Registration] = []

    def tool(
        self,
        name_or_function: Function | str | None = None,
        *,
        name: str | None = None,
        description: str | None = None,
        title: str | None = None,
        annotations: dict[str, Any] | None = None,
        output_schema: dict[str, Any] | None = None,
        read_only: bool = False,
        tags: Iterable[str] = (),
    ) -> Function:
        hints = dict(annotations or {}) | ({"title": title} if title else {})
        listing = {
            "kind": "tool",
            "readOnly": bool(hints.pop("readOnlyHint", read_only)),
            "annotations": hints,
            "outputSchema": output_schema,
        }

        def to_reply(value: object) -> object:
            is_structured = output_schema and not isinstance(value, Reply)
            return tool_reply(Reply(structured=value) if is_structured else value)

        if callable(name_or_function):
            self._decorator(name, description, listing, to_reply, None)(name_or_function)
            return name_or_function
        return self._decorator(name_or_function or name, description, listing, to_reply, None)

    add_tool = tool

    def resource(
        self,
        uri: Function | str,
        *,
        name: str | None = None,
        description: str | None = None,
        mime_type: str | None = None,
        complete: Completer | None = None,
        tags: Iterable[str] = (),
    ) -> Function:
        address = uri if isinstance(uri, str) else f"resource://{uri.__name__}"
        listing = {"kind": "resource", "uri": address, "mimeType": mime_type}
        target = name if isinstance(uri, str) else uri
        return self._decorator(target, description, listing, resource_reply, complete)

    def prompt(
        self,
        name: Function | str | None = None,
        *,
        description: str | None = None,
        complete: Completer | None = None,
        tags: Iterable[str] = (),
    ) -> Function:
        return self._decorator(name, description, {"kind": "prompt"}, lambda v: v, complete)

    def _decorator(
        self,
        name: Function | str | None,
        description: str | None,
        listing: dict[str, Any],
        to_reply: Callable[[Any], object],
        complete: Completer | None,
    ) -> Function:
        def register(function: Function) -> Function:
            signature = Signature(function)
            described = listing | {
                "name": name if isinstance(name, str) else function.__name__,
                "description": description or signature.description,
                "inputSchema": signature.schema(),
                "completes": complete is not None,
            }
            self.registrations.append(
                Registration(described, function, signature, to_reply, complete)
            )
            return function

        if name is None or isinstance(name, str):
            return register
        return register(name)
