"""Reading what an event showed."""

from __future__ import annotations

from dataclasses import replace
from difflib import SequenceMatcher
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from screenlore.core.actions import Scroll
from screenlore.core.answers import ReadAnswer, Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, Pixels
from screenlore.query.text import find_text
from screenlore.vision.ocr.reader import read_spans
from screenlore.watching.diff import gray, window
from screenlore.watching.event import Event
from screenlore.watching.strokes import new_strokes
from screenlore.watching.tracks import QUIET

_REDRAWN = 40  # levels by which a pixel of text differs, beyond a codec's noise
_TALLEST_TOAST = 160  # pixels
_LONGEST_QUOTE = 160


def with_text(event: Event) -> Event | None:
    """`event` with the text that it brought. A transient whose lines all still show is no transient."""
    if event.kind not in ("change", "transient", "scroll") or event.text is not None:
        return event
    lines = _lines_touched(event, event.crop)
    if event.kind != "change" and event.crop and event.before:
        dx, dy = event.shift or (0, 0)
        moved = cv2.warpAffine(
            gray(event.before.pixels), np.array([[1.0, 0, dx], [0, 1, dy]]), event.crop.size
        )
        lines = [line for line in lines if _is_new(line.box, gray(event.crop.pixels), cast(Pixels, moved))]
    if event.after and lines:
        staying = {span.text for span in read_spans(event.after)}
        if gone := [line for line in lines if line.text not in staying]:
            lines = gone
        elif (event.end or 0) - event.start < QUIET:
            return None  # the text was moving, and the next change reports it
        else:
            event = replace(event, kind="change", end=event.start)
    return replace(event, text=_text(lines) or None)


def _is_new(line: Box, shown: Pixels, was: Pixels) -> bool:
    part = window(line.grown(1))
    return bool(
        np.count_nonzero(new_strokes(shown[part], was[part]) | new_strokes(was[part], shown[part])) >= 4
    )


def shows(picture: Picture, wanted: str) -> bool:
    """Whether `picture` has the text, as `expect` judges it: whole words, and exact digits."""
    return bool(find_text(read_spans(picture), wanted))


def repeats(event: Event, earlier: Event) -> bool:
    """Whether it only says again what the transient `earlier` said, in the same place and with no break."""
    is_stage = event.kind == "change" and (event.end or 0) < (earlier.end or 0)
    if not (is_stage or event.kind == "transient"):
        return False
    if not (event.text and earlier.text and event.box.overlaps(earlier.box)):
        return False
    touches = event.start <= (earlier.end or 0) and earlier.start <= (event.end or 0)
    return touches and set(event.text.splitlines()) <= set(earlier.text.splitlines())


def account_of(event: Event) -> str:
    """What happened, as far as the text that appeared and went can tell."""
    seconds = (event.end or event.start) - event.start
    match event.kind:
        case "transient":
            shown = (with_text(event) or event).text
            return f"{_quoted(shown) if shown else 'Something'} showed for {seconds:.1f} s."
        case "change":
            return _text_change(event)
        case "busy":
            return "Busy." if event.end is None else f"No longer busy, after {seconds:.1f} s."
        case "scroll" if event.shift:
            dx, dy = event.shift
            return f"Scrolled {Scroll(-dx, -dy).direction} by {max(abs(dx), abs(dy)):.0f} px."
        case "gap":
            return f"Frames were lost for {seconds:.2f} s."
        case _:
            return f"Something moved for {seconds:.1f} s."


def _text_change(event: Event) -> str:
    old, new = (_lines_touched(event, picture) for picture in (event.before, event.crop))
    matcher = SequenceMatcher(None, [span.text for span in old], [span.text for span in new], autojunk=False)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    went = _text([span for _, start, end, _, _ in edits for span in old[start:end]])
    came = _text([span for _, _, _, start, end in edits for span in new[start:end]])
    if came and went:
        return f"{_quoted(came)} appeared, and {_quoted(went)} went."
    if came or went:
        return f"{_quoted(came or went)} {'appeared' if came else 'went'}."
    return f"{_quoted(_text(new))} changed its look." if new else "Something without text changed."


def _lines_touched(event: Event, picture: Picture | None) -> list[Span]:
    """The lines that the event redrew. Text in the crop's margin, or that did not change, is left out."""
    if picture is None or event.crop_box is None:
        return []
    box = event.box.shifted(-event.crop_box.x1, -event.crop_box.y1)
    is_comparable = event.crop and event.before and event.crop.size == event.before.size
    looks = [picture]
    if is_comparable and event.before and picture is event.crop:
        # A codec can fray the edge of a pale panel, and then cleaning it may leave nothing.
        looks.insert(0, cleaned(picture, event.before, box))
    readings = (read_spans(look) for look in looks)
    spans = next(filter(None, ([s for s in read if _is_on_line(s.box, box)] for read in readings)), [])
    if not (is_comparable and event.crop and event.before):
        return spans
    difference = cv2.absdiff(event.crop.pixels, event.before.pixels).max(axis=2)
    least = min(_REDRAWN, int(difference.max()) // 2)

    def was_redrawn(span: Span) -> bool:
        x1, y1, x2, y2 = span.box.on_grid(picture.size)
        return bool(np.count_nonzero(difference[y1:y2, x1:x2] > least) >= 3)

    return [span for span in spans if was_redrawn(span)]


def cleaned(picture: Picture, before: Picture, box: Box) -> Picture:
    """`picture` without the text that a panel at `box`, which came since `before`, covers in part."""
    return _panel_alone(_without_ghost(picture, before, box), before, box)


def _panel_alone(picture: Picture, before: Picture, box: Box) -> Picture:
    """Paint out everything round a new panel, or words that it half covers would be read as its own."""
    x1, y1, x2, y2 = box.on_grid(picture.size)
    difference = cv2.absdiff(picture.pixels, before.pixels).max(axis=2)
    changed = difference >= max(np.median(difference[y1:y2, x1:x2]) / 2, 6)
    rows = _extent(changed[:, x1:x2].mean(axis=1) >= 0.6, y1, y2, share=0.6)
    columns = _extent(changed[rows].mean(axis=0) >= 0.6, x1, x2, share=0.8) if len(changed[rows]) else rows
    height, width = changed[rows, columns].shape
    if height < 18 or width < 58:
        return picture
    panel = rows, _to_its_sides(picture.pixels[rows], columns, np.median(before.pixels, axis=(0, 1)))
    alone = _lettering(picture.pixels[panel]) if height <= _TALLEST_TOAST else picture.pixels[panel]
    pixels = np.empty_like(picture.pixels)
    pixels[:] = np.median(alone[::3, ::3].reshape(-1, 3), axis=0)
    pixels[panel] = alone
    return Picture(pixels)


def _extent(changed: NDArray[np.bool_], start: int, stop: int, share: float) -> slice:
    """The inside of a stretch that fills `share` of start to stop. It may run on beyond them."""
    inside = np.flatnonzero(changed[start:stop]) + start
    if inside.size < share * (stop - start):
        return slice(0)
    gaps = np.flatnonzero(~changed)
    return slice(
        gaps[gaps < inside[0]].max(initial=-1) + 2, gaps[gaps > inside[-1]].min(initial=len(changed)) - 1
    )


def _to_its_sides(strip: Pixels, columns: slice, page: NDArray[np.float64]) -> slice:
    """Widen `columns` as far as the panel's colour goes on. What lay under it may have hidden the change."""
    colours = np.median(strip, axis=0)
    ground = np.median(colours[columns], axis=0)
    is_alike = np.abs(colours - ground).max(axis=1) <= max(np.abs(page - ground).max() / 2, 3)
    is_alike = cv2.medianBlur(is_alike.view(np.uint8)[None], 9)[0] > 0  # a letter's stem is no side
    is_alike[columns] = True
    wider = _extent(is_alike, columns.start, columns.stop, share=1)
    return slice(min(wider.start, columns.start), max(wider.stop, columns.stop))


def _lettering(panel: Pixels) -> Pixels:
    """Keep only the strokes of a panel whose background is mottled by a codec or by what shows through."""
    levels = gray(panel).astype(np.float32)
    ground = float(np.median(levels))
    darkest, lightest = np.quantile(levels - ground, [0.005, 0.995])
    depth, peak = (levels - ground, lightest) if lightest > -darkest else (ground - levels, -darkest)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((depth >= max(0.38 * peak, 1)).view(np.uint8))
    (left, top, width, height), (rows, columns) = stats[:, :4].T, levels.shape
    # The rim and the corners reach the sides, or run along an edge. A letter's tail may only touch one.
    runs_along = ((top == 0) | (top + height == rows)) & (width > height)
    is_stroke = (left > 0) & (left + width < columns) & ~runs_along
    is_stroke[0] = False
    near = cv2.dilate(is_stroke[labels.astype(np.intp)].view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    mottle = np.abs(depth)[cv2.dilate(near.view(np.uint8), np.ones((3, 3), np.uint8)) == 0]
    if not mottle.size or np.count_nonzero(mottle >= 2) < 0.1 * mottle.size:
        return panel
    cleaned = np.where(near & (depth > 0), levels, ground).astype(np.uint8)
    return np.repeat(cleaned[..., None], 3, axis=2)


def _without_ghost(picture: Picture, before: Picture, box: Box) -> Picture:
    """Subtract the text that shows through a translucent toast, as it garbles the toast's own text."""
    x1, y1, x2, y2 = box.on_grid(picture.size)
    now, under = (p.pixels[y1:y2, x1:x2].astype(np.float32) for p in (picture, before))
    steps_now, steps_under = (np.diff(pixels.mean(axis=2), axis=1) for pixels in (now, under))
    edges = np.abs(steps_under) >= _REDRAWN
    if not edges.any():
        return picture
    words = cv2.dilate(edges.view(np.uint8), np.ones((5, 7), np.uint8))
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(words)[2][1:].tolist():
        word = slice(y, y + height), slice(x, x + width)
        own = edges[word]
        shares = steps_now[word][own] / steps_under[word][own]
        share = float(np.median(shares))
        # A ghost is the same share of the old word at most of its edges. New text in its place is not.
        if 0.05 <= share <= 0.6 and own.sum() >= 20 and np.median(np.abs(shares - share)) <= 0.12:
            now[word] -= share * (under[word] - np.median(under[word].reshape(-1, 3), axis=0))
    pixels = picture.pixels.copy()
    pixels[y1:y2, x1:x2] = now.clip(0, 255)
    return Picture(pixels)


def _is_on_line(line: Box, box: Box) -> bool:
    shared = line.intersection(box)
    return shared is not None and shared.height >= min(line.height, box.height) / 2


def _text(spans: list[Span]) -> str:
    return ReadAnswer(tuple(spans)).text


def _quoted(text: str) -> str:
    line = " / ".join(text.splitlines())
    return f'"{line}"' if len(line) <= _LONGEST_QUOTE else f'"{line[:_LONGEST_QUOTE].rstrip()}..."'
