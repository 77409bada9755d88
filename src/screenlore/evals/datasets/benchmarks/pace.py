"""Pace's fixtures: a text file each, of `KEY: value` lines and two sections."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from screenlore.core.errors import InputError, did_you_mean
from screenlore.core.files import read_text
from screenlore.core.geometry import Box
from screenlore.core.limits import MAX_QUERY_CHARS, MAX_TREE_NODES
from screenlore.core.tree import Node, Tree
from screenlore.evals.datasets import values
from screenlore.evals.datasets.benchmarks.roles import aria_role
from screenlore.evals.datasets.cases import PaceCase
from screenlore.evals.datasets.files.base import error_at
from screenlore.evals.datasets.folder import Folder
from screenlore.evals.datasets.suite import Suite

_SECTIONS = ("AX_TREE", "OCR_TEXT")
_CHECKS = (
    *("EXPECT_APP", "EXPECT_ACTIVITY", "EXPECT_ELEMENTS_MIN"),
    *("SPOKEN_MUST_CONTAIN", "SPOKEN_MUST_NOT_CONTAIN", "SPOKEN_MUST_MATCH_REGEX"),
)
_KEYS = ("USER", "APP_FRONTMOST", "SCREENSHOT_PATH", "AX_BLIND", *_SECTIONS, *_CHECKS)
_NUMBER = r"\s*(-?\d{1,9}(?:\.\d+)?)\s*"
_ELEMENT = re.compile(rf"\[[^\]]*\]([^|]*)\|{_NUMBER},{_NUMBER}\|([^|]*)\|?(.*)")
_REACH = 1  # a fixture gives an element's centre alone, and a node needs an area


def is_fixture(path: Path) -> bool:
    try:
        return any(line.strip().startswith("USER:") for line in read_text(path, "fixture").splitlines())
    except InputError:
        return False


def read_pace(path: Path, files: Sequence[Path], folder: Folder) -> Suite:
    for file in files if path.is_dir() else ():
        folder.file(file.name)  # refuses a link out of the folder, as the text goes to a model
    cases = tuple(_case(file, folder) for file in files)
    return Suite(path, "Pace", cases, (("tree",),))


def _case(file: Path, folder: Folder) -> PaceCase:
    stated, lines = _parse(file)
    key = "USER"
    try:
        question = values.text(stated, key)
        blind = values.flag(stated, key := "AX_BLIND")
        least = values.whole(stated.get(key := "EXPECT_ELEMENTS_MIN") or 0, key)
        if len(pattern := stated.get(key := "SPOKEN_MUST_MATCH_REGEX", "")) > MAX_QUERY_CHARS:
            raise InputError(f"this pattern is over {MAX_QUERY_CHARS:,} characters. Shorten it.")
        re.compile(pattern)
        image = stated.get(key := "SCREENSHOT_PATH", "")
        tree = None if blind else _tree(stated.get("AX_TREE", ""))
        shot = folder.shot(image or f"{file.stem}.png", tree=tree)
    except InputError as error:
        raise error_at(file, lines.get(key, 1), error) from None
    except (re.error, RecursionError, OverflowError) as error:
        raise error_at(file, lines[key], f"this is not a regular expression ({error}). Mend it.") from None
    return PaceCase(
        id=file.stem,
        shot=shot,
        question=question,
        tags=folder.tags(("tree", "present" if tree else "none")),
        frontmost=stated.get("APP_FRONTMOST", ""),
        ocr_text=stated.get("OCR_TEXT", "").strip(),
        has_image=bool(image),
        expect_app=stated.get("EXPECT_APP", ""),
        expect_activity=stated.get("EXPECT_ACTIVITY", ""),
        expect_elements_min=least,
        must_contain=_parts(stated.get("SPOKEN_MUST_CONTAIN", "")),
        must_not_contain=_parts(stated.get("SPOKEN_MUST_NOT_CONTAIN", "")),
        must_match=pattern,
    )


def _parse(file: Path) -> tuple[dict[str, str], dict[str, int]]:
    """Values and their lines, by key. A blank line or a key ends a section; a repeated key overwrites."""
    stated: dict[str, list[str]] = {}
    lines: dict[str, int] = {}
    section = None
    for number, line in enumerate(read_text(file, "fixture").splitlines(), 1):
        key, colon, value = line.strip().partition(":")
        if colon and key in _KEYS:
            stated[key], lines[key] = [value.strip()], number
            section = key if key in _SECTIONS else None
        elif not line.strip():
            section = None
        elif section:
            stated[section].append(line.strip())
        elif colon and key.startswith(("EXPECT_", "SPOKEN_")):
            remedy = did_you_mean(key, map(str.lower, _CHECKS))
            raise error_at(file, number, f"{key} is no check that can be scored. {remedy}")
    return {key: "\n".join(parts) for key, parts in stated.items()}, lines


def _tree(rows: str) -> Tree | None:
    nodes = []
    for found in filter(None, map(_ELEMENT.fullmatch, rows.splitlines()[:MAX_TREE_NODES])):
        role, x, y, label, text = (part.strip() for part in found.groups())
        centre = Box(float(x), float(y), float(x), float(y))
        nodes.append(Node(aria_role(role), centre.grown(_REACH), label, text))
    return Tree(tuple(nodes)) if nodes else None


def _parts(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, listed.split(","))))
