"""Drawn screens whose every moment is known, for testing the detectors without a browser."""

import functools
import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from screenlore.core.frames import Frame
from screenlore.core.images import Picture
from screenlore.watching.detector import ScreenDetector
from screenlore.watching.readiness import is_moving, relevant

SIZE = (640, 400)
TOAST = (200, 320, 440, 360)
NAMES = ["Acme", "Globex", "Initech", "Umbrella", "Hooli"]
ARROW = [(0, 0), (0, 17), (4, 13), (7, 19), (10, 18), (7, 12), (12, 12)]


@functools.cache
def font(size):
    return ImageFont.load_default(size)


def write(image, xy, text, fill="black", size=16):
    ImageDraw.Draw(image).text(xy, text, fill=fill, font=font(size))


@functools.cache
def _page(size, rows, offset):
    image = Image.new("RGB", size, "white")
    for row in range(rows):
        line = f"INV-{1000 + row * 7}  {NAMES[row * 3 % 5]}  {row * 137 % 900}.50"
        write(image, (20, 20 + row * 28 - offset), line)
    return image


def page(size=SIZE, rows=6, offset=0):
    return _page(size, rows, offset).copy()


def toast(image, text, opacity=1.0, box=TOAST):
    shown = image.copy()
    ImageDraw.Draw(shown).rounded_rectangle(box, 6, fill="#323232")
    write(shown, (box[0] + 14, box[1] + 10), text, fill="white")
    image.paste(Image.blend(image, shown, opacity))


def spinner(image, time, center=(500, 120), radius=14):
    x, y = center
    box = (x - radius, y - radius, x + radius, y + radius)
    ImageDraw.Draw(image).arc(box, time * 400, time * 400 + 270, fill="#2563eb", width=4)


def caret(image, time, xy=(400, 40)):
    if time % 1.06 < 0.53:
        ImageDraw.Draw(image).line([xy, (xy[0], xy[1] + 17)], fill="black")


def pointer(image, xy):
    outline = [(round(xy[0]) + x, round(xy[1]) + y) for x, y in ARROW]
    ImageDraw.Draw(image).polygon(outline, fill="black", outline="white")


def wander(time):
    """A path that sweeps over text and blank space, and rests for one second in three."""
    moved = time // 3 * 2 + min(time % 3, 2)
    return 300 + 270 * math.sin(moved * 1.3), 180 + 160 * math.sin(moved * 0.9 + 1)


def frame_of(image, time, *, lossy=False):
    frame = Frame(time, Picture(np.asarray(image)))
    frame.lossy = lossy
    return frame


def film(draw, seconds, rate=30):
    """(time, image) for each frame of a page on which `draw(image, time)` draws."""
    for index in range(round(seconds * rate)):
        image = page()
        yield index / rate, draw(image, index / rate) or image


def detect(shots, *, lossy=False, **options):
    """The events in (time, image) pairs, less the changes that turned out to be transients."""
    first, *rest = (frame_of(image, time, lossy=lossy) for time, image in shots)
    detector = ScreenDetector(first, **options)
    events = [event for frame in rest for event in detector.feed(frame)] + detector.flush()
    return [event for event in events if not any(other.supersedes(event) for other in events)]


def moving(detector, **options):
    tracks = detector.tracks
    return [track.box for track in relevant(tracks, **options) if is_moving(track, tracks, detector.history)]


def kinds(events):
    return [event.kind for event in events]


def shows(event, image):
    """Whether the event's crop is that part of `image`."""
    return np.array_equal(event.crop.pixels, np.asarray(image.crop(event.crop_box)))
