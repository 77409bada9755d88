"""An app's own icons, and the folder that they are kept in."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from screenlore.core.errors import InputError
from screenlore.core.files import Format, Record, unreadable, write_atomic
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, load_image
from screenlore.core.limits import MAX_ICON_SIDE, MAX_ICONS

INDEX = "icons.json"
_FORMAT = Format("icon list", version=1)
_TEXTS, _FLAGS = ("image", "name", "tooltip", "label"), ("shared", "captioned")


@dataclass(frozen=True)
class Icon:
    """A picture with its `name`. `tooltip` and `label`, its accessible name, are as the app gave them.

    With `shared`, the app also shows this picture with no tooltip. With `captioned`, it had text beside it.
    One with a `place` names only what stands there, and overrules every other.
    """

    name: str
    picture: Picture
    tooltip: str = ""
    label: str = ""
    shared: bool = False
    captioned: bool = False
    place: Box | None = None


Icons: TypeAlias = tuple[Icon, ...]
IconsLike: TypeAlias = str | os.PathLike[str] | None


def load_icons(folder: IconsLike) -> Icons:
    if folder is None:
        return ()
    if not (icons := read_icons(Path(folder))):
        raise InputError(f"There are no icons in {folder}. Check the path, or fill it with screenlore learn.")
    return icons


def read_icons(folder: Path) -> Icons:
    """A picture that the index does not list goes by its file's name. A deleted one is forgotten."""
    entries, files = _index(folder)["icons"], {file.name: file for file in _files(folder)}
    listed = {entry["image"] for entry in entries}
    added = (file for name, file in files.items() if name not in listed and file.suffix.lower() == ".png")
    entries = [*entries, *({"image": file.name, "name": file.stem} for file in added)]
    if len(entries) > MAX_ICONS:
        raise InputError(f"{folder} holds over {MAX_ICONS:,} icons. Keep one folder for each app.")
    return tuple(_icon(entry, files[entry["image"]]) for entry in entries if entry["image"] in files)


def add_icon(folder: Path, icon: Icon) -> Path:
    """The index is written first, or a crash could leave a picture that goes by its file's name."""
    slug = re.sub(r"[^a-z0-9]+", "-", icon.name.lower())[:40].strip("-") or "icon"
    image, index = f"{slug}-{icon.picture.digest[:8]}.png", _index(folder)
    stated = {key: value for key in (*_TEXTS[1:], *_FLAGS) if (value := getattr(icon, key))}
    others = [e for e in index["icons"] if (e["image"], e.get("tooltip", "")) != (image, icon.tooltip)]
    _FORMAT.save(folder / INDEX, index | {"icons": [*others, {"image": image, **stated}]})
    write_atomic(folder / image, icon.picture.to_png())
    return folder / image


def mark_shared(folder: Path, tooltip: str) -> None:
    index = _index(folder)
    entries = [e | {"shared": True} if e.get("tooltip") == tooltip else e for e in index["icons"]]
    _FORMAT.save(folder / INDEX, index | {"icons": entries})


def _files(folder: Path) -> Sequence[Path]:
    try:
        return sorted(file for file in folder.iterdir() if file.is_file() and not file.name.startswith("."))
    except FileNotFoundError:
        return ()
    except NotADirectoryError as error:
        raise InputError(f"{folder} is a file. Name the folder that holds the icons.") from error
    except OSError as error:
        raise unreadable(folder, "folder of icons", error) from error
    except ValueError as error:
        raise InputError(f"{str(folder)!r} is not a usable path ({error}).") from error


def _index(folder: Path) -> Record:
    if (path := folder / INDEX) not in _files(folder):
        return {"icons": []}
    index = _FORMAT.load(path)
    if not isinstance(index.get("icons"), list):
        raise InputError(f'{path} has no list of "icons". Mend it, or delete the folder and learn again.')
    for number, entry in enumerate(index["icons"], 1):
        if fault := _fault_in(entry):
            raise InputError(f"{path}, icon {number}: {fault}")
    return index


def _fault_in(entry: object) -> str | None:
    if not isinstance(entry, dict) or not all(str(entry.get(key, "")).strip() for key in _TEXTS[:2]):
        return 'write it as {"image": "save.png", "name": "Save"}.'
    if key := next((key for key in _TEXTS if not isinstance(entry.get(key, ""), str)), None):
        return f'its "{key}" must be text in double quotes.'
    if key := next((key for key in _FLAGS if not isinstance(entry.get(key, False), bool)), None):
        return f'its "{key}" must be true or false, with no quotes.'
    if re.search(r"[/\\]", entry["image"]):
        return 'its "image" must be the name of a file in this folder, and not a path.'
    return None


def _icon(entry: Record, file: Path) -> Icon:
    picture = load_image(file)
    if max(picture.size) > MAX_ICON_SIDE:
        raise InputError(
            f"{file} is over {MAX_ICON_SIDE} pixels across. Crop it to the icon, or move it out."
        )
    stated = {key: entry[key] for key in (*_TEXTS[2:], *_FLAGS) if key in entry}
    return Icon(" ".join(entry["name"].split()), picture, **stated)
