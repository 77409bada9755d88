"""COCO instances. Each category in an image makes a detection, a count and a mask case."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.core.geometry import Box
from screenlore.evals.datasets import values
from screenlore.evals.datasets.benchmarks.entries import images_under
from screenlore.evals.datasets.cases import Case, CountCase, DetectCase, MaskCase
from screenlore.evals.datasets.folder import Folder
from screenlore.evals.datasets.masks import CocoMask
from screenlore.evals.datasets.suite import Suite

KEYS = frozenset({"images", "annotations", "categories"})

_NOTE = "A category with a crowd in it has no true count or boxes, so it is scored by its mask alone."


def read_coco(path: Path, file: Path, dataset: Record, folder: Folder) -> Suite:
    try:
        cases = tuple(_cases(file, dataset, folder))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{file} is not a whole file of COCO instances ({error!r}). Export it again."
        ) from error
    return Suite(path, "COCO", cases, (("class",),), (_NOTE,))


def _cases(file: Path, dataset: Record, folder: Folder) -> Iterator[Case]:
    split = file.stem.rpartition("_")[2]
    under = images_under(folder.root, f"images/{split}", split, "images", "data")
    images = {image["id"]: image for image in dataset["images"]}
    names = {category["id"]: values.text(category, "name") for category in dataset["categories"]}
    grouped: dict[tuple[object, object], list[Record]] = defaultdict(list)
    for annotation in dataset["annotations"]:
        grouped[annotation["image_id"], annotation["category_id"]].append(annotation)
    for (image_id, category), things in grouped.items():
        image, name = images[image_id], names[category]
        size = values.size([image["width"], image["height"]], "an image's size")
        assert size is not None
        shared: Record = {
            "shot": folder.shot(under + values.text(image, "file_name"), size),
            "question": name,
            "origin": "public",
            "tags": folder.tags(("class", name)),
        }
        stem = f"{image_id}-{category}"
        if not any(thing.get("iscrowd") for thing in things):
            boxes = (values.exactly(4, thing["bbox"], "bbox", "[x, y, width, height]") for thing in things)
            yield DetectCase(id=f"{stem}-detect", boxes=tuple(Box.from_xywh(*box) for box in boxes), **shared)
            yield CountCase(id=f"{stem}-count", count=len(things), **shared)
        if all(thing.get("segmentation") for thing in things):
            outlines = json.dumps([thing["segmentation"] for thing in things], separators=(",", ":"))
            yield MaskCase(id=f"{stem}-mask", mask=CocoMask(outlines, size), **shared)
