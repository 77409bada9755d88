"""A flow with its ground truth. README.md gives the format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml

from screenlore import Session

FLOWS = Path(__file__).with_name("flows")
CLICKS = ("click", "double_click", "right_click")
# The key that a bare value fills, where that is not `target`.
_FIRST_KEY = {"press": "keys", "read": "label", "select": "option", "scroll": "direction"} | dict.fromkeys(
    ("type", "expect", "expect_absent", "wait_until_gone"), "text"
)


@dataclass(frozen=True)
class Wording:
    """A step as a user writes it."""

    action: str
    subject: str
    options: dict[str, Any]

    @classmethod
    def of(cls, entry: dict[str, Any]) -> Self:
        action, value = next(iter(entry.items()))
        first = _FIRST_KEY.get(action, "target")
        options = dict(value) if isinstance(value, dict) else {first: value}
        options.pop("as", None)
        if "clear" in options:
            options["clear"] = options["clear"] == "true"
        return cls(action, options.pop(first), options)

    def run(self, session: Session, timeout: float | None = None) -> object:
        return getattr(session, self.action)(self.subject, **self.options, timeout=timeout)

    def __str__(self) -> str:
        options = "".join(f", {key}: {value}" for key, value in self.options.items())
        return f"{self.action}: {self.subject!r}{options}"


@dataclass(frozen=True)
class Step:
    first: Wording
    finished: Wording
    from_pixels: Wording
    at: tuple[str, ...]
    option_at: tuple[str, ...]
    value: str | None
    rescue: tuple[dict[str, str], ...]
    refusals: tuple[tuple[str, Self], ...]

    @classmethod
    def of(cls, entry: dict[str, Any]) -> Self:
        def places(key: str) -> tuple[str, ...]:
            given = entry.get(key, ())
            return (given,) if isinstance(given, str) else tuple(given)

        return cls(
            Wording.of(entry),
            Wording.of(entry.get("finished", entry)),
            Wording.of(entry.get("pixels", entry.get("finished", entry))),
            places("at"),
            places("option_at"),
            entry.get("is"),
            tuple(entry.get("rescue", ())),
            tuple((why, cls.of(each)) for why, cases in entry.get("refuse", {}).items() for each in cases),
        )


def load(app: str) -> list[Step]:
    # The base loader keeps every value as the text that was typed, as screenlore does.
    document = yaml.load((FLOWS / f"{app}.yaml").read_text("utf-8"), yaml.BaseLoader)
    return [Step.of(entry) for entry in document["steps"]]
