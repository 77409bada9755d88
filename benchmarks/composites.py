"""Seeded composites with known alpha: things from COCO photographs, laid over other photographs."""

from dataclasses import dataclass

import cv2
import numpy as np
from pycocotools.coco import COCO

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, load_image

EDGES = ("sharp", "defocused", "furry")
_SIZE = (800, 600)
_FINE = 3  # shapes are drawn this much larger, so that their edges cover parts of pixels


@dataclass
class Composite:
    picture: Picture
    alpha: np.ndarray
    foreground: np.ndarray
    box: Box
    edge: str


def composites(folder, seeds):
    coco = COCO(folder / "instances.json")
    things = [
        thing
        for thing in coco.anns.values()
        if thing["area"] > 6000 and not thing["iscrowd"] and len(thing["segmentation"]) == 1
    ]

    def photo(number):
        return load_image(folder / "images" / coco.imgs[number]["file_name"]).pixels

    for seed in seeds:
        random = np.random.default_rng(seed)
        thing, edge = things[random.integers(len(things))], EDGES[seed % len(EDGES)]
        backdrop = photo(random.choice([number for number in coco.imgs if number != thing["image_id"]]))
        colours, alpha = _placed(photo(thing["image_id"]), thing, random)
        alpha = _furred(alpha, random) if edge == "furry" else alpha
        alpha = cv2.resize(alpha, _SIZE, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        if edge == "defocused":
            blur = random.uniform(1.5, 4)
            alpha, colours = (cv2.GaussianBlur(layer, (0, 0), blur) for layer in (alpha, colours))
        mixed = alpha[..., None] * colours + (1 - alpha[..., None]) * cv2.resize(backdrop, _SIZE)
        mixed += random.normal(0, 1.5, mixed.shape)
        stored = cv2.imencode(".jpg", mixed.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 95])[1]
        box = Box.from_xywh(*cv2.boundingRect((alpha > 0.1).view(np.uint8)))
        yield Composite(Picture(cv2.imdecode(stored, cv2.IMREAD_COLOR)), alpha, colours, box, edge)


def _placed(photo, thing, random):
    """The thing's colours, carried on past its outline, and that outline drawn finely."""
    x, y, width, height = thing["bbox"]
    scale = random.uniform(0.5, 0.8) * min(_SIZE[0] / width, _SIZE[1] / height)
    corner = (np.array(_SIZE) - scale * np.array([width, height])) * random.uniform(0.25, 0.75, 2)
    shift = corner - scale * np.array([x, y])
    colours = cv2.warpAffine(photo, np.c_[scale * np.eye(2), shift], _SIZE, flags=cv2.INTER_CUBIC)
    outline = np.reshape(thing["segmentation"][0], (-1, 2)) * scale + shift
    alpha = np.zeros((_SIZE[1] * _FINE, _SIZE[0] * _FINE), np.uint8)
    cv2.fillPoly(alpha, [np.rint(outline * _FINE).astype(np.int32)], 255)
    outside = (cv2.erode(alpha[::_FINE, ::_FINE], np.ones((7, 7), np.uint8)) == 0).view(np.uint8)
    nearest = cv2.distanceTransformWithLabels(outside, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1]
    return colours[outside == 0][nearest - 1].astype(np.float32), alpha


def _furred(alpha, random):
    outline = max(cv2.findContours(alpha, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[:, 0]
    tangents = np.roll(outline, -20, axis=0) - np.roll(outline, 20, axis=0)
    length = random.uniform(4, 10) * _FINE
    for place in random.integers(len(outline), size=len(outline) // 2):
        heading = np.arctan2(tangents[place, 0], -tangents[place, 1]) + random.normal(0, 0.3, 5).cumsum()
        steps = np.c_[np.cos(heading), np.sin(heading)] * random.gamma(2, length / 10)
        strand = outline[place] + np.r_[[[0, 0]], steps.cumsum(axis=0)]
        cv2.polylines(alpha, [strand.astype(np.int32)], False, 255)
    return alpha
