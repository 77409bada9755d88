"""The steps of a flow. Each has the name of a Session method, and that method's arguments as its keys."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from screenlore.automation.agent.options import DEFAULT_STEPS
from screenlore.automation.arguments import Crop, match_of, modifiers_of, png_path, setting_of
from screenlore.automation.assertions.states import ControlState
from screenlore.automation.assertions.text import DEFAULT_HOLD
from screenlore.automation.flows.variables import NAME
from screenlore.automation.steps.gestures import existing_file, scroll_direction
from screenlore.automation.steps.reading import compile_pattern
from screenlore.core.errors import ExpectationUnmet, InputError
from screenlore.core.geometry import parse_box, parse_point
from screenlore.core.images import load_image
from screenlore.core.keys import parse_chord
from screenlore.core.limits import MAX_QUERY_CHARS, MAX_TASK_CHARS
from screenlore.query.phrases import tidy
from screenlore.screens.browser.urls import page_url
from screenlore.screens.text import runs_and_keys

if TYPE_CHECKING:
    from screenlore.automation.session import Session

_NESTED = ("steps", "otherwise")
_TEXT = {"type": "string"}
_CROP = {
    "type": "object",
    "properties": {"image": _TEXT, "where": _TEXT},
    "required": ["image"],
    "additionalProperties": False,
}
_DEGREES = {str(degrees): degrees for degrees in (0, 90, 180, 270)}


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def _region(value: Any) -> str | tuple[float, ...]:
    if isinstance(value, str):
        return _not_blank(value)
    try:
        return parse_box(value)
    except InputError:
        raise ValueError(
            "it must be text, or a box [x1, y1, x2, y2] with the top left corner first"
        ) from None


def _wanted(value: Any) -> str | Crop:
    is_crop = isinstance(value, dict) and {"image"} <= set(value) <= {"image", "where"}
    if is_crop and all(isinstance(text, str) for text in value.values()):
        return Crop(Path(value["image"].replace("\\", "/")), value.get("where", ""))
    if not isinstance(value, str):
        raise ValueError("it must be text, or a crop as {image: FILE}; quote text that holds a colon")
    if len(value) > MAX_QUERY_CHARS:
        raise ValueError(f"it is over {MAX_QUERY_CHARS:,} characters long")
    return _not_blank(value)


def _place(value: Any) -> str | Crop | tuple[float, ...]:
    if isinstance(value, str | dict):
        return _wanted(value)
    try:
        return match_of(value).point
    except InputError:
        raise ValueError("it must be text, or a point [x, y]; quote text that holds a colon") from None


def _offset(value: Any) -> tuple[float, ...]:
    try:
        return parse_point(value)
    except InputError:
        raise ValueError("it must be [dx, dy], in pixels to the right and down") from None


def _numbers(count: int) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "number"}, "minItems": count, "maxItems": count}


def _written_as(*forms: dict[str, Any]) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": [_TEXT, *forms]})


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Words = Annotated[str, Field(max_length=MAX_QUERY_CHARS), AfterValidator(_not_blank)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Wanted = Annotated[str | Crop, PlainValidator(_wanted), _written_as(_CROP)]
Within = Annotated[str | tuple[float, ...] | None, PlainValidator(_region), _written_as(_numbers(4))]
Name = Annotated[str, Field(pattern=f"^{NAME}$")]
Steps = list[Any]  # `syntax` reads them


class Step(BaseModel):
    """`bare` is the key that `- name: value` fills."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    name: ClassVar[str]
    bare: ClassVar[str | None] = None
    may_be_empty: ClassVar[tuple[str, ...]] = ("text", "keys", "pattern", "equals", "value")

    timeout: Seconds | None = None

    def texts(self) -> list[str]:
        """All that may hold a variable."""
        items = (item for key, value in self if key not in _NESTED for item in as_list(value))
        texts = (item.where if isinstance(item, Crop) else item for item in items)
        return [text for text in texts if isinstance(text, str)]

    def filled(self, fill: Callable[[str], str]) -> Self:
        """A copy with `fill` applied to each text."""

        def apply(key: str, value: object) -> object:
            if isinstance(value, Crop):
                return replace(value, where=fill(value.where))
            if isinstance(value, list) and key not in _NESTED:
                return [apply(key, item) for item in value]
            if not isinstance(value, str):
                return value
            if not (text := fill(value)).strip() and key not in self.may_be_empty:
                raise InputError(f"{value} is empty, so {self.name} has no {key}. Give it a value.")
            return text

        return self.model_copy(update={key: apply(key, value) for key, value in self})

    def prepared(self, folder: Path) -> Self:
        """A copy with paths resolved against `folder`. Raises any error that needs no screen to find."""
        crops = {
            key: replace(crop, image=folder / str(crop.image)) for key, crop in self if isinstance(crop, Crop)
        }
        for crop in crops.values():
            load_image(crop.image)
        return self.model_copy(update=crops)

    def run(self, session: Session) -> object:
        return getattr(session, self.name)(**{key: value for key, value in self if key != "variable"})


class _Narrowed(Step):
    within: Within = None


class _Aimed(_Narrowed):
    bare: ClassVar[str | None] = "target"
    target: Words


class _AboutText(_Narrowed):
    bare = "text"
    may_be_empty = ()
    text: Words


class _Forcible(_Narrowed):
    force: bool = False


class _Pointed(_Forcible):
    bare = "target"
    target: Annotated[str | Crop | tuple[float, ...], PlainValidator(_place), _written_as(_CROP, _numbers(2))]
    offset: Annotated[tuple[float, ...] | None, PlainValidator(_offset), _written_as(_numbers(2))] = None

    @model_validator(mode="before")
    @classmethod
    def _image_is_the_target(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if "image" not in keys or "target" in keys:
            return keys
        crop = {key: keys[key] for key in ("image", "where") if key in keys}
        return {"target": crop} | {key: keys[key] for key in keys.keys() - crop.keys()}


class Click(_Pointed):
    name = "click"
    modifiers: Annotated[
        str | None,
        BeforeValidator(lambda keys: "+".join(map(str, as_list(keys)))),
        _written_as({"type": "array"}),
    ] = None

    def prepared(self, folder: Path) -> Self:
        modifiers_of(self.modifiers)
        return super().prepared(folder)


class DoubleClick(Click):
    name = "double_click"


class RightClick(Click):
    name = "right_click"


class Hover(_Pointed):
    name = "hover"


class ScrollTo(_Aimed):
    name = "scroll_to"


class Expect(_AboutText):
    name = "expect"


class ExpectAbsent(_AboutText):
    name = "expect_absent"
    hold: Seconds = DEFAULT_HOLD


class WaitUntilGone(_AboutText):
    name = "wait_until_gone"


class ExpectState(_Aimed):
    name = "expect_state"
    bare = None
    state: ControlState


class ExpectValue(_Aimed):
    name = "expect_value"
    bare = None
    equals: str


class ExpectImage(_Narrowed):
    name = "expect_image"
    bare = "image"
    image: Words
    ignore: Annotated[list[Within], BeforeValidator(as_list), _written_as({"type": "array"})] = []
    update: bool = False

    def prepared(self, folder: Path) -> Self:
        return self.model_copy(update={"image": str(png_path(folder / self.image.replace("\\", "/")))})


class WaitForDownload(Step):
    name = "wait_for_download"
    bare = "named"
    named: Words = "*"
    folder: Words | None = None
    variable: Name | None = Field(default=None, alias="as")

    def prepared(self, folder: Path) -> Self:
        watched = self.folder and re.sub(r"^~(?=/|$)", lambda _: str(Path.home()), self.folder)
        return self.model_copy(update={"folder": watched and str(folder / watched)})


class Set(_Aimed):
    name = "set"
    bare = None
    to: str

    def prepared(self, folder: Path) -> Self:
        setting_of(self.to)
        return self


class Drag(_Forcible):
    name = "drag"
    source: Wanted = Field(alias="from")
    to: Wanted


class Type(_Forcible):
    name = "type"
    bare = "text"
    text: str
    into: Words | None = None
    clear: bool = False
    secret: bool = False

    def prepared(self, folder: Path) -> Self:
        runs_and_keys(self.text)
        return self


class Press(Step):
    name = "press"
    bare = "keys"
    keys: str
    times: int = Field(default=1, ge=1, le=1000)

    def prepared(self, folder: Path) -> Self:
        parse_chord(self.keys)
        return self


class Select(_Forcible):
    name = "select"
    option: Words
    into: Words = Field(validation_alias=AliasChoices("into", "from"))


class Upload(_Narrowed):
    name = "upload"
    files: Annotated[
        list[Words],
        BeforeValidator(as_list, json_schema_input_type=str | list[str]),
        Field(min_length=1, validation_alias=AliasChoices("files", "file")),
    ]
    into: Words

    def prepared(self, folder: Path) -> Self:
        files = [str(existing_file(folder / file.replace("\\", "/"))) for file in self.files]
        return self.model_copy(update={"files": files})


class Scroll(_Narrowed):
    name = "scroll"
    bare = "direction"
    direction: str = "down"
    pixels: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    over: Words | None = None

    def prepared(self, folder: Path) -> Self:
        scroll_direction(self.direction)
        return self


class GoTo(Step):
    name = "go_to"
    bare = "url"
    url: str

    def prepared(self, folder: Path) -> Self:
        return self.model_copy(update={"url": page_url(self.url, folder)})


class GoBack(Step):
    name = "go_back"


class Rotate(Step):
    name = "rotate"
    bare = "degrees"
    degrees: Annotated[Literal[0, 90, 180, 270], BeforeValidator(lambda text: _DEGREES.get(str(text), text))]


class Wait(_Narrowed):
    name = "wait"

    def run(self, session: Session) -> object:
        if (status := super().run(session)) == "busy":
            raise ExpectationUnmet(
                "The screen never stopped moving. Narrow the wait with within, or drop it."
            )
        return status


class Check(_Narrowed):
    name = "check"
    bare = "question"
    question: Words


class Read(_Narrowed):
    name = "read"
    variable: Name = Field(alias="as")
    label: Words | None = None
    pattern: str | None = None
    secret: bool = False

    def prepared(self, folder: Path) -> Self:
        if self.pattern:
            compile_pattern(self.pattern)
        return self


class ReadTable(_Narrowed):
    name = "table"
    variable: Name = Field(alias="as")
    query: Words | None = None
    scroll: bool | None = None


class Include(Step):
    """Take the steps of another flow."""

    name = "include"
    bare = "file"
    file: Words
    vars: dict[str, str] = {}

    def texts(self) -> list[str]:
        return list(self.vars.values())


class If(_Narrowed):
    """Take some steps only if a text or a target shows, or if a value is as stated."""

    name = "if"
    shows: Words | None = None
    absent: Words | None = None
    value: str | None = None
    equals: str | None = None
    hold: Seconds = DEFAULT_HOLD
    steps: Steps
    otherwise: Steps = Field(default=[], alias="else")

    def prepared(self, folder: Path) -> Self:
        conditions = [each for each in (self.shows, self.absent, self.value) if each is not None]
        if len(conditions) != 1 or (self.value is None) != (self.equals is None):
            raise InputError("if takes one condition: shows, absent, or value with equals.")
        return self

    def run(self, session: Session) -> bool:
        if text := self.shows or self.absent:
            is_there = session.shows(text, within=self.within, timeout=self.timeout, hold=self.hold)
            return is_there == bool(self.shows)
        return tidy(self.value or "") == tidy(self.equals or "")


class ForEach(Step):
    """Take some steps once for each row of a CSV file or of a table that was read, or each item of a list."""

    name = "for_each"
    rows: Words | list[str | dict[str, str]] = Field(alias="in")
    item: Name = Field(default="item", alias="as")
    steps: Steps

    @property
    def table(self) -> str | None:
        """The variable that it goes through, if `in` is one alone."""
        found = re.fullmatch(rf"\$\{{({NAME})\}}", self.rows) if isinstance(self.rows, str) else None
        return found[1] if found else None

    def texts(self) -> list[str]:
        rows = (row.values() if isinstance(row, dict) else [row] for row in as_list(self.rows))
        return [text for row in rows for text in row]


class Do(Step):
    name = "do"
    bare = "task"
    task: Annotated[str, Field(max_length=MAX_TASK_CHARS), AfterValidator(_not_blank)]
    max_steps: int = Field(default=DEFAULT_STEPS, ge=1)
    max_tokens: int | None = Field(default=None, ge=1)


_KINDS: tuple[type[Step], ...] = (
    Click, DoubleClick, RightClick, Hover, Drag, Type, Press, Select, Set, Upload, Scroll, ScrollTo, GoTo,
    GoBack, Rotate, Expect, ExpectAbsent, ExpectState, ExpectValue, ExpectImage, Wait, WaitUntilGone,
    WaitForDownload, Check, Read, ReadTable, Include, If, ForEach, Do,
)  # fmt: skip
STEPS = {kind.name: kind for kind in _KINDS}
