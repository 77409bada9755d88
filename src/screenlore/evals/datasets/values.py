"""The values of one row, whether JSON typed them or a person typed them as text."""

from __future__ import annotations

import json
import math
import re
from typing import Any, TypeVar

from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point, Size
from screenlore.core.limits import MAX_IMAGE_PIXELS
from screenlore.core.spreadsheets import parse_decimal, split_numbers, thousand_or_decimal

WordT = TypeVar("WordT", bound=str)

MAX_SHAPES = 10_000

_LARGEST = 2**53
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")


def text(row: Record, key: str, default: str | None = None) -> str:
    """With no `default`, the row must state it."""
    value = row.get(key)
    if isinstance(value, (list, dict)):
        raise InputError(f"{key} must be one piece of text. If it holds brackets, put it in quotes.")
    stated = "" if value is None else str(value).strip()
    if not stated and default is None:
        raise InputError(f"{key} is missing. Add it.")
    return stated or default or ""


def word(row: Record, key: str, known: tuple[WordT, ...], default: str | None = None) -> WordT:
    stated = text(row, key, default).lower()
    for candidate in known:
        if candidate == stated:
            return candidate
    raise InputError(f"{key} cannot be {stated[:40]!r}. {did_you_mean(stated, filter(None, known))}")


def flag(row: Record, key: str) -> bool:
    return word(row, key, (*_YES, *_NO), "no") in _YES


def unpacked(value: Any) -> Any:
    """A list or a mapping that a spreadsheet's cell holds as JSON; anything else as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def texts(row: Record, key: str) -> tuple[str, ...]:
    """A list, or text with | between its parts."""
    value = unpacked(row.get(key))
    parts = value if isinstance(value, list) else text({key: value}, key, "").split("|")
    return tuple(filter(None, (text({key: part}, key, "") for part in parts)))


def numbers(value: Any, key: str) -> list[float]:
    """A list, a list of pairs, or text such as "10, 20, 90, 44"."""
    return [_number(part, key) for part in _parts(value)]


def _parts(value: Any) -> list[Any]:
    parts = unpacked(value)
    if isinstance(parts, str):
        return split_numbers(parts)
    if not isinstance(parts, list):
        return [parts]
    if parts and all(isinstance(part, list) for part in parts):
        return [number for part in parts for number in part]
    return parts


def _refuse_grouping(value: Any, key: str, first: int = 0) -> None:
    """A count, a size or a far edge typed as 1.200 is more likely a thousand than a decimal, in any file."""
    for part in _parts(value)[first:]:
        if isinstance(part, str) and re.fullmatch(r"[1-9]\.\d{3}", part):
            raise InputError(thousand_or_decimal(part, key))


def _number(value: Any, key: str) -> float:
    if type(value) is int and abs(value) < _LARGEST:  # the common case, worth a fast path
        return float(value)
    try:
        number = parse_decimal(value, key) if isinstance(value, str) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not abs(number) < _LARGEST or isinstance(value, bool):
        raise InputError(
            f"{key} holds {str(value)[:40]!r}, which is not a number. Write numbers as in 120.5."
        )
    return number


def exactly(count: int, value: Any, key: str, shape: str) -> list[float]:
    if value is None or value == "":
        raise InputError(f"{key} is missing. Add it, as {shape}.")
    found = numbers(value, key)
    if len(found) != count:
        raise InputError(f"{key} has {len(found)} numbers. Write it as {shape}.")
    return found


def whole(value: Any, key: str) -> int:
    _refuse_grouping(value, key)
    (number,) = exactly(1, value, key, "a whole number")
    if number < 0 or not number.is_integer():
        raise InputError(f"{key} is {number:g}. Write a whole number from 0.")
    return int(number)


def box(value: Any, key: str) -> Box:
    _refuse_grouping(value, key, first=2)
    found = Box(*exactly(4, value, key, "[x1, y1, x2, y2] in pixels"))
    if found.width <= 0 or found.height <= 0:
        raise InputError(f"{key} has no area. Write its corners, [x1, y1, x2, y2], not a width and a height.")
    return found


def polygon(value: Any, key: str) -> tuple[Point, ...]:
    flat = numbers(value, key)
    if len(flat) < 6 or len(flat) % 2:
        raise InputError(f"{key} has {len(flat)} numbers. Write x and y for each of three corners or more.")
    return tuple(map(Point, flat[::2], flat[1::2]))


def box_around(corners: tuple[Point, ...]) -> Box:
    return Box.around(Box(*corner, *corner) for corner in corners)


def size(value: Any, key: str) -> Size | None:
    if value is None or value == "":
        return None
    _refuse_grouping(value, key)
    width, height = exactly(2, value, key, "[width, height] in pixels")
    if min(width, height) < 1:
        raise InputError(f"{key} has no area. Write it as [width, height] in pixels.")
    if width * height > MAX_IMAGE_PIXELS:
        raise InputError(f"{key} is over {MAX_IMAGE_PIXELS:,} pixels. Write it as [width, height].")
    return Size(int(width), int(height))


def listed(row: Record, key: str) -> list[Any]:
    value = unpacked(row.get(key))
    if not isinstance(value, list):
        raise InputError(f"{key} must be a list. Write [] if there are none.")
    if len(value) > MAX_SHAPES:
        raise InputError(f"{key} lists over {MAX_SHAPES:,}. Crop the image into several.")
    return value
