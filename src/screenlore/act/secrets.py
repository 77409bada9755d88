"""Keeping secrets out of whatever is stored, printed or sent to a model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from urllib.parse import unquote

from rapidfuzz import fuzz

from screenlore.core.answers import Span
from screenlore.core.images import Picture
from screenlore.core.tree import Node, Tree

MASK = "•••"

# Shorter secrets are matched only as whole words: a PIN of "12" must not blank every number.
_DISTINCTIVE_LENGTH = 5
# OCR misreads a character or two of a random string, so a near match counts.
_LIKENESS = 80
_COVER_COLOUR = (96, 96, 96)
_SECRET_NAME = re.compile(
    r"pass(word|wd|phrase|code)|credential|\b(secrets?|pass|pwd?|pin|otp|token|(api|access|private) ?key)\b",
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
    for name, value in secrets.items():
        if len(value) >= _DISTINCTIVE_LENGTH and value not in name:
            text = text.replace(value, f"${{{name}}}")
    return text


@lru_cache(maxsize=8)
def _pattern_of(secrets: frozenset[str]) -> re.Pattern[str]:
    choices = (
        _spellings(secret) if len(secret) >= _DISTINCTIVE_LENGTH else rf"(?<!\w){_spellings(secret)}(?!\w)"
        for secret in sorted(secrets, key=len, reverse=True)
    )
    # Where the password is "password", ${password} must still reach the model.
    return re.compile(rf"(?!(?<=\$\{{)\w+\}})(?:{'|'.join(choices)})", re.IGNORECASE)


def _spellings(secret: str) -> str:
    """A pattern for it as typed, as quoted and as part of a URL, where encoders differ on what to escape."""

    def either(character: str) -> str:
        encoded = "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))
        escaped = {"'": r"\'", " ": "+"}.get(character, repr(character)[1:-1])
        return f"(?:{'|'.join(map(re.escape, dict.fromkeys((encoded, escaped, character))))})"

    return "".join(c if c.isascii() and c.isalnum() else either(c) for c in secret)


def _squeeze(text: str) -> str:
    return "".join(text.casefold().split())


class Secrets:
    def __init__(self, read_spans: Callable[[Picture], Sequence[Span]], values: Iterable[str] = ()) -> None:
        self._read_spans = read_spans
        self._values: frozenset[str] = frozenset()
        for value in values:
            self.add(value)

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, value: str) -> None:
        self._values |= {line.strip() for line in value.splitlines() if line.strip()}

    def add_from_url(self, url: str) -> None:
        """The password of `scheme://user:password@host`."""
        if found := _URL_PASSWORD.search(url):
            self.add(unquote(found[1]))
            self.add(found[1])

    def scrub(self, text: str) -> str:
        """Mask the secrets in text of our own making."""
        return _pattern_of(self._values).sub(MASK, text) if self._values else text

    def scrub_seen(self, text: str) -> str:
        """Mask the lines of screen text in which a secret shows, though misread or cut off."""
        return "\n".join(MASK if self._shows_in(line) else line for line in text.split("\n"))

    def scrub_message(self, text: str) -> str:
        """Mask the secrets in an error, which quotes both what was asked for and what was seen."""
        return _QUOTED.sub(
            lambda quoted: f"{quoted[1]}{self.scrub_seen(quoted[2])}{quoted[1]}", self.scrub(text)
        )

    def purge(self, error: Exception) -> None:
        """Clear an error on its way out. Its cause goes too, as a library's message may quote a secret."""
        if self._values:
            error.args = (self.scrub_message(str(error)),)
            error.__cause__, error.__suppress_context__ = None, True

    def cover(self, picture: Picture) -> Picture:
        """The picture with a bar over each line in which a secret shows."""
        if not self._values:
            return picture

        def covered() -> Picture | None:
            boxes = [span.box.grown(3) for span in self._read_spans(picture) if self._shows_in(span.text)]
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

    def _shows_in(self, line: str) -> bool:
        if self.scrub(line) != line:
            return True
        seen = _squeeze(line)
        for secret in map(_squeeze, self._values):
            # A narrow field shows only part of a secret, but "Password" is no part of "password-of-mine".
            enough = max(_DISTINCTIVE_LENGTH, min(len(secret) * 2 // 3, 10))
            if min(len(seen), len(secret)) >= enough and fuzz.partial_ratio(secret, seen) >= _LIKENESS:
                return True
        return False
