"""The text of a screen, read no sooner than it is needed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import in_reading_order, level, shared_width
from screenlore.vision.borders import freed_lines
from screenlore.vision.ink import Ink, lift, lift_from_photo
from screenlore.vision.lines import propose_lines
from screenlore.vision.marks import find_marks
from screenlore.vision.photos import detect_lines
from screenlore.vision.readings import Reading, chances_of, placed, read_as, read_lines
from screenlore.vision.script_id import OTHER, SCRIPTS
from screenlore.vision.tesseract import can_read, require_recogniser, scripts_in
from screenlore.vision.turned import turned_lines
from screenlore.vision.unread import doubtful_places, is_drawn_alike

__all__ = ["Text", "all_inks_of", "inks_of", "read_inks", "read_spans", "require_recogniser", "unread_text"]

_FAINTEST_LONE_MARK = 40  # fainter ones are the corners of pale borders
_FEWEST_LETTERS = 3  # many an icon looks like fewer from some angle
_POSSIBLE, _CERTAIN = 0.1, 0.9


@dataclass(frozen=True)
class Text:
    span: Span
    ink: Ink


def inks_of(picture: Picture) -> list[Ink]:
    """Every line, lone character and icon that stands on plain paper, unread."""

    def compute() -> list[Ink]:
        lifted = lift(picture, propose_lines(find_marks(picture)))
        return [ink for ink in lifted if ink.is_line or ink.contrast >= _FAINTEST_LONE_MARK]

    return picture.derived("inks", compute)


def all_inks_of(picture: Picture) -> list[Ink]:
    """With the lines that are turned, touch a border or lie on a photograph, which take longer to find."""

    def compute() -> list[Ink]:
        inks = _with_better_lines(inks_of(picture), _awkward_lines(picture))
        for box in detect_lines(picture):
            met = [ink for ink in inks if level(ink.box, box) and shared_width(ink.box, box) > 0]
            if not any(shared_width(ink.box, box) >= box.width - 1.2 * box.height for ink in met):
                inks = [*(ink for ink in inks if ink not in met), lift_from_photo(picture, box)]
        return inks

    return picture.derived("all inks", compute)


def _awkward_lines(picture: Picture) -> list[Ink]:
    """What may be lines that are turned or that touch a border. They overlap the inks, and one another."""

    def compute() -> list[Ink]:
        inks = inks_of(picture)
        return [
            *turned_lines(picture, inks),
            *freed_lines(picture, inks, lambda ink: read_lines([ink])[0].is_sure),
        ]

    return picture.derived("awkward lines", compute)


def _with_better_lines(inks: list[Ink], lines: Sequence[Ink]) -> list[Ink]:
    """Each line replaces the ink that it is made of, if more of that is read so."""
    taken: list[Ink] = []
    for line, reading in sorted(
        zip(lines, _readings(lines), strict=True), key=lambda pair: -pair[1].sure_characters
    ):
        letters = sum(one.isalnum() for span in reading.spans for one in span.text)
        if (
            letters < _FEWEST_LETTERS
            or reading.score < 0.7
            or any(one.holds(line.box.center) for one in taken)
        ):
            continue
        parts = [
            ink
            for ink in inks
            if ink.box.overlaps(line.box)
            and (line.holds(ink.box.center) or (ink.is_line and ink.holds(line.box.center)))
        ]
        # Words on a slope may each be read as they lie, but then not in their order.
        margin = -0.5 if line.turn and len(parts) > 1 else 0.5
        if reading.sure_characters > sum(part.sure_characters for part in _readings(parts)) + margin:
            taken.append(line)
            inks = [ink for ink in inks if ink not in parts]
    return [*inks, *taken]


def read_inks(inks: Sequence[Ink]) -> list[Text]:
    return [
        Text(placed(span, ink.place), ink)
        for ink, reading in zip(inks, read_lines([ink.level for ink in inks]), strict=True)
        for span in reading.spans
        if ink.contrast >= _FAINTEST_LONE_MARK or span.words
    ]


def read_spans(picture: Picture) -> list[Span]:
    # A lone dot is a speck or a bullet, and three bars are a menu's icon.
    spans = [text.span for text in read_inks(all_inks_of(picture)) if text.span.text not in (".", "≡")]
    return in_reading_order(spans, lambda span: span.box)


def unread_text(picture: Picture, wanted: str) -> list[Box]:
    """The places that look like text, were not read with confidence, and could say `wanted`.

    Not finding `wanted` among the picture's spans shows that it is absent only if there are none.
    """

    def compute() -> dict[Ink, Reading]:
        inks = list(dict.fromkeys([*all_inks_of(picture), *_awkward_lines(picture)]))
        return dict(zip(inks, _readings(inks), strict=True))

    read = picture.derived("readings", compute)
    places = list(doubtful_places([reading.words for reading in read.values()], wanted))
    for ink in set(_awkward_lines(picture)).difference(all_inks_of(picture)):
        places += [span.box for span in read[ink].spans if is_drawn_alike(span, wanted)]
    for script in scripts_in(wanted):
        places += _in_script(script, read, wanted)
    return in_reading_order(dict.fromkeys(places), lambda box: box)


def _in_script(script: str, read: dict[Ink, Reading], wanted: str) -> Iterator[Box]:
    """An installed recogniser errs more often than its scores say, so whatever comes close is in doubt."""
    name, doubted, guesses = script if script in SCRIPTS else OTHER, [], []
    for ink, reading in read.items():
        if script in scripts_in(" ".join(span.text for span in reading.spans)):
            guesses.append([replace(word, score=0.0) for word in reading.words])
            continue
        yield from (one.box for one in (*reading.spans, *reading.words) if is_drawn_alike(one, wanted))
        if not reading.is_sure and chances_of(ink.level).get(name, 0) >= _POSSIBLE:
            doubted.append(ink)
    if not can_read(script):
        yield from (ink.box for ink in doubted)
        return
    for ink, reading in zip(doubted, read_as(script, [ink.level for ink in doubted]), strict=True):
        guesses.append([Span(word.text, ink.box, 0.0) for word in reading.words])
        length = ink.level.box.width / ink.level.box.height
        if chances_of(ink.level)[name] >= _CERTAIN and not reading.is_sure and length >= 0.2 * len(wanted):
            yield ink.box
    yield from doubtful_places(guesses, wanted, is_leftward=script in ("Arabic", "Hebrew"))


def _readings(inks: Sequence[Ink]) -> list[Reading]:
    read = read_lines([ink.level for ink in inks])
    return [reading.placed(ink.place) for ink, reading in zip(inks, read, strict=True)]
