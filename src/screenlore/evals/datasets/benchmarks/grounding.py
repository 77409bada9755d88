"""ScreenSpot, ScreenSpot-V2, ScreenSpot-Pro, OSWorld-G and UI-Vision.

The benchmark, and so the format of a box, is recognised by an entry's keys and never by its values.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.core.geometry import Box, Point
from screenlore.evals.datasets import values
from screenlore.evals.datasets.benchmarks.entries import entries, images_under, load_json
from screenlore.evals.datasets.cases import AbsentCase, Case, ClickCase
from screenlore.evals.datasets.files.base import error_at
from screenlore.evals.datasets.folder import Folder
from screenlore.evals.datasets.suite import Suite

_XYXY, _XYWH = "[x1, y1, x2, y2]", "[x, y, width, height]"


class Benchmark:
    """Reads the entries of one file."""

    name: ClassVar[str]
    keys: ClassVar[frozenset[str]]
    breakdowns: ClassVar[tuple[tuple[str, ...], ...]]
    image_key: ClassVar[str] = "img_filename"
    size_key: ClassVar[str] = "img_size"
    question_key: ClassVar[str] = "instruction"
    image_folders: ClassVar[tuple[str, ...]] = ("images",)

    def __init__(self, path: Path, folder: Folder) -> None:
        self.path = path
        self.stem = path.stem
        self.folder = folder
        self._images = images_under(folder.root, *self.image_folders)

    def target(self, entry: Record) -> Box | tuple[Point, ...] | None:
        """None where the right answer is to refuse."""
        corners = values.exactly(4, entry.get("bbox"), "bbox", _XYXY)
        return None if corners == [-1] * 4 else Box(*corners)

    def tags(self, entry: Record) -> dict[str, object]:
        raise NotImplementedError

    def case(self, entry: Record, index: int) -> Case:
        target = self.target(entry)
        stated = self.tags(entry)
        if target is None:
            stated.pop("target", None)
        size = values.size(entry.get(self.size_key), self.size_key)
        shared: Record = {
            "id": values.text(entry, "id", f"{self.stem}_{index}"),
            "shot": self.folder.shot(self._images + values.text(entry, self.image_key), size),
            "question": values.text(entry, self.question_key),
            "origin": "public",
            "tags": self.folder.tags(*((name, tag) for name in stated for tag in values.texts(stated, name))),
        }
        if target is None:
            return AbsentCase(**shared)
        if isinstance(target, Box):
            return ClickCase(box=target, **shared)
        return ClickCase(box=values.box_around(target), polygon=target, **shared)


class ScreenSpotPro(Benchmark):
    name = "ScreenSpot-Pro"
    keys = frozenset({"img_filename", "instruction", "ui_type"})
    breakdowns = (("group", "target"), ("group",), ("target",), ("application",), ("platform",))

    def tags(self, entry: Record) -> dict[str, object]:
        named = {key: entry.get(key) for key in ("group", "application", "platform")}
        return {"target": entry.get("ui_type"), **named}


class ScreenSpot(Benchmark):
    name = "ScreenSpot"
    keys = frozenset({"img_filename", "instruction", "data_type"})
    breakdowns = (("platform", "target"), ("platform",), ("target",))
    image_folders = ("screenspot_imgs", "images", "screenspotv2_image")

    def target(self, entry: Record) -> Box | None:
        stated = values.exactly(4, entry.get("bbox"), "bbox", _XYWH)
        return None if stated == [-1] * 4 else Box.from_xywh(*stated)

    def tags(self, entry: Record) -> dict[str, object]:
        platform = next((name for name in ("mobile", "desktop", "web") if name in self.stem.lower()), None)
        return {"target": entry.get("data_type"), "platform": platform, "source": entry.get("data_source")}


class ScreenSpotV2(ScreenSpot):
    name = "ScreenSpot-V2"
    image_folders = ("screenspotv2_image", "images", "screenspot_imgs")


class OSWorldG(Benchmark):
    name = "OSWorld-G"
    keys = frozenset({"image_path", "box_type"})
    breakdowns = (("group",),)
    image_key, size_key = "image_path", "image_size"

    def __init__(self, path: Path, folder: Folder) -> None:
        super().__init__(path, folder)
        self._groups: dict[str, list[str]] = defaultdict(list)
        if (listing := path.with_name("classification_result.json")).is_file():
            try:
                for group, members in load_json(listing)["classified"].items():
                    for member in members:
                        self._groups[str(member["id"])].append(group)
            except (LookupError, TypeError, AttributeError) as error:
                raise InputError(f"{listing} does not list OSWorld-G's groups. Download it again.") from error

    def target(self, entry: Record) -> Box | tuple[Point, ...] | None:
        shape, key = values.word(entry, "box_type", ("bbox", "polygon", "refusal")), "box_coordinates"
        if shape == "bbox":
            return Box.from_xywh(*values.exactly(4, entry.get(key), key, _XYWH))
        return values.polygon(entry.get(key), key) if shape == "polygon" else None

    def tags(self, entry: Record) -> dict[str, object]:
        groups = self._groups.get(str(entry.get("id")), [])
        if entry.get("box_type") == "refusal" and "refusal" not in groups:
            groups = [*groups, "refusal"]
        return {"group": groups, "element": entry.get("GUI_types")}


class UIVision(Benchmark):
    name = "UI-Vision"
    keys = frozenset({"image_path", "prompt_to_evaluate"})
    breakdowns = (("task", "target"), ("task",), ("target",), ("application",))
    image_key, size_key, question_key = "image_path", "image_size", "prompt_to_evaluate"

    def tags(self, entry: Record) -> dict[str, object]:
        return {
            "target": entry.get("element_type"),
            "task": self.stem.removeprefix("element_grounding_"),
            "application": entry.get("platform"),
            "element": entry.get("category"),
        }


def benchmark_of(path: Path, entry: Record) -> type[Benchmark] | None:
    original = ScreenSpotV2 if "v2" in path.stem.lower() else ScreenSpot
    known: tuple[type[Benchmark], ...] = (ScreenSpotPro, original, OSWorldG, UIVision)
    return next((benchmark for benchmark in known if benchmark.keys <= entry.keys()), None)


def read_benchmark(path: Path, benchmark: type[Benchmark], files: Sequence[Path], folder: Folder) -> Suite:
    # OSWorld-G's refined file rewords the same cases.
    rewordings = [f for f in files if f.with_stem(f.stem.removesuffix("_refined")) in set(files) - {f}]
    cases: dict[str, Case] = {}
    for file in (file for file in files if file not in rewordings):
        reader = benchmark(file, folder)
        for index, (entry, line) in enumerate(entries(file)):
            try:
                case = reader.case(entry, index)
            except InputError as error:
                raise error_at(file, line, error) from None
            if cases.setdefault(case.id, case) is not case:
                raise error_at(file, line, f"the id {case.id!r} is used twice. Name one file, or mend it.")
    notes = tuple(
        f"{file.name} rewords the same cases, and is left out. Name it to score it." for file in rewordings
    )
    return Suite(path, benchmark.name, tuple(cases.values()), benchmark.breakdowns, notes)
