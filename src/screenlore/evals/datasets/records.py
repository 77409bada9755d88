"""A row of one of our own suites as a case, and a case as a row."""

from __future__ import annotations

import difflib
import functools
import hashlib
import unicodedata
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, get_args

from screenlore.core.answers import Span
from screenlore.core.errors import InputError
from screenlore.core.files import Format, Record
from screenlore.core.geometry import Box, coordinates_json
from screenlore.core.limits import MAX_QUERY_CHARS
from screenlore.evals.datasets import cases, values
from screenlore.evals.datasets.cases import Case, ClickCase, Origin
from screenlore.evals.datasets.folder import Folder
from screenlore.evals.datasets.shots import Shot

SUITE = Format("suite", 1)

CORNERS = ("x1", "y1", "x2", "y2")
KEYS = (
    *("id", "kind", "image", "question", "answer", "aliases", "facts", "box", *CORNERS, "polygon", "label"),
    *("target", "count", "boxes", "spans", "mask", "size", "tree", "tags", "origin", "from_tree", "version"),
)
NUMERIC_KEYS = ("box", *CORNERS, "polygon", "count", "boxes", "size")
USUAL_QUESTIONS = {
    "identity": "Which application is this?",
    "activity": "What is the user doing on this screen?",
    "ocr": "",
    "mask": "",
    "matte": "",
}
_ORIGINS: tuple[Origin, ...] = get_args(Origin)


def _worded(row: Record, _: Folder) -> Record:
    return {"answer": values.text(row, "answer"), "aliases": values.texts(row, "aliases")}


def _activity(row: Record, _: Folder) -> Record:
    return {"answer": values.text(row, "answer"), "facts": values.texts(row, "facts")}


def _click(row: Record, _: Folder) -> Record:
    label = values.text(row, "label", "")
    if row.get("polygon"):
        corners = values.polygon(row["polygon"], "polygon")
        return {"box": values.box_around(corners), "polygon": corners, "label": label}
    stated = row.get("box") or [row[corner] for corner in CORNERS if corner in row] or None
    return {"box": values.box(stated, "box"), "label": label}


def _count(row: Record, _: Folder) -> Record:
    return {"count": values.whole(row.get("count", row.get("answer")), "count")}


def _detect(row: Record, _: Folder) -> Record:
    return {"boxes": tuple(values.box(box, "boxes") for box in values.listed(row, "boxes"))}


def _ocr(row: Record, _: Folder) -> Record:
    spans = values.listed(row, "spans")
    if not all(isinstance(span, dict) for span in spans):
        raise InputError('spans must be a list such as [{"text": "Save", "box": [10, 20, 90, 44]}].')
    return {"spans": tuple(Span(values.text(s, "text"), values.box(s.get("box"), "box")) for s in spans)}


def _mask(row: Record, folder: Folder) -> Record:
    return {"mask": folder.file(values.text(row, "mask"))}


_READERS: dict[type[Case], Callable[[Record, Folder], Record]] = {
    cases.IdentityCase: _worded,
    cases.ReadCase: _worded,
    cases.ClickCase: _click,
    cases.ActivityCase: _activity,
    cases.AbsentCase: lambda row, folder: {},
    cases.CountCase: _count,
    cases.DetectCase: _detect,
    cases.OcrCase: _ocr,
    cases.MaskCase: _mask,
    cases.MatteCase: _mask,
}
_CLASSES = {kind.kind: kind for kind in _READERS}
KINDS = tuple(_CLASSES)


def case_from_row(row: Record, folder: Folder) -> Case:
    """Errors say what is wrong and what to do; the caller says where."""
    _refuse_misspelt_keys(tuple(row))
    kind = _CLASSES[values.word(row, "kind", KINDS)]
    question = values.text(row, "question", USUAL_QUESTIONS.get(kind.kind))
    if len(question) > MAX_QUERY_CHARS:
        raise InputError(f"question is over {MAX_QUERY_CHARS:,} characters. Shorten it.")
    case = kind(
        id=row_id(row),
        shot=_shot(row, folder),
        question=question,
        origin=values.word(row, "origin", _ORIGINS, "accepted"),
        from_tree=values.flag(row, "from_tree"),
        tags=folder.tags(("target", values.word(row, "target", ("text", "icon", ""), "")), *_tags(row)),
        **_READERS[kind](row, folder),
    )
    if isinstance(case, ClickCase) and (size := case.shot.size) and not case.box.overlaps(size.box):
        raise InputError(f"box lies off the image, which is {size.width}x{size.height}. Give it in pixels.")
    return case


def row_id(row: Record) -> str:
    """A row with no id gets a hash of its image and question, so reordering rows changes no id."""
    if stated := values.text(row, "id", ""):
        return stated
    image = PurePosixPath(values.text(row, "image", "").replace("\\", "/"))
    question = " ".join(unicodedata.normalize("NFC", values.text(row, "question", "")).split())
    asked = hashlib.sha256(ascii((str(image), question)).encode()).hexdigest()
    return f"{image.stem}-{values.text(row, 'kind', '').lower()}-{asked[:6]}"


@functools.lru_cache(maxsize=256)
def _refuse_misspelt_keys(keys: tuple[str, ...]) -> None:
    """Other keys are the user's own notes, but a near miss of one of ours would be silently ignored."""
    unused = [key for key in KEYS if key not in keys]
    for key in keys:
        if key not in KEYS and (near := difflib.get_close_matches(key.lower(), unused, n=1, cutoff=0.75)):
            raise InputError(f"there is no key called {key!r}. Did you mean {near[0]!r}?")


def _shot(row: Record, folder: Folder) -> Shot:
    image, size = values.text(row, "image"), values.size(row.get("size"), "size")
    tree = values.text(row, "tree", "")
    if tree.lower() in ("", "true", "yes"):
        return folder.shot_with_tree(image, size)
    return folder.shot(image, size, None if tree.lower() in ("false", "no", "none") else tree)


def _tags(row: Record) -> list[tuple[str, str]]:
    if not (stated := values.unpacked(row.get("tags"))):
        return []
    if isinstance(stated, dict):
        return [(name, value) for name in stated for value in values.texts(stated, name)]
    parts = (tag.split("=", 1) if "=" in tag else ("", tag) for tag in values.texts(row, "tags"))
    return [(name.strip() or "tag", value.strip()) for name, value in parts]


def case_record(case: Case) -> Record:
    """The row of an identity, read, click, activity or absent case. Other kinds get only common keys."""
    tags: dict[str, Any] = {name: list(case.tagged(name)) for name, _ in case.tags if name != "target"}
    record = {
        "id": case.id,
        "kind": case.kind,
        "image": case.shot.name,
        "question": case.question,
        "answer": getattr(case, "answer", None),
        "aliases": list(getattr(case, "aliases", ())),
        "facts": list(getattr(case, "facts", ())),
        "box": box_json(case.box) if isinstance(case, ClickCase) else None,
        "polygon": [coordinates_json(corner) for corner in getattr(case, "polygon", ())],
        "label": getattr(case, "label", None),
        "target": next(iter(case.tagged("target")), None),
        "size": list(case.shot.size or ()),
        "tags": {name: stated[0] if len(stated) == 1 else stated for name, stated in tags.items()},
        "origin": case.origin,
        "from_tree": case.from_tree,
    }
    return {key: value for key, value in record.items() if value}


def box_json(box: Box) -> list[float]:
    return [int(value) if value.is_integer() else value for value in coordinates_json(box) or ()]
