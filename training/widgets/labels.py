"""From the boxes that a toolkit lays out to those that show, which lack its margins."""

import numpy as np

_VISIBLE = 4  # of 255
_SHAPES = {"checkbox": (0.7, 1.45), "radio": (0.75, 1.35), "switch": (1.15, 3.6), "slider": (2, 200)}


def tightened(label: dict, pixels: np.ndarray) -> dict:
    """`framed` says whether its outline shows. What is cut off or hidden gets the kind "ignore".

    A frame around an icon has the kind "unsure", since it may or may not be called a button.
    """
    x1, y1, x2, y2 = box = [round(side) for side in label["box"]]
    height, width = pixels.shape[:2]
    kind, ignored = label["kind"], {"kind": "ignore", "box": box}
    if kind == "ignore" or min(x1, y1) < 0 or x2 > width or y2 > height or min(x2 - x1, y2 - y1) < 3:
        return ignored
    if label.get("whole") or kind == "unsure":
        return label | {"box": box, "framed": False}
    is_boxy = kind in ("button", "field", "select")
    margin = 2 if is_boxy else int(kind == "icon")
    around = pixels[max(y1 - margin, 0) : y2 + margin, max(x1 - margin, 0) : x2 + margin]
    paper = np.median(np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]]), axis=0)
    contrast = np.abs(pixels[y1:y2, x1:x2] - paper.astype(np.int16)).max(axis=2)
    drawn = contrast >= (_VISIBLE if is_boxy or kind in _SHAPES else max(_VISIBLE, contrast.max() / 5))
    if not drawn.any():
        return ignored
    top, bottom = np.flatnonzero(drawn.any(axis=1))[[0, -1]].tolist()
    left, right = np.flatnonzero(drawn.any(axis=0))[[0, -1]].tolist()
    tight = [x1 + left, y1 + top, x1 + right + 1, y1 + bottom + 1]
    if kind in _SHAPES:
        least, most = _SHAPES[kind]
        is_whole = least <= (right + 1 - left) / (bottom + 1 - top) <= most
        return label | {"box": tight, "framed": True} if is_whole else ignored
    if not is_boxy:
        return label | {"box": tight, "framed": False}
    return _outlined(label | {"box": box}, tight, drawn) or ignored


def _outlined(label, tight, drawn):
    x1, y1, x2, y2 = label["box"]
    corner = min(x2 - x1, y2 - y1) // 3
    rules = np.flatnonzero(drawn[:, corner:-corner].mean(axis=1) > 0.9)
    has_bottom = len(rules) and rules[-1] > 0.7 * (y2 - y1)
    if (
        has_bottom
        and tight[3] - tight[1] > 0.65 * (y2 - y1)
        and (rules[0] < 0.3 * (y2 - y1) or label["kind"] != "button")
    ):
        return label | {"box": tight, "framed": True}
    if label["kind"] == "button":
        return label | {"box": tight, "framed": False}
    return label | {"box": [x1, y1, x2, tight[3]], "framed": True} if has_bottom else None
