"""The steps of a flow. Each has the name of a Session method, and that method's arguments as its keys."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    model_validator,
)

from screenlore.automation.agent.options import DEFAULT_STEPS
from screenlore.automation.arguments import match_of, setting_of
from screenlore.automation.assertions.states import ControlState
from screenlore.automation.assertions.text import DEFAULT_HOLD
from screenlore.automation.flows.variables import NAME
from screenlore.automation.session import Session
from screenlore.automation.steps.gestures import existing_file, scroll_direction
from screenlore.automation.steps.reading import compile_pattern
from screenlore.core.errors import ExpectationUnmet, InputError
from screenlore.core.geometry import parse_box
from screenlore.core.images import load_image
from screenlore.core.keys import parse_chord
from screenlore.core.limits import MAX_QUERY_CHARS, MAX_TASK_CHARS
from screenlore.screens.browser.urls import page_url
from screenlore.screens.text import runs_and_keys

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


def _wanted(value: Any) -> str | Path:
    if isinstance(value, dict) and set(value) == {"image"} and isinstance(value["image"], str):
        return Path(value["image"].replace("\\", "/"))
    if not isinstance(value, str):
        raise ValueError("it must be text, or a crop as {image: FILE}; quote text that holds a colon")
    if len(value) > MAX_QUERY_CHARS:
        raise ValueError(f"it is over {MAX_QUERY_CHARS:,} characters long")
    return _not_blank(value)


def _place(value: Any) -> str | Path | tuple[float, ...]:
    if isinstance(value, str | dict):
        return _wanted(value)
    try:
        return match_of(value).point
    except InputError:
        raise ValueError("it must be text, or a point [x, y]; quote text that holds a colon") from None


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Words = Annotated[str, Field(max_length=MAX_QUERY_CHARS), AfterValidator(_not_blank)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Wanted = Annotated[str | Path, PlainValidator(_wanted)]
Within = Annotated[str | tuple[float, ...] | None, PlainValidator(_region)]


class Step(BaseModel):
    """`bare` is the key that `- name: value` fills."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    name: ClassVar[str]
    bare: ClassVar[str | None] = None
    may_be_empty: ClassVar[tuple[str, ...]] = ("text", "keys", "pattern")

    timeout: Seconds | None = None

    def texts(self) -> list[str]:
        return [item for _, value in self for item in as_list(value) if isinstance(item, str)]

    def filled(self, fill: Callable[[str], str]) -> Self:
        """A copy with `fill` applied to each text."""

        def apply(key: str, value: object) -> object:
            if isinstance(value, list):
                return [apply(key, item) for item in value]
            if not isinstance(value, str):
                return value
            if not (text := fill(value)).strip() and key not in self.may_be_empty:
                raise InputError(f"{value} is empty, so {self.name} has no {key}. Give it a value.")
            return text

        return self.model_copy(update={key: apply(key, value) for key, value in self})

    def prepared(self, folder: Path) -> Self:
        """A copy with paths resolved against `folder`. Raises any error that needs no screen to find."""
        crops = {key: folder / value for key, value in self if isinstance(value, Path)}
        for crop in crops.values():
            load_image(crop)
        return self.model_copy(update=crops)

    def run(self, session: Session) -> object:
        return getattr(session, self.name)(**vars(self))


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
    target: Annotated[str | Path | tuple[float, ...], PlainValidator(_place)]

    @model_validator(mode="before")
    @classmethod
    def _image_is_the_target(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if "image" not in keys or "target" in keys:
            return keys
        return {"target": {"image": keys["image"]}} | {key: keys[key] for key in keys.keys() - {"image"}}


class Click(_Pointed):
    name = "click"


class DoubleClick(_Pointed):
    name = "double_click"


class RightClick(_Pointed):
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
        BeforeValidator(as_list),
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
    variable: str = Field(alias="as", pattern=f"^{NAME}$")
    label: Words | None = None
    pattern: str | None = None
    secret: bool = False

    def prepared(self, folder: Path) -> Self:
        if self.pattern:
            compile_pattern(self.pattern)
        return self

    def run(self, session: Session) -> str:
        return session.read(
            self.label, pattern=self.pattern, secret=self.secret, within=self.within, timeout=self.timeout
        )


class Do(Step):
    name = "do"
    bare = "task"
    task: Annotated[str, Field(max_length=MAX_TASK_CHARS), AfterValidator(_not_blank)]
    max_steps: int = Field(default=DEFAULT_STEPS, ge=1)
    max_tokens: int | None = Field(default=None, ge=1)


STEPS: dict[str, type[Step]] = {
    step.name: step
    for step in (
        *(
            Click,
            DoubleClick,
            RightClick,
            Hover,
            Drag,
            Type,
            Press,
            Select,
            Set,
            Upload,
            Scroll,
            ScrollTo,
            GoTo,
        ),
        *(GoBack, Rotate, Expect, ExpectAbsent, ExpectState, Wait, WaitUntilGone, Check, Read, Do),
    )
}
