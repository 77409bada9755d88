"""From a flow file to typed settings and steps. Every error names its line."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from screenlore.automation.deadline import DEFAULT_TIMEOUT
from screenlore.automation.flows.steps import STEPS, Seconds, Step, Words, as_list
from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import Format
from screenlore.core.yaml_text import Document, Place, read_yaml
from screenlore.screens.browser.options import DialogPolicy

FLOW = Format("flow", version=1)

ModelT = TypeVar("ModelT", bound=BaseModel)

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
    viewport: Annotated[str, BeforeValidator(lambda size: "x".join(map(str, as_list(size))))] = "1280x800"
    scale: float = 1.0
    storage_state: Words | None = None
    icons: Words | None = None
    dialogs: DialogPolicy = "show"
    timeout: Seconds = DEFAULT_TIMEOUT
    scroll: bool = True
    vars: dict[str, str] = {}
    secrets: Annotated[list[str], BeforeValidator(as_list)] = []
    steps: list[Any]


@dataclass(frozen=True)
class Flow:
    """`steps` pairs each step with its place in the document."""

    document: Document
    settings: Settings
    steps: tuple[tuple[Place, Step], ...]

    @property
    def folder(self) -> Path:
        return self.document.path.parent


def read_flow(path: Path) -> Flow:
    document = read_yaml(path, "flow")
    if not isinstance(document.value, dict):
        raise document.error((), "this is not a flow. One has a 'screen:' and a list of 'steps:'.")
    record = FLOW.upgrade(document.value, f"{path}, line {document.line(('version',))}")
    entries = list(enumerate(record["steps"])) if isinstance(record.get("steps"), list) else []
    if entries and isinstance(first := entries[0][1], dict) and set(first) == {"launch"} - set(record):
        record |= entries.pop(0)[1]
        document.lines[("launch",)] = document.line(("steps", 0))
    if not entries and (record.get("steps") == "" or isinstance(record.get("steps"), list)):
        raise document.error(("steps",), "the flow has no steps. Add one, as in '- click: Save'.")
    stated = {key: value for key, value in record.items() if value != "" or key not in ("vars", "secrets")}
    settings = validated(Settings, stated, document, [()], "a flow")
    steps = tuple(
        (("steps", index), read_step(entry, document, ("steps", index))) for index, entry in entries
    )
    return Flow(document, settings, steps)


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
