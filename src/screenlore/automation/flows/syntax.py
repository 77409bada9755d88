"""From a flow file to typed settings and steps. Every error names its line."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from screenlore.automation.deadline import DEFAULT_TIMEOUT
from screenlore.automation.flows.steps import STEPS, Include, Seconds, Step, Words, as_list
from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import Format, read_text
from screenlore.core.limits import MAX_YAML_NODES
from screenlore.core.yaml_text import Document, Place, parse_yaml, read_yaml
from screenlore.screens.browser.options import BrowserName, DialogPolicy

FLOW = Format("flow", version=1)

ModelT = TypeVar("ModelT", bound=BaseModel)

_DEEPEST_INCLUDE = 16
_SHAPES = {
    "string_type": "must be one text; quote it if it holds a colon or brackets",
    "list_type": "must be a list",
    "dict_type": "must be a mapping of names to values",
    "bool_parsing": "must be true or false",
    "float_parsing": "must be a number, such as 2.5",
    "string_pattern_mismatch": "must be a name of letters, digits and underscores",
}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    version: int
    name: str | None = None
    screen: Words | None = None
    launch: Words | list[str] | None = None
    browser: BrowserName = "chromium"
    viewport: Annotated[
        str,
        BeforeValidator(
            lambda size: "x".join(map(str, as_list(size))), json_schema_input_type=str | list[int]
        ),
    ] = "1280x800"
    scale: float = 1.0
    storage_state: Words | None = None
    icons: Words | None = None
    dialogs: DialogPolicy = "show"
    timeout: Seconds = DEFAULT_TIMEOUT
    scroll: bool = True
    vars: dict[str, str] = {}
    secrets: Annotated[list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str])] = []
    steps: list[Any]


@dataclass(frozen=True, eq=False)
class Entry:
    """A step, and where it is written. `body` is what it holds or includes, and `otherwise` its `else`."""

    document: Document
    place: Place
    step: Step
    body: tuple[Entry, ...] = ()
    otherwise: tuple[Entry, ...] = ()
    included: Flow | None = None

    @property
    def line(self) -> int:
        return self.document.line(self.place)

    def walk(self) -> Iterator[Entry]:
        yield self
        for inner in (*self.body, *self.otherwise):
            yield from inner.walk()


@dataclass(frozen=True)
class Flow:
    document: Document
    settings: Settings
    entries: tuple[Entry, ...]

    @property
    def folder(self) -> Path:
        return self.document.path.parent

    def walk(self) -> Iterator[Entry]:
        return (inner for entry in self.entries for inner in entry.walk())

    def included(self) -> list[Flow]:
        return [entry.included for entry in self.walk() if entry.included]


def read_flow(path: Path) -> Flow:
    flow = flow_of(read_yaml(path, "flow"))
    if not flow.entries:
        raise flow.document.error(("steps",), "the flow has no steps. Add one, as in '- click: Save'.")
    return flow


def flow_of(document: Document) -> Flow:
    """It may have no steps yet."""
    return _Reader().flow(document)


class _Reader:
    def __init__(self) -> None:
        self._open: list[Path] = []
        self._entries_read = 0

    def flow(self, document: Document) -> Flow:
        if not isinstance(document.value, dict):
            raise document.error((), "this is not a flow. One has a 'screen:' and a list of 'steps:'.")
        record = FLOW.upgrade(document.value, f"{document.path}, line {document.line(('version',))}")
        record |= {"steps": []} if record.get("steps") == "" else {}
        first = next(iter(record["steps"]), None) if isinstance(record.get("steps"), list) else None
        launches = isinstance(first, dict) and set(first) == {"launch"} - set(record)
        if launches:
            record |= first or {}
            document.lines[("launch",)] = document.line(("steps", 0))
        stated = {
            key: value for key, value in record.items() if value != "" or key not in ("vars", "secrets")
        }
        settings = validated(Settings, stated, document, [()], "a flow")
        self._open.append(document.path.resolve())
        entries = self._entries(settings.steps, document, ("steps",), skipped=int(launches))
        self._open.pop()
        return Flow(document, settings, entries)

    def _entries(
        self, written: list[Any], document: Document, place: Place, skipped: int = 0
    ) -> tuple[Entry, ...]:
        numbered = list(enumerate(written))[skipped:]
        return tuple(self._entry(each, document, (*place, index)) for index, each in numbered)

    def _entry(self, written: Any, document: Document, place: Place) -> Entry:
        self._entries_read += 1
        if self._entries_read > MAX_YAML_NODES:
            raise document.error(
                place, f"with its includes, the flow has over {MAX_YAML_NODES:,} steps. Split it."
            )
        step = read_step(written, document, place)
        if isinstance(step, Include):
            flow = self._include(step.file, document, place)
            return Entry(document, place, step, flow.entries, included=flow)

        def held(key: str, steps: list[Any]) -> tuple[Entry, ...]:
            holder = (*place, step.name) if (*place, step.name, key) in document.lines else place
            return self._entries(steps, document, (*holder, key))

        body, otherwise = (getattr(step, key, []) for key in ("steps", "otherwise"))
        return Entry(document, place, step, held("steps", body), held("else", otherwise))

    def _include(self, file: str, document: Document, place: Place) -> Flow:
        path = document.path.parent / file.replace("\\", "/")
        if "${" in file or path.suffix.lower() not in (".yaml", ".yml"):
            raise document.error(place, "include takes the name of a .yaml file, with no variable in it.")
        try:
            text = read_text(path, "flow")
        except InputError as error:
            raise document.error(place, str(error)) from None
        if path.resolve() in self._open or len(self._open) >= _DEEPEST_INCLUDE:
            raise document.error(
                place, f"{file} comes to include itself, or is included too deep. Remove this step."
            )
        included = parse_yaml(text, path, "flow")
        if isinstance(included.value, list):  # steps alone
            lines = {("steps", *place): line for place, line in included.lines.items()}
            included = Document(path, {"steps": included.value}, lines)
        return self.flow(included)


def step_of(name: str, keys: dict[str, Any]) -> Step:
    """A step that is written in no file."""
    try:
        return read_step({name: keys}, Document(Path(), None, {}), ())
    except InputError as error:
        raise InputError(str(error).partition(": ")[2]) from None


def read_step(entry: Any, document: Document, place: Place) -> Step:
    if isinstance(entry, str) and entry in STEPS:
        entry = {entry: ""}
    if not isinstance(entry, dict) or not entry:
        raise document.error(place, "a step is a name, a colon, a space and a value, as in '- click: Save'.")
    names = [key for key in entry if key in STEPS]
    if not names:
        key = next(iter(entry))
        if key == "launch":
            raise document.error(
                place, "a flow launches one program, at its start. Move this line to the top."
            )
        raise document.error(place, f"there is no step called {key!r}. {did_you_mean(key, STEPS)}")
    if len(names) > 1:
        raise document.error((*place, names[1]), f"{names[1]!r} is a step of its own. Put a '-' before it.")
    kind, value = STEPS[names[0]], entry[names[0]]
    beside = {key: option for key, option in entry.items() if key != kind.name}
    if isinstance(value, dict):
        arguments = value
    elif value == "":
        arguments = {}
    elif kind.bare:
        arguments = {kind.bare: value}
    else:
        raise document.error(place, _needs_mapping(kind))
    if twice := sorted(arguments.keys() & beside.keys()):
        raise document.error((*place, twice[0]), f"{twice[0]!r} is given twice. Keep one.")
    return validated(kind, arguments | beside, document, [(*place, kind.name), place], kind.name)


def _needs_mapping(kind: type[Step]) -> str:
    if kind.name == "wait":
        return "wait takes no value: it ends when the screen is still. To wait for some text, use expect."
    keys = (field.alias or key for key, field in kind.model_fields.items() if field.is_required())
    return f"{kind.name} takes a mapping, as in {kind.name}: {{{', '.join(f'{key}: …' for key in keys)}}}."


def validated(
    kind: type[ModelT], values: dict[str, Any], document: Document, holders: list[Place], what: str
) -> ModelT:
    try:
        return kind.model_validate(values)
    except ValidationError as invalid:
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        problem = min(invalid.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise _explained(problem, kind, document, holders, what) from None


def _explained(
    problem: Any, kind: type[BaseModel], document: Document, holders: list[Place], what: str
) -> InputError:
    key = problem["loc"][0]
    holder = next((holder for holder in holders if (*holder, key) in document.lines), holders[0])
    if problem["type"] == "extra_forbidden":
        known = [field.alias or name for name, field in kind.model_fields.items()]
        split_at_comma = (
            "\nIf it is part of a text with a comma, quote the text." if problem["input"] == "" else ""
        )
        message = f"{what} has no key {key!r}. {did_you_mean(key, known)}{split_at_comma}"
    elif problem["type"] == "missing":
        message = f"{what} needs {key!r}."
    else:
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it must")
        reason = f"it {_SHAPES[problem['type']]}" if problem["type"] in _SHAPES else reason
        message = f"bad {key!r} in {what}: {reason}."
    return document.error((*holder, *problem["loc"]), message)
