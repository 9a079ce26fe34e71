"""Values on their way between Python and Countersign's JSON."""

import contextlib
import dataclasses
import datetime
import decimal
import enum
import functools
import json
import math
import pathlib
import re
import uuid
from collections.abc import Sequence
from typing import Any

DECIMAL_TYPE = re.compile(r"(numeric|decimal|number)\b", re.IGNORECASE)
INTEGER_TYPE = re.compile(r"(u?(big)?int(eger|8)?)\b", re.IGNORECASE)


def plain(value: object) -> object:
    """What stands in JSON for a value that it has no form of."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, uuid.UUID | pathlib.PurePath | datetime.timedelta):
        return str(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


to_json = json.JSONEncoder(
    separators=(",", ":"), default=plain, allow_nan=False, ensure_ascii=False
).encode


def text_of(value: object) -> str:
    return value if isinstance(value, str) else to_json(value)


def bindable(params: Sequence[object] | None) -> list[object]:
    if isinstance(params, str | bytes | dict):
        raise TypeError("params must be a list, with one value for each ?.")
    return [bindable_value(value) for value in params or []]


def bindable_value(value: object) -> object:
    if isinstance(value, bytes | bytearray | memoryview):
        raise TypeError("bytes cannot be bound. Pass value.hex(), and decode it in the SQL.")
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    # As SQL writes it, so that it compares with stored text.
    return value.isoformat(" ") if isinstance(value, datetime.datetime) else value


@functools.lru_cache(maxsize=256)
def exact_type_of(column_type: str) -> type | None:
    if DECIMAL_TYPE.match(column_type):
        return decimal.Decimal
    return int if INTEGER_TYPE.match(column_type) else None


def with_exact_numbers(result: dict[str, Any]) -> dict[str, Any]:
    """JSON carries decimals and huge integers as text. Python has types for them."""
    for column, exact_type in enumerate(map(exact_type_of, result.pop("column_types", ()))):
        if exact_type is None:
            continue
        to_convert: tuple[type, ...] = (str,) if exact_type is int else (str, int, float)
        for row in result["rows"]:
            if isinstance(row[column], to_convert):
                # SQLite lets any column hold any text.
                with contextlib.suppress(ValueError, decimal.InvalidOperation):
                    row[column] = exact_type(str(row[column]))
    return result
