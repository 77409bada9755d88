"""The pictures of a trace, as files that are named by their content and show no secret."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from screenlore.automation.secrets import Secrets
from screenlore.core.errors import ScreenloreError
from screenlore.core.files import Record, write_atomic
from screenlore.core.images import Picture, load_image

_OUR_FILE = re.compile(r"[0-9a-f]{16}\.png|\..*\.tmp")


class FrameStore:
    """Entries with the same picture share a file. `keep` returns the reference that an entry stores."""

    def __init__(self, folder: Path, secrets: Secrets) -> None:
        self._folder = folder
        self._secrets = secrets
        self._unsaved: dict[str, Picture] = {}
        self._references: defaultdict[str, list[Record]] = defaultdict(list)
        self._covered_for: dict[str, int] = {}  # how many secrets were known when a file was last checked

    def keep(self, picture: Picture) -> Record:
        reference: Record = {"file": "", "size": list(picture.size)}
        self._put(self._secrets.cover(picture), [reference])
        return reference

    def save(self) -> None:
        for name, picture in list(self._unsaved.items()):
            write_atomic(self._folder / name, picture.to_png())
            del self._unsaved[name]

    def finish(self) -> set[str]:
        """Paint over the secrets that were learnt late, and delete the files that nothing refers to.

        Returns the names of the pictures that are lost, as on a full disk.
        """
        lost = set()
        for name in [name for name, known in self._covered_for.items() if known < len(self._secrets)]:
            try:
                picture = self._unsaved.get(name) or load_image(self._folder / name)
            except ScreenloreError:
                lost.add(name)
                continue
            self._covered_for[name] = len(self._secrets)
            if (covered := self._secrets.cover(picture)) is not picture:
                self._put(covered, self._forget(name))
        for file in (self._folder / "frames").glob("*"):
            if _OUR_FILE.fullmatch(file.name) and f"frames/{file.name}" not in self._references:
                with suppress(OSError):
                    file.unlink()
        with suppress(ScreenloreError):
            self.save()
        for name in (lost := lost | self._unsaved.keys()):
            self._forget(name)
        return lost

    def _put(self, picture: Picture, references: list[Record]) -> None:
        name = f"frames/{picture.digest[:16]}.png"
        if name not in self._references:
            self._unsaved[name] = picture
        for reference in references:
            reference["file"] = name
        self._references[name] += references
        self._covered_for[name] = len(self._secrets)

    def _forget(self, name: str) -> list[Record]:
        self._unsaved.pop(name, None)
        del self._covered_for[name]
        return self._references.pop(name)
