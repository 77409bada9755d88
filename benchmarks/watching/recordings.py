"""Recording a script from Chromium, frame by frame, so that the truth is exact on a busy machine too."""

import base64
import hashlib
import io
import itertools
import json
from dataclasses import asdict
from pathlib import Path

import av
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.watching.pointers import wander
from screenlore.screens.chromium import QUIET_SWITCHES, find_chromium
from tests.support.rendering import PAINTED

STAGE = Path(__file__).with_name("stage.html")

# Container, encoder, options and frames a second, as common recorders set them.
ENCODINGS = {
    "x264": ("mp4", "libx264", {"preset": "veryfast", "crf": "23"}, 30),
    "x264-medium": ("mp4", "libx264", {"preset": "medium", "crf": "23"}, 30),
    "x264-rough": ("mkv", "libx264", {"preset": "veryfast", "crf": "30", "g": "60"}, 30),
    "x264-ultrafast": ("mov", "libx264", {"preset": "ultrafast", "crf": "23"}, 30),
    "vp8": (
        "webm",
        "libvpx",
        {"b": "1M", "crf": "8", "qmax": "50", "deadline": "realtime", "speed": "8"},
        25,
    ),
    "vp9": ("webm", "libvpx-vp9", {"b": "0", "crf": "32", "deadline": "realtime", "cpu-used": "8"}, 15),
}


def recorded(script, encoding, cache):
    """The recording's path; it is made if `cache` does not hold it."""
    container, codec, options, rate = ENCODINGS[encoding]
    recipe = json.dumps([asdict(script), ENCODINGS[encoding], STAGE.read_text()])
    path = cache / f"{script.name}-{encoding}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}.{container}"
    if not path.exists():
        encode(path, _frames(script, rate), script.size, codec, options, rate)
    return path


def encode(path, frames, size, codec, options, rate):
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_stem(f"{path.stem}-draft")
    with av.open(str(draft), "w") as output:
        stream = output.add_stream(codec, rate, options)
        (stream.width, stream.height), stream.pix_fmt = size, "yuv420p"
        stream.thread_type = "FRAME"
        for index, frame in enumerate(frames):
            frame.pts = index
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    draft.replace(path)


def _frames(script, rate):
    seed = script.pointer_seed
    pointers = itertools.repeat(None) if seed is None else wander(seed, script.size, rate)
    last = frame = None
    for page, pointer in zip(_pages(script, rate), pointers, strict=False):
        if last is None or page is not last[0] or pointer != last[1]:
            last, shown = (page, pointer), page.copy()
            if pointer:
                shown.paste(pointer[0], pointer[1], pointer[0])
            frame = av.VideoFrame.from_image(shown).reformat(format="yuv420p")
        yield frame


def _pages(script, rate):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_SWITCHES)
        page = browser.new_page(viewport=dict(zip(("width", "height"), script.size, strict=True)))
        page.goto(STAGE.as_uri())
        page.evaluate("script => build(script)", asdict(script))
        page.evaluate(PAINTED)
        cdp = page.context.new_cdp_session(page)
        shots = {}
        for index in range(round(script.seconds * rate)):
            markup = page.evaluate("t => draw(t)", index / rate)
            if markup not in shots:
                shot = cdp.send("Page.captureScreenshot", {"optimizeForSpeed": True})["data"]
                shots = dict(list(shots.items())[-2:])
                shots[markup] = Image.open(io.BytesIO(base64.b64decode(shot))).convert("RGB")
            yield shots[markup]


def looped(path, seconds, every):
    """`path` once in `every` of its own lengths, its last frame held in between; it is not coded again."""
    long_path = path.with_stem(f"{path.stem}-{seconds}s-every-{every}")
    if not long_path.exists():
        with av.open(str(path)) as source, av.open(str(long_path), "w") as output:
            stream = source.streams.video[0]
            copy = output.add_stream_from_template(stream)
            packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in source.demux(stream) if p.size]
            for offset in range(0, int(seconds / stream.time_base), every * stream.duration):
                for data, pts, dts, is_keyframe in packets:
                    packet = av.Packet(data)
                    packet.stream, packet.time_base, packet.is_keyframe = copy, stream.time_base, is_keyframe
                    packet.pts, packet.dts = pts + offset, dts + offset
                    output.mux(packet)
    return long_path
