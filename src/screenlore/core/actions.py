"""Everything that a person's step or a model's reply can ask for.

Points are in pixels of the frame; a point of None means "where the pointer is".
Keys carry the names of `core.keys`.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal, TypeAlias, get_args

from screenlore.core.files import Record
from screenlore.core.geometry import Point, coordinates_json

Button: TypeAlias = Literal["left", "right", "middle"]
Platform: TypeAlias = Literal["browser", "desktop", "mobile"]


@dataclass(frozen=True)
class Click:
    name: ClassVar[str] = "click"
    point: Point | None = None
    button: Button = "left"
    count: int = 1


@dataclass(frozen=True)
class LongPress:
    name: ClassVar[str] = "long_press"
    point: Point
    seconds: float = 1.0


@dataclass(frozen=True)
class Hover:
    name: ClassVar[str] = "hover"
    point: Point


@dataclass(frozen=True)
class MouseDown:
    name: ClassVar[str] = "mouse_down"
    point: Point | None = None
    button: Button = "left"


@dataclass(frozen=True)
class MouseUp:
    name: ClassVar[str] = "mouse_up"
    point: Point | None = None
    button: Button = "left"


@dataclass(frozen=True)
class Drag:
    """Pick up, carry and drop."""

    name: ClassVar[str] = "drag"
    start: Point | None
    end: Point


@dataclass(frozen=True)
class Swipe:
    """A finger's quick stroke: the content follows it."""

    name: ClassVar[str] = "swipe"
    start: Point
    end: Point


@dataclass(frozen=True)
class Scroll:
    """Bring into view what lies `dx` frame pixels to the right and `dy` below."""

    name: ClassVar[str] = "scroll"
    dx: float = 0.0
    dy: float = 0.0
    point: Point | None = None

    @property
    def direction(self) -> str:
        if abs(self.dx) > abs(self.dy):
            return "right" if self.dx > 0 else "left"
        return "down" if self.dy > 0 else "up"


@dataclass(frozen=True)
class Type:
    """Type into whatever has the focus. Each newline presses Enter."""

    name: ClassVar[str] = "type"
    text: str


@dataclass(frozen=True)
class Press:
    """Press the keys in order and release them in reverse."""

    name: ClassVar[str] = "press"
    keys: tuple[str, ...]
    repeat: int = 1


@dataclass(frozen=True)
class KeyDown:
    name: ClassVar[str] = "key_down"
    keys: tuple[str, ...]


@dataclass(frozen=True)
class KeyUp:
    name: ClassVar[str] = "key_up"
    keys: tuple[str, ...]


@dataclass(frozen=True)
class SystemButton:
    """A button of the device or the browser, outside the app."""

    name: ClassVar[str] = "system_button"
    button: Literal["back", "home", "recent", "menu"]


@dataclass(frozen=True)
class Rotate:
    """Turn a device to this many degrees from its natural way up."""

    name: ClassVar[str] = "rotate"
    degrees: Literal[0, 90, 180, 270]


@dataclass(frozen=True)
class Launch:
    name: ClassVar[str] = "launch"
    app: str


@dataclass(frozen=True)
class Navigate:
    name: ClassVar[str] = "navigate"
    url: str
    new_tab: bool = False


@dataclass(frozen=True)
class SelectOption:
    """Choose, counting from 0, from the native list that has the focus."""

    name: ClassVar[str] = "select_option"
    index: int


@dataclass(frozen=True)
class Upload:
    """Click at `point`, and give these files to the file chooser that opens."""

    name: ClassVar[str] = "upload"
    point: Point
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Wait:
    name: ClassVar[str] = "wait"
    seconds: float | None = None


@dataclass(frozen=True)
class Screenshot:
    name: ClassVar[str] = "screenshot"


@dataclass(frozen=True)
class GetUrl:
    name: ClassVar[str] = "get_url"


@dataclass(frozen=True)
class TakeNote:
    name: ClassVar[str] = "take_note"
    text: str


@dataclass(frozen=True)
class Tell:
    """Give the user an answer; the task may go on."""

    name: ClassVar[str] = "tell"
    text: str


@dataclass(frozen=True)
class CallUser:
    name: ClassVar[str] = "call_user"
    text: str = ""


@dataclass(frozen=True)
class Finish:
    name: ClassVar[str] = "finish"
    text: str = ""
    success: bool = True


@dataclass(frozen=True)
class Shell:
    """Some models ask for a shell. No screen gives one; the type exists so that the refusal can say why."""

    name: ClassVar[str] = "shell"
    command: str


PointerAction: TypeAlias = Click | LongPress | Hover | MouseDown | MouseUp | Drag | Swipe | Scroll
KeyboardAction: TypeAlias = Type | Press | KeyDown | KeyUp
AppAction: TypeAlias = SystemButton | Rotate | Launch | Navigate | SelectOption | Upload
# These are addressed to whoever runs the model, and never reach a screen.
AgentAction: TypeAlias = Wait | Screenshot | GetUrl | TakeNote | Tell | CallUser | Finish | Shell
Action: TypeAlias = PointerAction | KeyboardAction | AppAction | AgentAction

_BY_NAME: dict[str, type[Action]] = {kind.name: kind for kind in get_args(Action)}


def action_to_json(action: Action) -> Record:
    def plain(value: Any) -> Any:
        if isinstance(value, Point):
            return coordinates_json(value)
        return list(value) if isinstance(value, tuple) else value

    return {"action": action.name} | {item.name: plain(getattr(action, item.name)) for item in fields(action)}


def action_from_json(record: Record) -> Action:
    def typed(key: str, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return Point(*value) if key in ("point", "start", "end") else tuple(value)

    arguments = {key: typed(key, value) for key, value in record.items() if key != "action"}
    return _BY_NAME[record["action"]](**arguments)
