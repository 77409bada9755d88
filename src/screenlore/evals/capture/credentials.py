"""Keys, tokens and passwords that a screen shows in clear, known by their labels or by their form."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from screenlore.automation.secrets import sounds_secret
from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import distance, in_reading_order, level, shared_width

_LONGEST_LABEL = 5  # words
_REACH = 3  # heights of a line, within which a value stands under its label
_STATEMENT = re.compile(r"([^:=：]+)[:=：]\s*")
_WORD = re.compile(r"\S+")
# A known prefix, a password in a URL, or a long run in which letters and digits alternate as in no word.
_ISSUED = re.compile(
    r"\b(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|hf_|AKIA|AIza|eyJ)[\w.-]{12,}|://[^/:@]*:[^/@]+@"
    r"|(?<![A-Za-z0-9])(?=[A-Za-z0-9]{20})[A-Za-z]*+(?:[0-9]++[A-Za-z]++){3}"
)
_CODE = re.compile(r"(?=.*\d)\S{4,}|(?=.*[a-z][A-Z].*[a-z][A-Z])\S{8,}|[A-Za-z]{16,}")
_DATE = re.compile(r"\d{1,4}([-/.:])\d\d?\1\d{1,4}\W?|(?:19|20)\d\d\W?")
_FIRST_CODE_IN_PROSE = 6  # characters


def credentials_in(spans: Sequence[Span]) -> list[Span]:
    """The spans of secret values, without their labels, and with any lines that they wrap onto."""
    spans = in_reading_order(spans, lambda span: span.box)
    found: dict[Box, Span] = {}
    for span in spans:
        inline = list(_inside(span))
        values = inline or list(_beside(span, spans) if sounds_secret(span.text) else ())
        for value in values:
            found.update({each.box: each for each in (value, *_continued(value, span, spans))})
    return list(found.values())


def _is_code(word: str) -> bool:
    return bool(_CODE.fullmatch(word)) and not _DATE.fullmatch(word)


def _inside(span: Span) -> Iterator[Span]:
    """A secret inside the span, as in "API key: …" or "Your token is …"."""
    text = span.text
    for label in _STATEMENT.finditer(text):
        if sounds_secret(" ".join(label[1].split()[-_LONGEST_LABEL:])) and label.end() < len(text):
            yield _part(span, label.end(), len(text))
            return
    for word in _WORD.finditer(text):
        before = text[: word.start()]
        is_long = len(word[0]) >= _FIRST_CODE_IN_PROSE or len(before.split()) <= _LONGEST_LABEL
        if _ISSUED.search(word[0]) or (is_long and _is_code(word[0]) and sounds_secret(before)):
            yield _part(span, word.start(), len(text))
            return


def _beside(label: Span, spans: Sequence[Span]) -> Iterator[Span]:
    """The value that follows `label` in its row, or else stands under it."""
    box, is_label = label.box, len(label.text.split()) <= _LONGEST_LABEL
    row = [
        span for span in spans if level(span.box, box) and span.box.x1 >= box.x2 - 2 and len(span.text) > 1
    ]
    for span in row[:1]:
        # Buttons and links begin with a capital, and hints are sentences.
        is_plain_value = label.text.endswith(":") or (span.text.islower() and " " not in span.text)
        if _has_code(span) or (is_label and is_plain_value):
            yield span
            return
    below = [span for span in spans if span.box.y1 > box.center.y and _is_under(span.box, box)]
    near = (span for span in below if distance(span.box, box) <= _REACH * max(box.height, span.box.height))
    if value := next(filter(_has_code, near), None):
        yield value
    elif is_label and below and below[0].text.islower() and " " not in below[0].text:
        yield from below[:1] if distance(below[0].box, box) <= _REACH * box.height else ()


def _has_code(span: Span) -> bool:
    words = span.text.split()
    return any(
        _is_code(word) and (len(words) <= 2 or len(word) >= 2 * _FIRST_CODE_IN_PROSE) for word in words
    ) or (len(words) > 2 and all(map(_is_code, words)))


def _is_under(lower: Box, upper: Box) -> bool:
    return shared_width(lower, upper.grown(upper.height)) > 0 and not level(lower, upper)


def _continued(value: Span, line: Span, spans: Sequence[Span]) -> Iterator[Span]:
    """The rest of a value that wraps, of a list of codes, or of a column of keys."""
    is_column = not level(value.box, line.box)
    last = Box.around([value.box, line.box]) if line.box.overlaps(value.box) else value.box
    for span in spans:
        if span.box.y1 > last.center.y and shared_width(span.box, last) > 0:
            gap, is_one_word = span.box.y1 - last.y2, " " not in span.text.strip()
            is_wrapped = (
                gap <= 0.8 * last.height and is_one_word and len(value.text) >= 2 * _FIRST_CODE_IN_PROSE
            )
            is_listed = is_column and gap <= (_REACH + 1) * last.height and _has_code(span)
            if span.text.endswith(":") or not (is_listed or (is_wrapped and not span.text.istitle())):
                return
            yield span
            last = span.box


def _part(span: Span, start: int, end: int) -> Span:
    """A slice of the span. Its box starts at the word that holds `start`, if the words are known."""
    left, position = span.box.x1, 0
    for word in span.words:
        if (position := span.text.find(word.text, position)) > start or position < 0:
            break
        left, position = word.box.x1, position + len(word.text)
    return Span(span.text[start:end], span.box._replace(x1=left))
