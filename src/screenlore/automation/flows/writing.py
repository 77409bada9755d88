"""Writing steps as YAML that a person would have written."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from screenlore.automation.flows.recorder import RecordedStep
from screenlore.core.files import Record, write_atomic
from screenlore.core.images import Picture
from screenlore.screens.browser.urls import is_url
from screenlore.screens.specs import driver_of

_PLAIN = re.compile(r"\w[\w ./+()'!&=-]*(?<! )")
_UNPRINTABLE = re.compile(r"[\x7f-\xa0\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_DOLLAR = re.compile(r"\$\{(?:(\w+)\})?")


class FlowWriter:
    """Writes the flow at `path`. Only the ${name}s in `variables` stay variables."""

    def __init__(self, path: Path, variables: Sequence[str] = (), templates: Mapping[str, str] = {}) -> None:
        self._path = path
        self._variables = variables
        self._templates = templates  # what a text was written as, before its variables were filled in
        self._crops: dict[str, Picture] = {}

    def lines(self, step: RecordedStep) -> str:
        if step.name == "#":
            return _comment(str(step.value))
        return f"- {step.name}" + ("" if step.value is None else f": {self._yaml(step.value)}")

    def flow(self, task: str, settings: Record, steps: Sequence[RecordedStep]) -> str:
        settings = {"version": 1, "name": " ".join(task.split())[:100], **settings}
        if used := [name for name in self._variables if any(f"${{{name}}}" in str(s.value) for s in steps)]:
            settings["secrets"] = used
        lines = [
            _comment("A model chose these steps. A flow asks before nothing, so read it before you run it.")
        ]
        lines += self.settings(settings)
        if all(step.name == "#" for step in steps):
            steps = [*steps, RecordedStep("wait")]
        return "\n".join([*lines, "steps:", *(f"  {self.lines(step)}" for step in steps)]) + "\n"

    def settings(self, settings: Record) -> list[str]:
        """Files are named from the flow's folder."""
        files = {
            key: self._relative(settings[key])
            for key in ("screen", "storage_state", "icons")
            if key in settings and driver_of(settings[key]) == "browser" and not is_url(settings[key])
        }
        return [f"{key}: {self._yaml(value)}" for key, value in (settings | files).items()]

    def save(self, text: str) -> None:
        """Write the crops that `text` names, and then `text`."""
        self.save_crops()
        write_atomic(self._path, text)

    def save_crops(self) -> None:
        for name, crop in self._crops.items():
            write_atomic(self._path.parent / name, crop.to_png())
        self._crops.clear()

    def _yaml(self, value: object) -> str:
        match value:
            case dict():
                return "{" + ", ".join(f"{key}: {self._yaml(item)}" for key, item in value.items()) + "}"
            case list():
                return f"[{', '.join(map(self._yaml, value))}]"
            case Picture():
                name = f"{self._path.stem}.crops/{value.digest[:8]}.png"
                self._crops[name] = value
                return _quoted(name)
            case Path():
                return self._yaml(self._relative(str(value)))
            case str():
                return _quoted(self._templates.get(value) or _DOLLAR.sub(self._escaped, value))
        return json.dumps(value)

    def _escaped(self, reference: re.Match[str]) -> str:
        """A ${name} from the screen or from the model must not read the environment at replay."""
        return reference[0] if reference[1] in self._variables else "${$}" + reference[0][1:]

    def _relative(self, file: str) -> str:
        try:
            return Path(os.path.relpath(file, self._path.parent)).as_posix()
        except ValueError:  # on another drive
            return str(Path(file).absolute())


def _quoted(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _comment(text: str) -> str:
    return "# " + "".join(character if character.isprintable() else " " for character in text)
