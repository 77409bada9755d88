"""Whole frames of a recording, read five times a second. The truth for real recordings comes from these."""

import hashlib
import itertools
import json

import av
import cv2

from benchmarks.watching import peers
from screenlore.core.requests import Read
from screenlore.models.loading import load_model

RATE = 5
_VISIBLE = 32  # levels; a frame in which no pixel has moved this far is not read again


def samples(path, cache):
    """For each fifth of a second, its lines: text, box, score, and whether their pixels have just changed."""
    kept = cache / f"{path.name}-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}.json"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(list(_read(path))))
    return json.loads(kept.read_text())


def _read(path):
    with av.open(str(path)) as container:
        origin = next(container.decode(video=0)).time
    last, lines = None, []
    for _, picture in peers.frames_at(path, (origin + step / RATE for step in itertools.count())):
        moved = cv2.absdiff(picture.pixels, (last or picture).pixels).max(axis=2) >= _VISIBLE
        if last and not moved.any():
            yield [{**line, "changed": False} for line in lines]
            continue
        last, lines = picture, []
        for span in load_model("builtin").answer(Read(picture)).spans:
            x1, y1, x2, y2 = span.box.on_grid(picture.size)
            changed = int(moved[y1:y2, x1:x2].sum()) >= 8
            lines.append(
                {"text": span.text, "box": [x1, y1, x2, y2], "score": span.score, "changed": changed}
            )
        yield lines
