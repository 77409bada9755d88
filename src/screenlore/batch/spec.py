"""What a batch is asked to do."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from screenlore.core.errors import InputError, did_you_mean

VERBS = ("find", "read", "count", "cutout", "watch")
FORMATS = ("jsonl", "coco", "yolo")


@dataclass(frozen=True)
class BatchSpec:
    """`queries` is a CSV that names the files to do, each with its own query. `model` is a spec."""

    verb: str
    folder: Path
    out: Path
    query: str | None = None
    queries: Path | None = None
    format: str = "jsonl"
    model: str | None = None
    device: str | None = None
    every: bool = False
    mask: bool = False
    segmenter: str | None = None
    text: bool = True

    def __post_init__(self) -> None:
        for word, what, known in ((self.verb, "verb", VERBS), (self.format, "format", FORMATS)):
            if word not in known:
                raise InputError(f"batch has no {what} called {word!r}. {did_you_mean(word, known)}")
        self._check_options()
        if not self.folder.is_dir():
            raise InputError(f"There is no folder at {self.folder}. Check the path.")
        if self.folder.resolve().is_relative_to(self.out.resolve()):
            raise InputError(
                f"Results in {self.out} could replace the files themselves. Choose another --out."
            )

    @property
    def needs_query(self) -> bool:
        return self.verb in ("find", "count")

    def _check_options(self) -> None:
        if self.needs_query and not (self.queries or (self.query or "").strip()):
            raise InputError(f"Say what to {self.verb}: a query after the folder, or --queries FILE.csv.")
        if self.verb == "watch" and self.format != "jsonl":
            raise InputError(f"Events cannot be written as {self.format}. Leave out --format.")
        belonging = (
            ("A query", self.query is not None, ("find", "count", "cutout")),
            ("--all", self.every, ("find",)),
            ("--mask", self.mask, ("cutout",)),
            ("--segmenter", self.segmenter, ("cutout",)),
            ("--no-text", not self.text, ("watch",)),
            ("--model", self.model, ("find", "read", "count", "cutout")),
        )
        for option, given, verbs in belonging:
            if given and self.verb not in verbs:
                raise InputError(f"{option} does nothing for batch {self.verb}. Leave it out.")
