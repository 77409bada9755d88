"""Short painted recordings, each with the events that it must give. Any other event is false."""

import hashlib
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field

import av
from PIL import ImageDraw

from benchmarks.watching.painting import INDICATORS, Look, overlay
from benchmarks.watching.recordings import encode
from tests.support.clips import on_own_thread

_ENCODINGS = [
    ("mp4", "libx264", {"preset": "fast", "crf": "20"}),
    ("mp4", "libx264", {"preset": "veryfast", "crf": "28", "g": "15", "bf": "2"}),
    ("webm", "libvpx-vp9", {"b": "600k", "deadline": "realtime", "cpu-used": "7", "g": "48"}),
    ("mkv", "libx265", {"preset": "superfast", "crf": "26", "x265-params": "log-level=none:keyint=60"}),
    ("mov", "libx264", {"preset": "superfast", "tune": "zerolatency", "b": "900k", "g": "30"}),
    ("webm", "libvpx", {"b": "1500k", "deadline": "realtime", "cpu-used": "6", "g": "60"}),
    ("mkv", "libsvtav1", {"preset": "11", "crf": "35"}),
]
_TOASTS = [("#303030", "#ffffff"), ("#b3261e", "#ffffff"), ("#d1fadf", "#05603a"), ("#1a73e8", "#ffffff")]
_NEWS = ["Parcel {} was lost", "Saved draft {}", "Error {}: try again", "Route {} is closed", "Sent {} items"]


@dataclass(frozen=True)
class Due:
    """An event of this kind between these times. One that is not `needed` is merely not false."""

    kind: str
    start: float
    end: float
    text: str | None = None
    needed: bool = True


@dataclass
class Story:
    rng: random.Random
    look: Look
    seconds: float = 8.0
    offset: Callable[[float], int] = lambda time: 0
    lit_row: Callable[[float], int | None] = lambda time: None
    layers: list[Callable] = field(default_factory=list)
    due: list[Due] = field(default_factory=list)

    def paint(self, time):
        image = self.look.page(self.offset(time), self.lit_row(time))
        for layer in self.layers:
            layer(image, time)
        return image

    def toast(self, start, xy=None):
        """Returns when it has gone."""
        rng, look = self.rng, self.look
        text = rng.choice(_NEWS).format(rng.randrange(100, 9999))
        label = look.label(text, *rng.choice(_TOASTS), shadow=rng.random() < 0.5)
        style = rng.choice(["plain", "fade", "fade", "slide", "rise"])
        ramp, peak = rng.choice([0.1, 0.2, 0.4]) * (style != "plain"), rng.choice([1, 1, 0.9, 0.8])
        end = start + 2 * ramp + rng.choice([0.1, 0.1, 0.2, 0.5, 1.2])
        x, y = xy or (rng.randrange(look.width - label.width), rng.choice([60, look.height - 90]))
        way = {"slide": -130 if y < 100 else look.height - y, "rise": 20}.get(style, 0)

        def layer(image, time):
            if start <= time < end:
                shown = min((time - start) / ramp, (end - time) / ramp, 1) if ramp else 1
                opacity = peak * (1 if style == "slide" else shown)
                overlay(image, label, (x, y + way * (1 - shown) ** 2), opacity)

        self.layers.append(layer)
        self.due.append(Due("transient", start, end, text))
        return end

    def indicator(self, start, end, xy):
        look, style, radius = self.look, self.rng.choice(INDICATORS), self.rng.choice([9, 14, 20, 30])

        def layer(image, time):
            look.plate(image, (*xy, xy[0] + 300, xy[1] + 90))
            if start <= time < end:
                look.indicator(image, style, xy, radius, time - start)

        self.layers.append(layer)
        self.due.append(Due("busy", start, end))

    def caret(self):
        look, half, width = self.look, self.rng.choice([0.5, 0.53, 0.6]), self.rng.choice([0, 1])
        bar = (170, 12, 170 + width, 14 + look.points)
        self.layers.append(
            lambda im, t: t % (2 * half) < half and ImageDraw.Draw(im).rectangle(bar, look.ink)
        )

    def pointer(self, top=0):
        """Returns where it is at each time."""
        rng, (width, height) = self.rng, self.look.size
        stops = [(rng.uniform(0, width - 2), rng.uniform(top, height - 2)) for _ in range(40)]
        leg, duty = rng.uniform(0.6, 2), rng.choice([0.5, 1])

        def place(time):
            (x1, y1), (x2, y2) = stops[int(time / leg) :][:2]
            done = (1 - math.cos(math.pi * min(time / leg % 1 / duty, 1))) / 2
            return x1 + (x2 - x1) * done, y1 + (y2 - y1) * done

        self.layers.append(lambda image, time: self.look.pointer(image, place(time)))
        return place


def toasts(story):
    time = 0.0
    for _ in range(4):
        time = story.toast(time + story.rng.uniform(0.6, 1.1))
    story.seconds = time + 0.7


def toast_over_indicator(story):
    y = story.look.height - 110
    story.indicator(0.4, 3.4, (120, y))
    story.toast(story.rng.uniform(0.7, 1.3), (story.rng.randrange(20, 190), y + 10))
    story.seconds = 4.2


def toast_over_scroll(story):
    speed = story.rng.choice([90, 200, 400])
    story.offset = lambda time: round(min(max(time - 0.4, 0), 3) * speed)
    story.due.append(Due("scroll", 0.4, 3.4))
    story.toast(story.rng.uniform(0.8, 1.2))
    story.seconds = 4.2


def loading(story):
    look, end = story.look, story.rng.uniform(2, 3)
    xy = story.rng.choice([0, look.width - 301]), story.rng.randrange(60, look.height - 100)
    story.layers.append(lambda im, t: look.plate(im, (0, xy[1], look.width, xy[1] + 90)))
    story.indicator(0.5, end, xy)
    story.layers.append(
        lambda im, t: t >= end and look.write(im, (xy[0] + 10, xy[1] + 34), "Found 12 depots")
    )
    story.due.append(Due("change", end, end, "Found 12 depots"))
    story.seconds = end + 1


def idle(story):
    look, second = story.look, story.rng.randrange(3000)
    story.caret()
    if story.rng.random() < 0.5:
        place = look.width - 130, 14
        story.layers.append(
            lambda im, t: look.write(im, place, "09:{:02}:{:02}".format(*divmod(second + int(t), 60)))
        )
        story.due += [Due("change", tick, tick, needed=False) for tick in (1, 2, 3)]
    story.pointer(top=50)
    story.seconds = 10


def digits(story):
    look, times, digits = story.look, [1.1, 2.0, 4.0], story.rng.sample("0356891", 4)
    story.caret()
    story.layers.append(
        lambda im, t: look.write(im, (260, 14), f"Queue 20{digits[sum(t >= at for at in times)]}7")
    )
    story.due += [Due("change", at, at, f"Queue 20{d}7") for at, d in zip(times, digits[1:], strict=True)]
    story.pointer(top=50)
    story.seconds = 6


def scrolls(story):
    far, seconds = story.rng.randrange(150, story.look.height * 6 // 10), story.rng.choice([0.02, 0.2, 0.8])

    def done(time):
        return 1 - (1 - min(max(time / seconds, 0), 1)) ** 2

    story.offset = lambda time: round(far * (done(time - 0.5) - 0.7 * done(time - 2.5)))
    story.due += [Due("scroll", start, start + seconds) for start in (0.5, 2.5)]
    story.seconds = 4


def hovers(story):
    """Rows light up under the pointer. That is a change, but nothing has flashed and nothing is busy."""
    place = story.pointer(top=50)
    story.lit_row = lambda time: int((place(time)[1] - 48) // story.look.pitch)
    story.due.append(Due("change", 0, 6, needed=False))
    story.seconds = 6


def drag(story):
    look, rng = story.look, story.rng
    knob = look.label(rng.choice(["", "Card 7", "Move this parcel"]), look.accent, "#ffffff")
    place = story.pointer(top=60)

    def layer(image, time):
        x, y = place(min(max(time, 1), 4))
        overlay(image, knob, (x - 24, y - 24))

    story.layers.insert(0, layer)
    story.due.append(Due("change", 1, 4))
    story.seconds = 5


STORIES = [toasts, toast_over_indicator, toast_over_scroll, loading, idle, digits, scrolls, hovers, drag]


def painted(tell, seed, cache):
    """The story of that seed, and the path of its recording, which is made if `cache` does not hold it."""
    rng = random.Random(f"{tell.__name__} {seed}")
    story = Story(rng, Look(rng))
    tell(story)
    container, codec, options = _ENCODINGS[(seed + STORIES.index(tell)) % len(_ENCODINGS)]
    rate = rng.choice([12, 20, 24, 30, 30, 60])
    samples = b"".join(story.paint(story.seconds * part / 4).tobytes() for part in range(4))
    recipe = hashlib.sha256(samples + repr((story.due, options)).encode()).hexdigest()
    path = cache / f"{tell.__name__}-{seed}-{codec}-{rate}-{recipe[:8]}.{container}"
    if not path.exists():
        pictures = (story.paint(index / rate) for index in range(round(story.seconds * rate)))
        on_own_thread(encode)(
            path, map(av.VideoFrame.from_image, pictures), story.look.size, codec, options, rate
        )
    return story, path
