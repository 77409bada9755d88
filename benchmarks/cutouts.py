"""Masks, mattes and detectors: python -m benchmarks.cutouts ROW DATA/coco"""

import argparse
import contextlib
import io
from collections import defaultdict
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO

import screenlore
from benchmarks.composites import composites
from screenlore.core.geometry import Box
from screenlore.core.images import load_image
from screenlore.models.cutting.sam import DEFAULT_SEGMENTER, Sam
from screenlore.models.detector import FIXED_VOCABULARY, OPEN_VOCABULARY
from screenlore.models.runtimes.local import Checkpoint


def _photos(folder):
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO(folder / "instances.json")
    for number, image in coco.imgs.items():
        things = [thing for thing in coco.imgToAnns[number] if not thing["iscrowd"]]
        if things:
            yield coco, load_image(folder / "images" / image["file_name"]), things


def _iou(one, other):
    return (one & other).sum() / (one | other).sum()


def masks(arguments):
    ours, boxes = [], []
    for coco, picture, things in _photos(arguments.folder):
        for thing in things:
            box, truth = Box.from_xywh(*thing["bbox"]), coco.annToMask(thing) > 0
            cut = screenlore.cutout(picture, box=box, mask=True)
            ours.append(_iou(cut.alpha > 0, truth) if cut else 0)
            x1, y1, x2, y2 = map(round, box)
            filled = np.zeros_like(truth)
            filled[y1:y2, x1:x2] = True
            boxes.append(_iou(filled, truth))
    print(f"gIoU over {len(ours)} true boxes: {np.mean(ours):.3f}; the box itself {np.mean(boxes):.3f}")


def filled(arguments):
    """Each large thing, cropped closely, with a box round the whole crop. Clear ones cover a third of it."""
    sam, rows = Sam(Checkpoint(DEFAULT_SEGMENTER)), []
    for coco, picture, things in _photos(arguments.folder):
        for thing in (each for each in things if each["area"] >= 5000):
            box = Box.from_xywh(*thing["bbox"])
            x1, y1, x2, y2 = box.grown(0.03 * max(box.width, box.height)).on_grid(picture.size)
            crop, truth = picture.crop(Box(x1, y1, x2, y2)), coco.annToMask(thing)[y1:y2, x1:x2] > 0
            if truth.mean() >= 1 / 3:
                cut = screenlore.cutout(crop, box=(box := crop.size.box.grown(-2)), mask=True)
                rows.append(
                    (
                        _iou(cut.alpha > 0, truth) if cut else np.nan,
                        _iou(sam.mask_in(crop, box).at(crop.size) > 0, truth),
                    )
                )
                print(
                    coco.cats[thing["category_id"]]["name"], *(f"{iou:.2f}" for iou in rows[-1]), flush=True
                )
    for name, ious in zip(("screenlore", "SAM's own mask"), np.array(rows).T, strict=True):
        print(
            f"{name}: mean IoU {np.nanmean(ious):.3f}; {(ious < 0.7).sum()} of {len(ious)} under 0.7; "
            f"{np.isnan(ious).sum()} refused"
        )


def mattes(arguments):
    sam, errors = Sam(Checkpoint(DEFAULT_SEGMENTER)), defaultdict(list)
    for made in composites(arguments.folder, range(arguments.first, arguments.first + arguments.count)):
        cut = screenlore.cutout(made.picture, box=made.box)
        hard = sam.mask_in(made.picture, made.box).at(made.picture.size) > 0
        fringe = (made.alpha > 0.1) & (made.alpha < 0.9) & (cut.alpha > 0.1)
        colours = np.asarray(cut.to_pil())[..., :3], made.picture.pixels
        row = [1000 * np.abs(alpha - made.alpha).mean() for alpha in (cut.alpha, hard)]
        row += [np.abs(pixels - made.foreground)[fringe].mean() for pixels in colours]
        for group in (made.edge, "all"):
            errors[group].append(row)
    for group, rows in errors.items():
        ours, hard, cleaned, plain = np.mean(rows, axis=0)
        print(
            f"{group:10} MAD {ours:.2f}, hard mask {hard:.2f}: {1 - ours / hard:.0%} lower; "
            f"edge colours off by {cleaned:.1f} of 255, left alone {plain:.1f}"
        )


def phrases(arguments):
    """For each photograph, the class of its largest thing, and a class of the others' that it lacks."""
    photos, random = list(_photos(arguments.folder)), np.random.default_rng(0)
    seen = {thing["category_id"] for _, _, things in photos for thing in things}
    right = defaultdict(int)
    for coco, picture, things in photos:
        present = max(things, key=lambda thing: thing["area"])["category_id"]
        boxes = [Box.from_xywh(*thing["bbox"]) for thing in things if thing["category_id"] == present]
        absent = random.choice(sorted(seen - {thing["category_id"] for thing in things}))
        for model in (FIXED_VOCABULARY, OPEN_VOCABULARY):
            found, other = (
                screenlore.find(picture, coco.cats[number]["name"], model=f"hf:{model}")
                for number in (present, absent)
            )
            right[model, "found"] += bool(found) and max(map(found.matches[0].box.iou, boxes)) >= 0.5
            right[model, "refused"] += not other
    for (model, what), number in right.items():
        print(f"{model}: {what} {number}/{len(photos)}")


if __name__ == "__main__":
    rows = {row.__name__: row for row in (masks, filled, mattes, phrases)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("row", choices=rows)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=1000, help="the first seed of the composites")
    parser.add_argument("--count", type=int, default=24)
    parsed = parser.parse_args()
    rows[parsed.row](parsed)
