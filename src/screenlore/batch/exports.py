"""Results as other tools read them. Each is written afresh from the log, a record at a time."""

from __future__ import annotations

import csv
import hashlib
import io
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import BinaryIO, TypeAlias

import numpy as np
from PIL import Image

from screenlore.core.errors import InputError
from screenlore.core.files import Record, json_line, replacing, unwritable, write_atomic
from screenlore.core.geometry import Box
from screenlore.core.spreadsheets import inert_cell

Results: TypeAlias = Callable[[], Iterator[Record]]

_LABEL_LOG = ".labels-written"


def write_jsonl(results: Results, out: Path) -> Path:
    with replacing(path := out / "results.jsonl") as stream:
        stream.writelines(map(json_line, results()))
    return path


def reason_to_review(result: Record) -> str | None:
    reason: str | None = result["error"]["message"] if "error" in result else result.get("doubt")
    return reason


def write_review(results: Results, out: Path) -> Path:
    """The doubtful results and the failures, for a spreadsheet."""
    with replacing(path := out / "review.csv") as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", "replace", newline="")
        sheet = csv.writer(text)
        sheet.writerow(["file", "query", "state", "reason"])
        for result in results():
            if reason := reason_to_review(result):
                state = "error" if "error" in result else "doubtful"
                sheet.writerow(map(inert_cell, (result["file"], result.get("query") or "", state, reason)))
        text.detach()
    return path


def write_coco(results: Results, out: Path) -> Path:
    classes = _classes(results)

    def images() -> Iterator[Record]:
        for number, (file, group) in enumerate(_by_file(results), 1):
            width, height = group[0]["size"]
            yield {"id": number, "file_name": file, "width": width, "height": height}

    def annotations() -> Iterator[Record]:
        numbers = itertools.count(1)
        for number, (_, group) in enumerate(_by_file(results), 1):
            for result in group:
                owner = {"image_id": number, "category_id": classes[_class_of(result)] + 1, "iscrowd": 0}
                yield from ({"id": next(numbers), **owner, **shape} for shape in _coco_shapes(result, out))

    categories = iter([{"id": number + 1, "name": name} for name, number in classes.items()])
    with replacing(path := out / "coco.json") as stream:
        stream.write(b'{"info": {"description": "Model-labelled by screenlore"}')
        for key, rows in (("categories", categories), ("images", images()), ("annotations", annotations())):
            stream.write(f',\n"{key}": ['.encode())
            stream.writelines(b"," * bool(n) + b"\n" + json.dumps(row).encode() for n, row in enumerate(rows))
            stream.write(b"\n]")
        stream.write(b"}\n")
    return path


def write_yolo(results: Results, out: Path) -> Path:
    """A file of labels for each image, empty where nothing was found, and the classes in classes.txt."""
    classes, folder = _classes(results), out / "labels"
    current: set[int] = set()  # as hashes, which take far less memory than paths
    written = _check_labels(out, _labels(results, classes))
    with _label_log(out) as log:
        for name, text in _labels(results, classes):
            if (digest := _digest(name, text.encode())) not in written:
                log.write(digest)
            _write_if_changed(folder / name, text)
            current.add(hash(folder / name))
    # An earlier run's labels would be read with this run's classes.
    for path in _label_files(folder):
        if hash(path) not in current:
            path.unlink()
    write_atomic(out / "classes.txt", "".join(" ".join(name.split()) + "\n" for name in classes))
    return folder


def _labels(results: Results, classes: Mapping[str, int]) -> Iterator[tuple[Path, str]]:
    """The name and the text of each file of labels."""
    previous: set[str] = set()
    for file, group in _by_file(results):
        lines = []
        for result in group:
            width, height = result["size"]
            for box, _ in _boxes(result):
                box = box.scaled(1 / width, 1 / height)
                numbers = " ".join(f"{number:.6f}" for number in (*box.center, box.width, box.height))
                lines.append(f"{classes[_class_of(result)]} {numbers}\n")
        # a.jpg and a.png would share a.txt, so the later keeps its suffix. Such names sort together.
        stem = str(PurePosixPath(file).with_suffix(""))
        previous = {other for other in previous if file.startswith(other)}
        name = file if stem in previous else stem
        previous.add(name)
        yield Path(f"{name}.txt"), "".join(lines)


def _check_labels(out: Path, labels: Iterable[tuple[Path, str]]) -> set[bytes]:
    """Refuse to replace a label that a person has edited or added. Returns the digests that are logged.

    Where there is no log, a file is ours only if it is one of `labels`.
    """
    written: set[bytes] = set()
    if (log := out / _LABEL_LOG).exists():
        with log.open("rb") as lines:
            ours = written = set(lines)
    else:
        ours = {_digest(name, text.encode()) for name, text in labels} if (out / "labels").exists() else set()
    for path in _label_files(out / "labels"):
        if _digest(path.relative_to(out / "labels"), path.read_bytes()) not in ours:
            raise InputError(
                f"{path} has been edited or added since the last run, and would be lost.\n"
                "Move the labels elsewhere, or choose another --out."
            )
    return written


@contextmanager
def _label_log(out: Path) -> Iterator[BinaryIO]:
    """Unbuffered, so that a label is listed before it is written, however the run ends."""
    try:
        with (out / _LABEL_LOG).open("ab", buffering=0) as log:
            yield log
    except OSError as error:
        raise unwritable(out / _LABEL_LOG, error) from error


def _digest(name: Path, content: bytes) -> bytes:
    return hashlib.sha256(os.fsencode(name.as_posix()) + b"\0" + content).hexdigest()[:16].encode() + b"\n"


def _label_files(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        yield from (Path(parent, name) for name in names if name.endswith(".txt"))


WRITERS = {"coco": write_coco, "yolo": write_yolo}


def lacks_box(result: Record) -> bool:
    """Some models only point, and neither COCO nor YOLO can hold a point as a detection."""
    return any(match["box"] is None for match in result.get("matches", ()))


def _by_file(results: Results) -> Iterator[tuple[str, list[Record]]]:
    """An image with any query unanswered is left out, since its labels would wrongly imply absence."""
    for file, grouped in itertools.groupby(results(), lambda result: str(result["file"])):
        group = list(grouped)
        if not any("error" in result or lacks_box(result) for result in group):
            yield file, group


def _classes(results: Results) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(set(map(_class_of, results()))))}


def _class_of(result: Record) -> str:
    return str(result.get("query") or ("text" if "spans" in result else "object"))


def _boxes(result: Record) -> Iterator[tuple[Box, Record]]:
    for thing in result.get("spans") or result.get("matches") or ():
        if box := Box(*thing["box"]).intersection(Box(0, 0, *result["size"])):
            yield box, thing


def _coco_shapes(result: Record, out: Path) -> Iterator[Record]:
    boxes = list(_boxes(result))
    mask = _mask(out / result["cutout"]) if "cutout" in result else None
    for box, thing in boxes:
        shape = {
            "bbox": [round(n, 2) for n in (box.x1, box.y1, box.width, box.height)],
            "area": round(box.area, 2),
        }
        shape |= {key: thing[key] for key in ("score", "text") if thing.get(key) is not None}
        if mask is not None:
            own = mask if len(boxes) == 1 else _within(mask, box)
            shape |= {"segmentation": _run_lengths(own), "area": int(own.sum())}
        yield shape


def _mask(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image.getchannel(image.getbands()[-1])) > 127


def _within(mask: np.ndarray, box: Box) -> np.ndarray:
    near = np.s_[int(box.y1) : int(box.y2) + 1, int(box.x1) : int(box.x2) + 1]
    part = np.zeros_like(mask)
    part[near] = mask[near]
    return part


def _run_lengths(mask: np.ndarray) -> Record:
    """COCO's runs go down the columns, and begin with the background."""
    flips = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    return {"size": list(mask.shape), "counts": np.diff(flips, prepend=0, append=mask.size).tolist()}


def _write_if_changed(path: Path, text: str) -> None:
    """Every run writes every label, and waiting on the disk for each would make a resumed run slow."""
    try:
        if path.exists() and path.read_bytes() == text.encode():
            return
    except OSError as error:
        raise unwritable(path, error) from error
    write_atomic(path, text)
