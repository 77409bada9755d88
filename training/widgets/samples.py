"""Crops, changed at random in scale, tone and compression, with what the network should give."""

import json
import math
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.vision.widgets.encoding import (
    COARSE,
    FINE,
    ICONS,
    KINDS,
    REACH,
    STATES,
    core_of,
    planes_of,
    voters_of,
)
from training.widgets.compression import through_jpeg, through_video

_FRAME, _MOST_THINGS = Box(0, 0, 384, 256), 64
_CENTRED = {
    "button": 1.1, "field": 1.3, "select": 1.8, "checkbox": 1.1, "radio": 1.1, "switch": 1.4, "slider": 1,
    "tab": 1.4, "item": 0.6, "link": 0.4, "graphic": 0.2, "icon": 0.25, "expander": 0.6, "cell": 0.04,
}  # fmt: skip
_WEIGHTS = {"text": 0.25, "cell": 0.25, "graphic": 0.4, "icon": 0.3, "item": 0.6}
_ROOM_AFTER = dict.fromkeys(["checkbox", "radio", "switch"], (10, 50))  # for the start of a label
_STANDING_ALONE = ("button", "field", "select")
_LARGEST_FONT = 21


class Page(NamedTuple):
    pixels: np.ndarray
    labels: list[dict]
    boxes: np.ndarray
    font_size: float
    centres: np.ndarray


def load(file: Path) -> Page:
    record = json.loads(file.read_text())
    pixels = cv2.imread(str(file.with_suffix(".png")), cv2.IMREAD_COLOR_RGB)
    labels, shrink = record["labels"], min(_LARGEST_FONT / record["font_size"], 1)
    if shrink < 1:
        shrink *= 0.85
        pixels = cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    shares = np.array([2 if label.get("whole") else _CENTRED.get(label["kind"], 0.01) for label in labels])
    boxes = shrink * np.array([label["box"] for label in labels], float)
    return Page(pixels, labels, boxes, shrink * record["font_size"], np.cumsum(shares) / shares.sum())


def _zoom(page, rng):
    if rng.random() < 0.5:
        return 1
    return min(max(math.exp(rng.normal(0.05, 0.22)), 10 / page.font_size), 24 / page.font_size)


def _scene(pages, frame, rng):
    """One tile for the whole crop, mostly with a control near its middle."""
    page = pages[rng.integers(len(pages))]
    box, zoom = page.boxes[np.searchsorted(page.centres, rng.random())], _zoom(page, rng)
    size = np.array([frame.width, frame.height]) / zoom
    centre = rng.uniform(box[:2], box[2:]) + rng.uniform(-0.3, 0.3, 2) * size
    if rng.random() < 0.25:
        centre = rng.uniform(0, page.pixels.shape[1::-1])
    yield frame, page, centre - size / 2, zoom


def _mosaic(pages, frame, rng):
    """Rows of tiles, each cut close around a control. It holds three times as many as a scene does."""
    count = max(round(frame.height / rng.uniform(40, 64)), 1)
    for top, bottom in pairwise(FINE * np.linspace(0, frame.height / FINE, count + 1).astype(int)):
        left = 0
        while left < frame.width:
            page = pages[rng.integers(len(pages))]
            at, zoom = np.searchsorted(page.centres, rng.random()), _zoom(page, rng)
            kind, (x1, y1, x2, y2) = page.labels[at]["kind"], page.boxes[at]
            spare = (bottom - top) / zoom - (y2 - y1)
            before, after = rng.uniform(5, 18), rng.uniform(*_ROOM_AFTER.get(kind, (5, 18)))
            width = FINE * math.ceil(zoom * (before + x2 - x1 + after) / FINE)
            is_cut = left + width > frame.width + 24
            needs_context = kind in ("tab", "item", "text", "link", "cell", "expander") or page.labels[
                at
            ].get("whole")
            if spare < 6 or needs_context or (is_cut and rng.random() < 0.6):
                continue
            right = frame.width if left + width > frame.width - 24 else left + width
            yield (
                Box(left, top, right, bottom),
                page,
                np.array([x1 - before, y1 - spare * rng.uniform(0.3, 0.7)]),
                zoom,
            )
            left = right


def _alone(pages, frame, rng):
    """One control or one text, with nothing round it. The pages are crowded, and many screens are bare."""
    while True:
        page, is_text = pages[rng.integers(len(pages))], rng.random() < 0.3
        at = rng.integers(len(page.labels)) if is_text else np.searchsorted(page.centres, rng.random())
        label, box, zoom = page.labels[at], Box(*page.boxes[at]).grown(4), _zoom(page, rng)
        is_wanted = label["kind"] == "text" if is_text else label["kind"] in _STANDING_ALONE
        is_plain = is_wanted and not label.get("whole") and (is_text or label["framed"])
        width, height = math.ceil(zoom * box.width), math.ceil(zoom * box.height)
        if is_plain and width < frame.width and height < frame.height:
            left, top = rng.integers([frame.width - width, frame.height - height]).tolist()
            yield Box(left, top, left + width, top + height), page, np.array(box[:2]), zoom
            return


def _cut(tile, page, corner, zoom):
    """The tile's pixels, and the page's boxes as they lie in the crop."""
    shape = np.array([tile.width, tile.height], int)
    size = (shape / zoom).round().astype(int)
    x, y = corner = np.clip(corner, 0, np.maximum(page.pixels.shape[1::-1] - size, 0)).astype(int)
    pixels = page.pixels[y : y + size[1], x : x + size[0]]
    pixels = cv2.copyMakeBorder(
        pixels, 0, size[1] - len(pixels), 0, size[0] - pixels.shape[1], cv2.BORDER_REPLICATE
    )
    if zoom != 1:
        pixels = cv2.resize(
            pixels, shape.tolist(), interpolation=cv2.INTER_LINEAR if zoom > 1 else cv2.INTER_AREA
        )
    return pixels, ((page.boxes.reshape(-1, 2) - corner) * (shape / size) + tile[:2]).reshape(-1, 4)


def _recoloured(pixels, rng):
    if rng.random() < 0.4:
        pixels = np.ascontiguousarray(pixels[:, :, rng.permutation(3)])
    if rng.random() < 0.12:
        pixels = 255 - pixels
    if rng.random() < 0.3:
        grey = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        vividness = rng.uniform(0.6, 1.4)
        pixels = cv2.addWeighted(pixels, vividness, grey, 1 - vividness, 0)
    if rng.random() < 0.5:
        return pixels
    low, high = rng.uniform(0, 0.12), rng.uniform(0.9, 1.02)
    levels = low + (high - low) * (np.arange(256) / 255) ** math.exp(rng.normal(0, 0.12))
    return cv2.LUT(pixels, (255 * levels).round().clip(0, 255).astype(np.uint8))


def cover(crop, rng):
    """Lays a backdrop, a veil or a bar over the crop, and says which pixels it covers."""
    height, width, _ = crop.shape
    is_covered, paper = np.ones((height, width), bool), np.median(crop[::8, ::8], axis=(0, 1))
    top, left = rng.integers(height // 5, height), rng.integers(width // 4, width)
    shape = rng.choice(["all", "bar", "backdrop"], p=[0.45, 0.25, 0.3])
    if shape == "bar":
        is_covered[top:] = False
    elif shape == "backdrop":
        is_covered[rng.choice([0, top // 2]) :, left:] = False
    is_covered = is_covered[:: rng.choice([1, -1]), :: rng.choice([1, -1])]
    dark = rng.choice([0, 0, 0, 30, 70, 110]) * rng.uniform(0.7, 1.3, 3)
    if rng.random() < (0.62 if paper.mean() > 128 else 0.5):
        colour, opacity = dark * (paper.mean() > 128), rng.uniform(0.3 if paper.mean() > 128 else 0.45, 0.8)
    else:
        colour, opacity = paper if rng.random() < 0.7 else np.full(3, 255), rng.uniform(0.55, 0.88)
    behind = crop
    if rng.random() < 0.15:
        behind, opacity = cv2.GaussianBlur(crop, None, rng.uniform(1.6, 4)), opacity * rng.random()
    np.copyto(crop, (behind * (1 - opacity) + colour * opacity).astype(np.uint8), where=is_covered[..., None])
    return is_covered


def as_input(planes):
    return planes.contiguous(memory_format=torch.channels_last).float().sub_(64).div_(64)


def crops(pages, count, seed):
    rng = np.random.default_rng(seed)
    made = [Crop(pages, rng) for _ in range(count)]
    things = np.zeros((count, _MOST_THINGS, 6 + len(STATES)), np.float32)
    for rows, crop in zip(things, made, strict=True):
        if kept := sorted(crop.things, key=lambda row: -row[5])[:_MOST_THINGS]:
            rows[: len(kept)] = kept
    fine = torch.from_numpy(np.stack([crop.fine for crop in made])).half()
    return np.stack([crop.planes for crop in made]), fine, things


def span_of(box):
    rows, columns = voters_of(box)
    return [rows.start, rows.stop, columns.start, columns.stop]


class Crop:
    """Each map in `fine` holds the core, its weight, four distances and their weights.

    Each of `things` is the span of its voters, its kind, its weight and its states.
    """

    def __init__(self, pages, rng):
        self.fine = np.zeros((2, 10, _FRAME.height // FINE, _FRAME.width // FINE), np.float32)
        self.fine[:, 1] = 1
        self.things, shown = [], []
        crop = np.empty((_FRAME.height, _FRAME.width, 3), np.uint8)
        tiles = rng.choice([_scene, _mosaic, _alone], p=[0.6, 0.25, 0.15])
        for tile, page, *place in tiles(pages, _FRAME, rng):
            pixels, boxes = _cut(tile, page, *place)
            pixels = _recoloured(pixels, rng)
            if tiles is _alone:
                crop[:] = np.median(np.concatenate([pixels[0], pixels[-1]]), axis=0)
            crop[tile.y1 : tile.y2, tile.x1 : tile.x2] = pixels
            inside = ((boxes[:, 2:] > tile[:2]) & (boxes[:, :2] < tile[2:])).all(axis=1)
            shown += [(page.labels[at], Box(*boxes[at].tolist()), tile) for at in np.flatnonzero(inside)]
        is_covered = cover(crop, rng) if tiles is _scene and rng.random() < 0.1 else None
        # Icons come last, so that what is known of them overrules what their controls leave open.
        for label, box, tile in sorted(shown, key=lambda each: each[0]["kind"] in ICONS):
            if seen := box.intersection(tile):
                self._add(label | under(is_covered, seen), box, seen)
        if rng.random() < 0.2:
            crop = through_jpeg(crop, rng.uniform(30, 95))
        elif rng.random() < 0.2:
            crop = through_video(crop, rng.uniform(20, 36))
        self.planes = planes_of(Picture(np.ascontiguousarray(crop)))

    def _add(self, label, box, seen):
        kind, (controls, icons), cells = label["kind"], self.fine, _fine_cells(seen)
        is_clear = seen.height > 0.8 * box.height and seen.width > min(0.8 * box.width, 70)
        if kind in ("ignore", "unsure") or (label["framed"] and not is_clear):
            controls[1][cells] = 0
        # A kit's own arrows and crosses have no labels.
        if kind in ("ignore", "field", "select", *ICONS) or (kind == "button" and label.get("icon")):
            icons[1][cells] = 0
        if kind in ("ignore", "unsure") or not is_clear:
            return
        if label["framed"]:
            self._outline(controls, box, seen)
        elif kind in ("graphic", *ICONS) and not label.get("whole") and controls[0][cells].any():
            kind = None  # The cells vote for the control that it lies in.
        elif kind in ("graphic", *ICONS) and not label.get("whole"):
            controls[1][cells] *= 3
        elif label.get("whole"):
            controls[1][cells] *= 2
        else:
            icons[1][cells] *= 3  # A letter looks much like an icon.
        if label["kind"] in ICONS:
            self._outline(icons, box, seen)
        if kind:
            weight = _WEIGHTS.get(kind, 1) * (1 if seen.width > 0.8 * box.width else 0.4)
            self.things.append([*span_of(seen), KINDS.index(kind), weight, *states_of(label)])

    def _outline(self, fine, box, seen):
        rows, columns = _fine_cells(seen)
        fine, core = fine[:, rows, columns], core_of(box)
        ys = (rows.start + 0.5 + np.arange(fine.shape[1]))[:, None] * FINE
        xs = (columns.start + 0.5 + np.arange(fine.shape[2]))[None] * FINE
        across = np.clip(np.minimum(xs - core.x1, core.x2 - xs) / FINE + 0.5, 0, 1)
        share = across * np.clip(np.minimum(ys - core.y1, core.y2 - ys) / FINE + 0.5, 0, 1)
        distances = np.stack(np.broadcast_arrays(xs - box.x1, ys - box.y1, box.x2 - xs, box.y2 - ys))
        fine[0] = np.maximum(fine[0], share)
        # A checkbox has a hundredth of a field's cells, and matters as much.
        fine[1] = np.clip(math.sqrt(5000 / box.area), 0.6, 5) * np.where(
            distances.min(axis=0) > REACH, 0.2, 1
        )
        inside = share > 0.2
        fine[2:6, inside] = np.minimum(distances, REACH)[:, inside] / COARSE
        fine[6:, inside] = (fine[1] * np.where(distances < REACH, 1, 0.15))[:, inside]


def under(is_covered, box):
    """Nothing under a cover can be told to be disabled."""
    x1, y1, x2, y2 = map(int, box)
    share = 0 if is_covered is None else is_covered[y1 : y2 + 1, x1 : x2 + 1].mean()
    return {"covered": False} if not share else {"covered": share > 0.9 or None, "disabled": None}


def states_of(label):
    """NaN for a state that is not known, or has no meaning for its kind."""
    facts = label | {"mixed": label["mixed"] if label["kind"] == "checkbox" else None}
    if label["kind"] in ("button", "link"):
        facts["selected"] = False
    return [math.nan if facts.get(state) is None else facts[state] for state in STATES]


def _fine_cells(box):
    x1, y1, x2, y2 = (max(side / FINE, 0) for side in box)
    return np.s_[int(y1) : math.ceil(y2), int(x1) : math.ceil(x2)]
