"""Keeping secrets out of whatever is stored, printed or sent to a model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from urllib.parse import unquote

from screenlore.automation.secret_matching import DISTINCTIVE_LENGTH, Range, shown, spelled_out
from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import in_reading_order, paragraphs
from screenlore.core.tree import Node, Tree

MASK = "•••"

_COVER_COLOUR = (96, 96, 96)
_SECRET_NAME = re.compile(
    r"pass(wor[dt]|wd|phrase|code)|credential|kennwort|mot de passe|contraseña|пароль|密码"
    r"|\b(secrets?|pass|pwd?|pin|otp|token|bearer|cv[cv]|(access|backup|recovery) (codes?|tokens)"
    r"|(recovery|seed) phrase"
    r"|(api|access|auth|encryption|licen[cs]e|private|product|recovery|signing|stream) ?keys?)\b",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"://[^/:@]*:([^/]+)@")
_QUOTED = re.compile(r"""(?<!\w)(['"])(.+?)\1(?!\w)""")


def sounds_secret(name: str) -> bool:
    """Whether a variable or a field of this name is likely to hold a secret."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name)
    return bool(_SECRET_NAME.search(words))


def with_placeholders(text: str, secrets: Mapping[str, str]) -> str:
    """`text` with ${name} where it spells a secret out."""
    for name, value in sorted(secrets.items(), key=lambda item: -len(item[1])):
        is_common = len(value) < DISTINCTIVE_LENGTH or (value.isascii() and value.isalpha())
        pattern = rf"(?<!\w){re.escape(value)}(?!\w)" if is_common else re.escape(value)
        if value.strip():
            text = re.sub(rf"(?!(?<=\$\{{)\w+\}}){pattern}", f"${{{name}}}", text)
    return text


def _masked(text: str, ranges: Sequence[Range]) -> str:
    for start, end in reversed(ranges):
        text = text[:start] + "\n".join(MASK for _ in text[start:end].split("\n")) + text[end:]
    return text


class Secrets:
    def __init__(self, read_spans: Callable[[Picture], Sequence[Span]], values: Iterable[str] = ()) -> None:
        self._read_spans = read_spans
        self._values: frozenset[str] = frozenset()
        for value in values:
            self.add(value)

    def __len__(self) -> int:
        """The count only grows, so callers use it to tell whether a secret has been added."""
        return len(self._values)

    def add(self, value: str) -> None:
        self._values |= {line.strip() for line in value.splitlines() if line.strip()}

    def add_from_url(self, url: str) -> None:
        """The password of `scheme://user:password@host`."""
        if found := _URL_PASSWORD.search(url):
            self.add(unquote(found[1]))
            self.add(found[1])

    def scrub(self, text: str) -> str:
        """Mask the secrets in text of our own making."""
        return _masked(text, spelled_out(text, self._values))

    def scrub_seen(self, text: str) -> str:
        """Mask the secrets in text from the screen, though they are misread, cut off or wrapped."""
        return _masked(text, shown(text, self._values)) if self._values else text

    def scrub_message(self, text: str) -> str:
        """Mask the secrets in an error, which quotes both what was asked for and what was seen."""
        return _QUOTED.sub(
            lambda quoted: f"{quoted[1]}{self.scrub_seen(quoted[2])}{quoted[1]}", self.scrub(text)
        )

    def purge(self, error: Exception) -> None:
        """Mask the secrets in an error. Its cause is dropped, as a library's message may quote a secret."""
        if self._values:
            error.args = (self.scrub_message(str(error)),)
            error.__cause__, error.__suppress_context__ = None, True

    def cover(self, picture: Picture) -> Picture:
        """The picture with a bar over each line in which a secret shows."""
        if not self._values:
            return picture

        def covered() -> Picture | None:
            boxes = [box.grown(3) for box in self._lines_with_secrets(self._read_spans(picture))]
            if not boxes:
                return None
            pixels = picture.pixels.copy()
            for x1, y1, x2, y2 in (box.on_grid(picture.size) for box in boxes):
                pixels[y1:y2, x1:x2] = _COVER_COLOUR
            return Picture(pixels)

        return picture.derived(("covered", self._values), covered) or picture

    def scrub_tree(self, tree: Tree) -> Tree:
        def scrubbed(node: Node) -> Node:
            children = tuple(map(scrubbed, node.children))
            name, value, *hints = map(self.scrub, (node.name, node.value, node.placeholder, node.description))
            return Node(node.role, node.box, name, value, node.states, children, hints[0], hints[1])

        return Tree(tuple(map(scrubbed, tree.roots)), self.scrub(tree.title), tree.app)

    def _lines_with_secrets(self, spans: Sequence[Span]) -> Iterator[Box]:
        """A secret may run on into the next span of its row, or into the next line of its paragraph."""
        for passage in (
            in_reading_order(spans, lambda span: span.box),
            *paragraphs(spans, lambda span: span.box),
        ):
            ranges, start = shown("\n".join(span.text for span in passage), self._values), 0
            for span in passage:
                end = start + len(span.text)
                if any(first < end and start < last for first, last in ranges):
                    yield span.box
                start = end + 1
