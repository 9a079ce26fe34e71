"""JSON Schemas from a function's type hints, defaults and docstring, and arguments back."""

import collections.abc
import contextlib
import dataclasses
import datetime
import decimal
import enum
import inspect
import json
import re
import types
import typing
import uuid
from typing import Any, Callable

from countersign.values import to_json

SCALARS: dict[object, dict[str, Any]] = {
    str: {"type": "string"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    type(None): {"type": "null"},
    decimal.Decimal: {"type": ["string", "number"]},
    datetime.date: {"type": "string", "format": "date"},
    datetime.datetime: {"type": "string", "description": "ISO 8601"},
    uuid.UUID: {"type": "string", "format": "uuid"},
}
PARSERS: dict[object, Callable[[str], object]] = {
    int: int,
    float: float,
    bool: lambda text: {"true": True, "false": False}[text.lower()],
    decimal.Decimal: decimal.Decimal,
    datetime.date: datetime.date.fromisoformat,
    datetime.datetime: datetime.datetime.fromisoformat,
    uuid.UUID: uuid.UUID,
}
LISTS = (list, set, frozenset, tuple, collections.abc.Sequence)
MAPS = (dict, collections.abc.Mapping)
MISFITS = (ValueError, TypeError, KeyError, decimal.InvalidOperation)
UNIONS = (typing.Union, types.UnionType)
SECTION = re.compile(r"^(Args|Arguments|Parameters|Returns|Raises):?$|^:(param|return)", re.M)


def is_record(hint: Any) -> bool:
    return dataclasses.is_dataclass(hint) or typing.is_typeddict(hint)


def is_enum(hint: Any) -> bool:
    return inspect.isclass(hint) and issubclass(hint, enum.Enum)


def schema_of(hint: Any) -> dict[str, Any]:
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is typing.Annotated:
        notes = [note for note in parts[1:] if isinstance(note, str)]
        return schema_of(parts[0]) | ({"description": notes[0]} if notes else {})
    if origin in UNIONS:
        return {"anyOf": [schema_of(part) for part in parts]}
    if origin is typing.Literal or is_enum(hint):
        choices = list(parts) or [member.value for member in hint]
        kinds = {type(choice) for choice in choices}
        return (schema_of(kinds.pop()) if len(kinds) == 1 else {}) | {"enum": choices}
    if origin in LISTS:
        is_uniform = parts and (origin is not tuple or parts[-1] is Ellipsis)
        return {"type": "array", "items": schema_of(parts[0]) if is_uniform else {}}
    if origin in MAPS:
        return {"type": "object"} | ({"additionalProperties": schema_of(parts[1])} if parts else {})
    if typing.is_typeddict(hint):
        fields = {name: schema_of(field) for name, field in typing.get_type_hints(hint).items()}
        return {"type": "object", "properties": fields, "required": sorted(hint.__required_keys__)}
    return Signature(hint).schema() if is_record(hint) else dict(SCALARS.get(hint, {}))


def converted(value: Any, hint: Any) -> Any:
    """`value` matches the hint's schema, or is the text of a URI's or a prompt's argument."""
    if value is None or hint is None or value.__class__ is hint:
        return value
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in UNIONS:
        return value if type(value) in parts else first_fitting(value, parts)
    if origin is typing.Annotated:
        return converted(value, parts[0])
    if origin is typing.Literal:
        return value if value in parts else {str(part): part for part in parts}[value]
    if is_enum(hint):
        return {str(member.value): member for member in hint}[str(value)]
    if origin in LISTS:
        is_uniform = parts and (origin is not tuple or parts[-1] is Ellipsis)
        given = container(value, list)
        hints = parts if parts and not is_uniform else [parts[0] if parts else None] * len(given)
        items = [converted(item, part) for item, part in zip(given, hints, strict=True)]
        return items if origin is collections.abc.Sequence else origin(items)
    if origin in MAPS:
        key_hint, item_hint = parts or (None, None)
        pairs = container(value, dict).items()
        return {converted(key, key_hint): converted(item, item_hint) for key, item in pairs}
    if is_record(hint):
        fields, pairs = typing.get_type_hints(hint), container(value, dict).items()
        return hint(**{key: converted(item, fields.get(key)) for key, item in pairs})
    if hint in (str, type(None)):
        raise TypeError(value)
    return PARSERS[hint](str(value)) if hint in PARSERS else value


def container(value: Any, kind: type) -> Any:
    value = json.loads(value) if isinstance(value, str) else value
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def first_fitting(value: Any, hints: tuple[Any, ...]) -> Any:
    for hint in hints:
        with contextlib.suppress(*MISFITS):
            return converted(value, hint)
    raise ValueError(value)


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._docstring = re.sub(r"[ \t]+$", "", inspect.getdoc(function) or "", flags=re.M)
        self._hints = typing.get_type_hints(function, include_extras=True)
        self._parameters = [
            parameter
            for parameter in inspect.signature(function).parameters.values()
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        self.is_async = inspect.iscoroutinefunction(function)
        self.description = SECTION.split(self._docstring)[0].strip()

    def schema(self) -> dict[str, Any]:
        properties = {}
        for parameter in self._parameters:
            schema = schema_of(self._hints.get(parameter.name))
            if description := self._described(parameter.name):
                schema["description"] = description
            if parameter.default is None and "type" in schema:
                schema = {"anyOf": [schema, {"type": "null"}]}
            if parameter.default is not parameter.empty:
                try:
                    schema["default"] = json.loads(to_json(parameter.default))
                except (TypeError, ValueError):
                    pass  # A sentinel, or a dataclass's factory.
            properties[parameter.name] = schema
        required = [p.name for p in self._parameters if p.default is p.empty]
        schema = {"type": "object", "properties": properties, "additionalProperties": False}
        return schema | ({"required": required} if required else {})

    def arguments(self, given: dict[str, Any]) -> dict[str, Any]:
        """Without those that Countersign added to the schema, such as `connection`."""
        arguments = {}
        for name in (parameter.name for parameter in self._parameters if parameter.name in given):
            try:
                arguments[name] = converted(given[name], self._hints.get(name))
            except MISFITS:
                raise ValueError(f"The argument {name} cannot be {given[name]!r}.") from None
        return arguments

    def _described(self, name: str) -> str:
        """From an `Args:` section or a `:param name:` line, with its indented continuation."""
        pattern = rf"^( +|(?=:))(?::param (?:\S+ )?)?{name}(?: \(.*\))?: (.*(?:\n\1 +.*)*)"
        match = re.search(pattern, self._docstring, re.M)
        return " ".join(match[2].split()) if match else ""
