"""Whether a thing is greyed: True, False, or None where secondary text or a pastel theme looks the same."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice, pairwise

import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.layout import HeightIndex
from screenlore.vision.colours import Colour, chroma, difference, middle_colour
from screenlore.vision.controls import Control, controls_of
from screenlore.vision.ink import Ink
from screenlore.vision.ocr import inks_of

# Strengths, as shares of that of the screen's ordinary text. Themes grey to between a quarter and a half,
# and set secondary text from 0.45 up.
_GREYED, _GREYED_BESIDE_OTHERS, _IN_USE = 0.38, 0.54, 0.6
_VIVID = 60  # chroma
_MOST_COMPARED = 40


def greying_of(picture: Picture) -> Greying:
    return picture.derived("greying", lambda: Greying(picture))


class Greying:
    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        lines = [ink for ink in inks_of(picture) if ink.is_line]
        self._lines = HeightIndex(lines, lambda ink: ink.box)
        controls = controls_of(picture)
        on_buttons = {ink for control in controls if control.kind == "button" for ink in control.contents}
        strengths = [_strength(ink) for ink in lines if ink not in on_buttons]
        self._ordinary = max(float(np.percentile(strengths or [1], 80)), 0.6)
        self._fields = [control for control in controls if control.kind in ("field", "select")]
        labels = {control: _label_of(control) for control in controls if control.kind == "button"}
        self._coloured = {
            (control.fill, label.colour)
            for control, label in labels.items()
            if label and max(chroma(control.fill), chroma(label.colour)) > 40
        }

    def strength(self, ink: Ink) -> float:
        """1 for the screen's ordinary text, and 0 for none at all."""
        return _strength(ink) / self._ordinary

    def text(self, ink: Ink) -> bool | None:
        strength = self.strength(ink)
        if strength >= _IN_USE or chroma(ink.colour) > 150:
            return False
        if max(chroma(ink.colour), chroma(ink.paper)) > _VIVID or ink.photo is not None:
            return None
        # A thin stroke alone never reaches its full colour.
        if strength < (_GREYED if ink.is_line else 0.9 * _GREYED):
            return True
        return True if strength < _GREYED_BESIDE_OTHERS and self._is_in_strong_list(ink) else None

    def icon(self, ink: Ink) -> bool | None:
        """Icons in use are often paler than text in use."""
        is_greyed = self.text(ink)
        return None if is_greyed and self.strength(ink) >= 0.85 * _GREYED else is_greyed

    def button(self, control: Control, label: Ink) -> bool | None:
        page = self._around(control.box)
        if any(_is_faded(control.fill, label.colour, *other, page) for other in self._coloured):
            return True
        is_white_label = min(label.colour) >= 240 and min(page) >= 225
        if is_white_label:
            # At half its opacity any fill is past the middle, but so are all of a pastel theme's.
            others = [difference(fill, ink) for fill, ink in self._coloured if min(ink) >= 240]
            palest = 120 if chroma(control.fill) > 40 else 90
            is_pastel = len(others) > 2 and label.contrast > 0.6 * max(others)
            if label.contrast <= palest and not is_pastel:
                return True
            return None if label.contrast <= 168 and min(control.fill) >= 87 else False
        if chroma(control.fill) <= 40:
            is_grey = chroma(label.colour) <= 40 and label.is_line
            if is_grey and self.strength(label) < 0.46 and difference(control.fill, page) >= 3:
                return True
            is_dull = self.strength(label) < 0.75 or max(*page, *label.colour) < 90 < min(control.fill) < 200
            return self.text(label) or (None if is_dull else False)
        # On a colour a label is white or black, unless the whole button has faded into the page.
        is_light_label = sum(label.colour) > sum(control.fill)
        if is_light_label and max(page) < 90 and max(label.colour) < 200:
            return True if chroma(label.colour) <= 40 and max(label.colour) < 180 * self._ordinary else None
        return None if self.strength(label) < _IN_USE or 85 <= min(label.colour) < 200 else False

    def field(self, control: Control, text: Ink | None) -> bool | None:
        """Pale text may be a placeholder, so it takes a greyer fill than the other fields have."""
        fills = self._other_fills(control)
        odd = [fill for fill in fills if difference(fill, control.fill) >= 4]
        is_greyer = sum(min(fill) >= 250 for fill in odd) > len(fills) / 2 and chroma(control.fill) <= 12
        is_pale = text is not None and self.strength(text) < 0.8
        if is_greyer and 200 <= max(control.fill) <= 251 and (is_pale or len(odd) >= 2):
            return True
        if is_pale and control.kind == "select":
            return None
        return False if min(control.fill) == 255 or not (is_pale or self.is_unlike_others(control)) else None

    def is_unlike_others(self, field: Control) -> bool:
        """Whether most fields have another fill. With no others, only a white field is surely ordinary."""
        fills = self._other_fills(field)
        if not fills:
            return 200 <= min(field.fill) < 255
        return 2 * sum(difference(fill, field.fill) >= 2 for fill in fills) > len(fills)

    def _other_fills(self, field: Control) -> list[Colour]:
        return [
            other.fill
            for other in self._fields[:_MOST_COMPARED]
            if other is not field
            and other.kind == field.kind
            and abs(other.box.height - field.box.height) <= 3
        ]

    def toggle(self, control: Control, labels: Mapping[Control, Ink]) -> bool | None:
        """It is judged beside the screen's other toggles, whose `labels` these are."""
        own, label, others = (
            self._boldness(control),
            labels.get(control),
            list(islice(labels, _MOST_COMPARED)),
        )
        peers = [
            self._boldness(other)
            for other in others
            if (other.kind, other.mark) == (control.kind, control.mark)
            and abs(other.box.height - control.box.height) <= 2
            and (other.mark != "off" or not self._is_coloured(other))  # by a focus ring
        ]
        strength = self.strength(label) if label else 1.0
        best = max((self.strength(labels[other]) for other in others), default=0)
        if strength < _GREYED or (strength < 0.62 * best and strength < _IN_USE + 0.05):
            return True if own <= max(peers, default=own) else None
        if own < 0.55 * max(peers, default=0):
            return True
        is_usual = control.mark == "off" and len(peers) > 1
        is_dull = own < 0.85 * max(peers, default=0) or (own < 75 and not is_usual)
        return None if is_dull or strength < _IN_USE else False

    def _boldness(self, toggle: Control) -> int:
        return self._ranges(toggle)[0]

    def _is_coloured(self, toggle: Control) -> bool:
        return self._ranges(toggle)[1] > _VIVID

    def _ranges(self, toggle: Control) -> tuple[int, int]:
        """The widest range of any channel over it and the page just around, and of any pixel's channels."""

        def compute() -> tuple[int, int]:
            pixels = self._picture.crop(toggle.box.grown(1)).pixels.reshape(-1, 3)
            return int(np.ptp(pixels, axis=0).max()), int(np.ptp(pixels, axis=1).max())

        return self._picture.derived(("ranges", toggle.box), compute)

    def _around(self, box: Box) -> Colour:
        crop = self._picture.crop(box.grown(3)).pixels
        return middle_colour(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]]))

    def _is_in_strong_list(self, ink: Ink) -> bool:
        """A menu's items are evenly spaced and mostly strong. Titles and their captions take turns."""
        size = ink.capital_height
        column = [
            other
            for other in self._lines.beside(ink.box, 9 * size)
            if abs(other.box.x1 - ink.box.x1) <= 2
            and abs(other.capital_height - size) <= 0.12 * size
            and difference(other.paper, ink.paper) <= 4
        ]
        column.sort(key=lambda other: other.baseline)
        steps = [(lower.baseline - upper.baseline, upper, lower) for upper, lower in pairwise(column)]
        usual = [step for step, *pair in steps if min(map(self.strength, pair)) >= 0.8]
        return any(abs(step - other) <= 1 for step, *pair in steps if ink in pair for other in usual)


def _strength(ink: Ink) -> float:
    """How far it goes from its paper towards black or white, which dark and light themes share."""
    is_dark = sum(ink.colour) < sum(ink.paper)
    return min(ink.contrast / max(max(ink.paper) if is_dark else 255 - min(ink.paper), 1), 1.0)


def _label_of(control: Control) -> Ink | None:
    return max(control.contents, key=lambda ink: ink.box.width, default=None)


def _is_faded(fill: Colour, label: Colour, full_fill: Colour, full_label: Colour, page: Colour) -> bool:
    """Whether it is another button of this screen, with the page showing through."""
    own, full = np.subtract([fill, label], page).ravel(), np.subtract([full_fill, full_label], page).ravel()
    opacity = own @ full / max(full @ full, 1)
    misfit = np.abs(own - opacity * full)
    return bool(0.2 <= opacity <= 0.72 and misfit[:3].max() <= 6 and misfit[3:].max() <= 20)
