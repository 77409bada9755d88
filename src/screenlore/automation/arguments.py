"""What callers pass to a session's steps."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from PIL import Image

from screenlore.core.answers import LocateAnswer, Match
from screenlore.core.errors import InputError, TargetAbsent, TargetAmbiguous
from screenlore.core.geometry import parse_point
from screenlore.core.keys import parse_chord
from screenlore.core.limits import MAX_TASK_CHARS


@dataclass(frozen=True)
class Crop:
    """A picture of a target, and where it stands among others like it, as in "right of Washer"."""

    image: str | os.PathLike[str] | Image.Image
    where: str = ""


# Words, or a crop of the thing: a path that is no str, a Pillow image or a Crop.
Wanted: TypeAlias = str | os.PathLike[str] | Image.Image | Crop
Pointable: TypeAlias = Wanted | LocateAnswer | Match | Sequence[float]

_SETTINGS = dict.fromkeys(("checked", "on", "true"), True) | dict.fromkeys(
    ("unchecked", "off", "false"), False
)


def text_of(value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"This step takes text, not {type(value).__name__}. Pass a str.")
    return value


def words_of(value: object) -> str:
    if not (text := text_of(value)).strip():
        raise InputError("What to look for is empty. Give the words that should show.")
    return text


def setting_of(value: object) -> bool | float:
    """Parse the `to` of a `set` step: checked or not, or a number."""
    if isinstance(value, bool):
        return value
    if (word := str(value).strip().lower()) in _SETTINGS:
        return _SETTINGS[word]
    with suppress(ValueError):
        if math.isfinite(number := float(word)):
            return number
    raise InputError(f"Cannot set a control to {value!r}. Give checked, unchecked or a number.")


def modifiers_of(value: str | None) -> tuple[str, ...]:
    keys = parse_chord(text_of(value)) if value else ()
    if not set(keys) <= {"Alt", "Control", "Meta", "Shift"}:
        raise InputError(f"{value!r} is not a modifier. Use Ctrl, Shift, Alt or Meta, as in Ctrl+Shift.")
    return keys


def png_path(value: str | os.PathLike[str]) -> Path:
    if (path := Path(value)).suffix.lower() != ".png":
        raise InputError(f"A stored picture is a PNG file, which {path.name} is not. Name one.")
    return path


def task_of(value: object) -> str:
    if not 0 < len(task := text_of(value).strip()) <= MAX_TASK_CHARS:
        raise InputError(
            f"A task is 1 to {MAX_TASK_CHARS:,} characters long. Say what to do, in a few sentences."
        )
    return task


def match_of(place: LocateAnswer | Match | Sequence[float]) -> Match:
    if isinstance(place, Match):
        return place
    if isinstance(place, LocateAnswer):
        if not place:
            raise TargetAbsent("That answer is absent, so there is nothing to point at.")
        if place.ambiguous:
            raise TargetAmbiguous("That answer is ambiguous. Pass one of its matches.")
        return place.matches[0]
    try:
        return Match(parse_point(place))
    except InputError:
        raise InputError(f"A target is text, a point (x, y) or what find returned, not {place!r}.") from None


def describe_place(place: Pointable) -> str:
    if isinstance(place, Crop):
        return describe_place(Path(place.image) if isinstance(place.image, str) else place.image)
    if isinstance(place, os.PathLike | Image.Image):
        return Path(place).name if isinstance(place, os.PathLike) else "the image"
    return str(place.matches[0] if isinstance(place, LocateAnswer) and place else place)
