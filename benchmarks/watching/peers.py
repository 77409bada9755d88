"""What people use today. Each runs on the same recordings, with the same OCR where it reads text."""

import av
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.core.requests import Read
from screenlore.models.loading import load_model


def bare_decode(path):
    with av.open(str(path)) as container:
        container.streams.video[0].thread_count = 1
        return sum(1 for _ in container.decode(video=0))


def scene_cuts(path):
    """PySceneDetect's ContentDetector at its defaults, as times."""
    from scenedetect import ContentDetector, detect

    return [start.seconds for start, _ in detect(str(path), ContentDetector())[1:]]


def frames_at(path, times):
    """The picture that shows at each of the rising `times`."""
    times, shown = iter(times), None
    due = next(times, None)
    with av.open(str(path)) as container:
        for frame in container.decode(video=0):
            while due is not None and shown and frame.time > due + 1e-6:
                yield due, Picture(np.ascontiguousarray(shown.to_ndarray(format="rgb24")))
                due = next(times, None)
            shown = frame


def text_near(picture, toast):
    """To save time a peer's screenshot is read only where the toast is, which can only help it."""
    around = Box.from_xywh(toast["x"] - 10, toast["y"] - 10, 340, 70)
    return load_model("builtin").answer(Read(picture.crop(around))).text


def thaws(path, seconds):
    """How often FFmpeg's freezedetect says that a picture that had held for `seconds` has moved."""
    count = 0
    with av.open(str(path)) as container:
        graph = av.filter.Graph()
        source = graph.add_buffer(template=container.streams.video[0])
        graph.link_nodes(
            source, graph.add("freezedetect", f"d={seconds}"), graph.add("buffersink")
        ).configure()
        for frame in container.decode(video=0):
            graph.push(frame)
            count += "lavfi.freezedetect.freeze_end" in graph.pull().metadata
    return count
