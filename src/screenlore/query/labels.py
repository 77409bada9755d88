"""Which elements bear a label, and how well."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from rapidfuzz.distance import Levenshtein

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import holds, in_rows, paragraphs
from screenlore.query.elements import Element
from screenlore.query.phrases import phrase, same_words, tidy
from screenlore.query.text import Passage, is_negated


class Fit(IntEnum):
    """How well a label fits a query. A better fit always wins, however many there are of a worse one."""

    ICON = 0
    PARAPHRASE = 1
    PART = 2
    MISREAD = 3  # one letter is wrong, in a word that the recogniser was unsure of
    CUT = 4  # all that shows of a label that an ellipsis cuts short
    ALIKE = 5  # the whole label, but with a look-alike, other spacing, or in pieces
    EXACT = 6


@dataclass(frozen=True)
class Hit:
    """`span` is the text that fitted. `closeness` breaks a tie: see `_closeness`."""

    element: Element
    fit: Fit
    span: Span
    closeness: int = 0

    @property
    def box(self) -> Box:
        """The box that relations are measured from."""
        return self.span.box


_LONGEST_LABEL = 200  # characters; longer text is prose, on which trimming is slow
_SHORTCUT = r"\b(?:ctrl|alt|shift|cmd|meta|super) ?\+.*|[⌘⌥⇧⌃].{1,3}"
_ASIDE = r"\((?:optional|required|(?-i:[A-Z])|\d+\+?|(?:ctrl|alt|shift|cmd) ?\+.*)\)"
_TRIMMINGS = re.compile(
    rf"^(?:[^\w\s$€£¥#@(\"'.+-]+ ?(?=[^\d ])|[+-] (?=\D)|\.(?=\S+ ))"
    rf"|(?: ?(?:{_SHORTCUT}|{_ASIDE}|[.:*!?,;>·←-⯿×›»]))+$",
    re.IGNORECASE,
)
_ELLIPSIS = re.compile(r"(.*\w)( ?)\.{2,}(.*)")
# Menus end a command with an ellipsis too ("Save as…"), but only a short one, and never in mid-word.
_LONGEST_COMMAND = 12
_IDENTIFIER = re.compile(r"(?=.*[^\W\d]|#)\S*[\d@]\S*|\d{4,}")
_SEPARATOR = re.compile(r" [|·/>›»] ")
_LEAST_CUT = 2  # an ellipsis takes the room of a letter or two, so it hides at least as many
_KEY_FACES = (
    ("*", "×", "x", "multiply", "times"),
    ("/", "÷", "divide"),
    ("+", "plus"),
    ("-", "minus"),
    ("=", "equals"),
    ("0", "o"),
    ("1", "l", "|"),
)


def bare(text: str) -> str:
    """A label without its colon, ellipsis, asterisk, arrow, bullet or shortcut."""
    trimmed = _TRIMMINGS.sub("", text) if len(text) < _LONGEST_LABEL else text
    return trimmed or text


def find_label(label: str, elements: Sequence[Element]) -> list[Hit]:
    hits = [hit for element in elements if element.names for hit in _in_element(label, element)]
    if not (label.isalnum() and label.isascii()):
        whole = {hit.box for hit in hits}
        hits += [hit for hit in _across_elements(bare(label), elements) if hit.box not in whole]
    return hits


def is_identifier(text: str) -> bool:
    """Such as "INV-1014" or an e-mail address, which means one thing whatever words stand around it."""
    return bool(_IDENTIFIER.fullmatch(text))


def stands_alone(part: Hit) -> bool:
    """Whether a part of a text names one thing: in "Ticket T-547" or "Ann · admin", not in "Ann (old)"."""
    text, sought = tidy(part.element.title), part.span.text
    if is_identifier(sought):
        before, _, after = text.partition(sought)
        return len(before.split()) <= 1 and not after.lstrip(" (-")[:1].islower()
    return any(same_words(sought, piece) for piece in _SEPARATOR.split(text.rpartition(": ")[2]))


def _in_element(label: str, element: Element) -> Iterator[Hit]:
    whole = [hit for name in element.names if (hit := _as_whole(label, name, element))]
    if whole:
        yield max(whole, key=lambda hit: (hit.fit, hit.closeness))
    elif element.label and _is_cut_from(label, element):
        yield Hit(element, Fit.CUT, element.label)
    elif element.label and _is_misread(bare(label), bare(element.text), element.label):
        yield Hit(element, Fit.MISREAD, element.label)
    elif len(label) > 1 or label.isdigit():
        yield from _parts(label, element)


def _as_whole(label: str, name: Span, element: Element) -> Hit | None:
    passage = element.passage if name is element.label else Passage([name])
    text, trimmed = passage.text, bare(passage.text)
    # Only punctuation is taken off what was asked for, or "Inbox (4)" would find "Inbox (3)".
    pairs = ((label, text), (label.rstrip(".:*!? ") or label, trimmed), (label.lstrip("←‹«+ "), trimmed))
    for wanted, seen in pairs:
        if same_words(wanted, seen):
            return Hit(element, Fit.EXACT, name, _closeness(label, text, name is not element.label))
    if name.score is None:
        return None  # the app said this, so it has no misreading to forgive
    for wanted, seen in pairs:
        shift = text.find(seen)
        if phrase(wanted).is_all_of(
            seen, {index - shift: each for index, each in passage.look_alikes.items()}
        ):
            return Hit(element, Fit.ALIKE, name)
    return Hit(element, Fit.ALIKE, name) if _is_same_key(label, text) else None


def _closeness(label: str, text: str, is_alias: bool) -> int:
    """A label that is drawn beats another name. Then one as it was typed beats one in another case."""
    return 4 * (not is_alias) + 2 * same_words(label, text) + (bare(label) == bare(text))


def _is_cut_from(label: str, element: Element) -> bool:
    if element.is_cut:  # the whole name is known, so only what was asked for can end in an ellipsis
        return label.endswith("...") and element.name.casefold().startswith(label.rstrip(". ").casefold())
    if not (found := _ELLIPSIS.fullmatch(element.text)):
        return False
    head, space, tail = found.groups()
    if any(name.text.startswith(head) for name in element.names[1:]):
        return False  # its tooltip has the whole name, which did not fit
    for length in range(max(len(head) - 2, 1), min(len(head) + 2, len(label) - len(tail) - _LEAST_CUT) + 1):
        if label[length - 1] != " " and phrase(label[:length]).is_all_of(head, element.passage.look_alikes):
            is_short = label[length] == " " and len(head) <= _LONGEST_COMMAND
            is_command = not (space or tail) and (
                is_short
                or (element.kind in ("button", "item") and (label[length] == " " or element.source == "tree"))
            )
            return not is_command and label.casefold().endswith(tail.strip().casefold())
    return False


def _parts(label: str, element: Element) -> Iterator[Hit]:
    passage = (
        Passage([Span(element.name, element.text_box)]) if element.title != element.text else element.passage
    )
    text = passage.text
    for start, end in phrase(bare(label)).places(text, passage.look_alikes):
        # One word of a sentence is taken only as written: "Copy" is not in "keep a copy of this".
        is_stray = label.isalpha() and text.count(" ") >= 3 and text[start].islower() and label[0].isupper()
        if not is_stray and not is_negated(passage.clause_around(start, end)[0]):
            part = passage.part(start, end)
            link = next((link for link in element.links if holds(link.box, part.box)), None)
            # Pixels show no boundary between the links of a trail or a list.
            run = link or element
            pieces = re.split(rf"{_SEPARATOR.pattern}|, " if run.kind == "link" else _SEPARATOR, run.text)
            is_piece = any(same_words(bare(each), bare(label)) for each in pieces)
            is_whole = is_piece and run.source == "pixels" and (link is not None or len(pieces) > 1)
            yield Hit(run, Fit.ALIKE if is_whole else Fit.PART, part)


def _is_same_key(label: str, text: str) -> bool:
    return len(text) == 1 and any(label.lower() in faces and text.lower() in faces for faces in _KEY_FACES)


def _is_misread(label: str, text: str, seen: Span) -> bool:
    """One wrong letter in a long label, and only where the recogniser itself was unsure."""
    doubts = [word.score for word in seen.words if word.score is not None and word.score < 0.85]
    if len(label) < 5 or not doubts:
        return False
    if re.findall(r"\d+", label) != re.findall(r"\d+", text):
        return False
    wanted, read = (one.lower().replace(" ", "") for one in (label, text))
    return Levenshtein.distance(wanted, read, score_cutoff=1) <= 1


def _across_elements(label: str, elements: Sequence[Element]) -> Iterator[Hit]:
    """A label that wraps, or that a wide space or a change of style has cut in two."""
    sought = phrase(label)
    for run in _runs([element for element in elements if element.text]):
        passage = Passage([element.label for element in run if element.label])
        for start, end in sought.places(passage.text, passage.look_alikes):
            span = passage.part(start, end)
            parts = [element for element in run if any(element.text_box.overlaps(w.box) for w in span.words)]
            controls = {
                p.box for p in parts if p.kind == "button" or (p.source == "tree" and p.kind != "text")
            }
            if len(parts) < 2 or len(controls) > 1:
                continue
            is_whole = bare(" ".join(part.text for part in parts)) == span.text
            if is_whole or label.count(" ") >= 2:
                first = parts[0]
                box = first.box if first.box != first.text_box else span.box
                yield Hit(replace(first, box=box, label=span), Fit.ALIKE if is_whole else Fit.PART, span)


def _runs(elements: Sequence[Element]) -> Iterator[list[Element]]:
    for row in in_rows(elements, lambda element: element.text_box):
        run = [row[0]]
        for element in row[1:]:
            before, box = run[-1].text_box, element.text_box
            if box.x1 - before.x2 > 0.9 * max(box.height, before.height):
                yield run
                run = []
            run.append(element)
        yield run
    # A tree has joined its own wrapped lines, so what it lists apart is apart.
    drawn = [element for element in elements if element.source == "pixels"]
    yield from paragraphs(drawn, lambda element: element.text_box, leading=0.9)
