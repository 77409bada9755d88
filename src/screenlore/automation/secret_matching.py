"""Where a secret stands in a text: spelled out, or misread, cut off or wrapped."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

Range: TypeAlias = tuple[int, int]

# A shorter secret is matched only as a whole word: a PIN of "12" must not blank every number.
DISTINCTIVE_LENGTH = 5

_LONGEST_WORD = 11
_TELLING_LENGTH = 10  # this much of a secret is no coincidence, however long the rest is
_TELLING_IF_EXACT = 8
_LIKENESS = 82
_TOKEN = re.compile(r"\$\{\w+\}|[^\W_]+")
_WORD = re.compile(r"\S+")
_LOOK_ALIKES = str.maketrans("01i5829q", "ollsbzgg")
# A quoted tab or newline, and an escape in a URL, end in a letter or a digit that is no part of a word.
_WORD_START = r"(?:(?<![^\W_])|(?<=\\[nt])|(?<=%[0-9a-f]{2}))"


def spelled_out(text: str, secrets: frozenset[str]) -> list[Range]:
    return [found.span() for found in _pattern_of(secrets).finditer(text)] if secrets else []


def shown(text: str, secrets: frozenset[str]) -> list[Range]:
    """The ranges of `text` that show a secret, even misread. They are sorted and do not overlap."""
    ranges = spelled_out(text, secrets)
    tokens = [
        token
        for token in _TOKEN.finditer(text)
        if token[0][0] != "$"
        and not any(start <= token.start() and token.end() <= end for start, end in ranges)
    ]
    for secret in secrets:
        ranges += [*_near_matches(tokens, secret), *_wrapped(text, secret)]
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _is_word(secret: str) -> bool:
    """A word or a number resembles much harmless text, so it has to match more closely."""
    return len(secret) <= _LONGEST_WORD and secret.isascii() and (secret.isalpha() or secret.isdigit())


@lru_cache(maxsize=8)
def _pattern_of(secrets: frozenset[str]) -> re.Pattern[str]:
    def pattern(secret: str) -> str:
        is_common = len(secret) < DISTINCTIVE_LENGTH or (_is_word(secret) and secret.isalpha())
        return rf"{_WORD_START}{_spellings(secret)}(?![^\W_])" if is_common else _spellings(secret)

    choices = "|".join(map(pattern, sorted(secrets, key=len, reverse=True)))
    # Where the password is "password", ${password} must still reach the model.
    return re.compile(rf"(?!(?<=\$\{{)\w+\}})(?:{choices})", re.IGNORECASE)


def _spellings(secret: str) -> str:
    """A pattern for `secret` as typed, quoted or URL-encoded. Encoders differ on what they escape."""

    def either(character: str) -> str:
        encoded = "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))
        escaped = {"'": r"\'", " ": "+"}.get(character, repr(character)[1:-1])
        return f"(?:{'|'.join(map(re.escape, dict.fromkeys((encoded, escaped, character))))})"

    return "".join(c if c.isascii() and c.isalnum() else either(c) for c in secret)


def _folded(text: str) -> str:
    """Drop what OCR gets wrong: case, spacing, punctuation and the difference between look-alikes."""
    return "".join(filter(str.isalnum, text.casefold())).translate(_LOOK_ALIKES).replace("rn", "m")


def _near_matches(tokens: list[re.Match[str]], secret: str) -> Iterator[Range]:
    """Runs of tokens that read as the secret, or as enough of it to give it away."""
    whole = _folded(secret)
    if len(whole) < DISTINCTIVE_LENGTH:
        return
    # The label "Password" is no leak of "Password1!".
    stems = {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+", secret)} - {secret.casefold()}
    folded = [_folded(token[0]) for token in tokens]
    may_be_part = [fuzz.partial_ratio(part, whole) >= 60 for part in folded]
    for first in (index for index, is_like in enumerate(may_be_part) if is_like):
        piece = ""
        for last in range(first, len(tokens)):
            if last > first + 1 and len(piece) > min(len(whole), 3 * _TELLING_LENGTH):
                break
            piece += folded[last]
            text, start, end = tokens[first].string, tokens[first].start(), tokens[last].end()
            is_stem = text[start:end].casefold() in stems and not text.startswith(("…", "..."), end)
            if may_be_part[last] and not is_stem and _reads_as(piece, whole, secret, is_joined=last > first):
                yield start, end


def _wrapped(text: str, secret: str) -> Iterator[Range]:
    """The pieces of `secret` on successive lines, which may also hold the text of other columns."""
    whole = _folded(secret)
    chains: dict[str, list[Range]] = {}  # by what their pieces spell
    for line in re.finditer(r".+", text) if len(whole) > DISTINCTIVE_LENGTH and "\n" in text else ():
        words = [(_folded(word[0]), word.span()) for word in _WORD.finditer(text, *line.span())]
        chains = {
            spelt + word: [*pieces, place]
            for word, place in words
            for spelt, pieces in {"": [], **chains}.items()
            if word and spelt + word in whole
        }
        for spelt, pieces in chains.items():
            if len(pieces) > 1 and len(spelt) >= min(_enough(whole, secret), _TELLING_IF_EXACT):
                yield from pieces


def _enough(whole: str, secret: str) -> int:
    """How much of a secret gives it away."""
    return max(DISTINCTIVE_LENGTH + _is_word(secret), min(len(whole) * 2 // 3, _TELLING_LENGTH))


def _reads_as(piece: str, whole: str, secret: str, *, is_joined: bool) -> bool:
    is_word = _is_word(secret)
    errors = len(whole) // (9 if is_word else 6)
    if len(piece) > len(whole) + errors:  # OCR may have lost the space before or after it
        return not (is_joined or is_word) and fuzz.partial_ratio(whole, piece) >= _LIKENESS
    if Levenshtein.distance(piece, whole) <= errors:
        return True
    if not _enough(whole, secret) <= len(piece) < len(whole):
        return False
    fit = fuzz.partial_ratio_alignment(piece, whole)
    part = whole[fit.dest_start : fit.dest_end] if fit else ""
    return Levenshtein.distance(piece, part) <= (0 if is_word else len(piece) // 6)
