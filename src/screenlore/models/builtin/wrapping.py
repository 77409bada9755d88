"""Which lines, and pieces of a line, make one label."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.layout import HeightIndex, in_reading_order, level
from screenlore.vision.colours import difference
from screenlore.vision.ocr.reader import Text
from screenlore.vision.ocr.regions import TextRegion

_MOST_LINES = 5
_WIDEST_LEADING = 2.4  # in heights of capitals, which is a line height of 1.7


def joined(texts: Sequence[Text]) -> Span:
    if len(texts) == 1:
        return texts[0].span
    spans = [text.span for text in texts]
    words = tuple(word for span in spans for word in span.words or (span,))
    score = min(span.score or 0 for span in spans)
    return Span(" ".join(span.text for span in spans), Box.around(span.box for span in spans), score, words)


def labels_in_button(texts: Sequence[Text]) -> list[list[Text]]:
    """All its words, but for a badge, a caption in other type, or an icon that was read as a letter."""
    labels: list[list[Text]] = []
    for text in in_reading_order(texts, lambda text: text.span.box):
        label = next((label for label in labels if _goes_on_in_button(label[-1], text)), None)
        if label:
            label.append(text)
        else:
            labels.append([text])
    return labels


def _goes_on_in_button(before: Text, text: Text) -> bool:
    a, b = before.span, text.span
    if any(len(span.text) == 1 and not span.text.isdigit() for span in (a, b)):
        return False
    if level(a.box, b.box):
        return b.box.x1 - a.box.x2 <= 2 * max(a.box.height, b.box.height) and _is_same_type(
            before.region, text.region
        )
    # A section of a menu passes for a button too, but each of its lines starts anew at the margin.
    starts_anew = b.text[0].isupper() and not b.text.isupper() and abs(a.box.x1 - b.box.x1) <= 1
    size = max(before.region.capital_height, text.region.capital_height)
    is_near = 0 < text.region.baseline - before.region.baseline <= _WIDEST_LEADING * size
    return is_near and not starts_anew and _is_same_type(before.region, text.region)


def blocks(lines: Sequence[TextRegion], starts: dict[TextRegion, float]) -> Iterator[list[TextRegion]]:
    """A few lines close under each other in one type, which may be a label or a list.

    A block begins anew at each of `starts`, a toggle's label, whose next line may go back to the x given.
    """
    index = HeightIndex(lines, lambda region: region.box)
    block_of: dict[TextRegion, list[TextRegion]] = {}
    for line in sorted(lines, key=lambda region: region.baseline):
        over = () if line in starts else index.beside(line.box, 2 * line.box.height)
        upper = next((region for region in over if _stands_under(line, region, starts.get(region))), None)
        block = block_of[upper] if upper in block_of and block_of[upper][-1] is upper else []
        block.append(line)
        block_of[line] = block
    columns = (block for line, block in block_of.items() if line is block[0] and len(block) >= 2)
    return (block for column in columns for block in _paragraphs(column) if 2 <= len(block) <= _MOST_LINES)


def _paragraphs(lines: Sequence[TextRegion]) -> list[list[TextRegion]]:
    steps = [lower.baseline - upper.baseline for upper, lower in pairwise(lines)]
    paragraphs = [[lines[0]]]
    for line, step in zip(lines[1:], steps, strict=True):
        if step > 1.3 * min(steps):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _stands_under(lower: TextRegion, upper: TextRegion, margin: float | None) -> bool:
    size = max(upper.capital_height, lower.capital_height)
    a, b = upper.box, lower.box
    # A toggle stands a little way in from the margin.
    start = a.x1 if margin is None else margin - 0.2 * size
    offsets = (a.x1 - b.x1, a.center.x - b.center.x, start - b.x1)
    return (
        size < lower.baseline - upper.baseline <= _WIDEST_LEADING * size
        and min(map(abs, offsets)) <= 0.3 * size
        and _is_same_type(upper, lower)
    )


def _is_same_type(a: TextRegion, b: TextRegion) -> bool:
    # A line with no tall letter has three quarters of the height.
    sizes, strokes = sorted((a.capital_height, b.capital_height)), sorted((a.stroke, b.stroke))
    return (
        sizes[1] <= 1.5 * sizes[0]
        and strokes[1] <= 1.25 * strokes[0]
        and difference(a.paper, b.paper) <= 24
        and difference(a.colour, b.colour) <= 0.25 * max(a.contrast, b.contrast)
    )


def is_one_label(lines: Sequence[Text], *, names_a_control: bool) -> bool:
    """Whether each line clearly goes on from the one before, as a list's items and a value do not."""
    spans = [line.span for line in lines]
    if not all(span.words for span in spans):
        return False
    widest = max(span.box.width for span in spans)
    has_room = any(a.box.width + b.words[0].box.width < 0.97 * widest for a, b in pairwise(spans))
    if has_room or any(span.text[-1] in ".:!?…" for span in spans[:-1]):
        return False
    if names_a_control and min(len(span.words) for span in spans[:-1]) >= 3:
        return True
    goes_on = all(
        span.text[0].islower() and span.words[0].text.rstrip(".,!?").isalpha() for span in spans[1:]
    )
    has_phrases = all(len(span.words) >= 2 for span in spans[:-1]) or (names_a_control and len(spans) == 2)
    return goes_on and has_phrases and not spans[0].text[0].islower()
