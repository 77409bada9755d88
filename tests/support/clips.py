"""Recordings of drawn screens."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av

from tests.support.scenes import film, toast

TEXT = "Payment 4417 failed"
_FAST = {
    "libx264": {"preset": "veryfast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx": {"b": "1M", "deadline": "realtime"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
    "libsvtav1": {"preset": "12"},
}


def on_own_thread(function):
    """Run as root, SVT-AV1 gives the calling thread real-time priority for good, and starves all else."""

    def call(*arguments, **options):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(function, *arguments, **options).result()

    return call


@on_own_thread
def encode(path, shots, codec="libx264", *, options=None, muxer=None, pix_fmt="yuv420p", rotation=0, rate=30):
    """Write (time, image) pairs, with timestamps in milliseconds."""
    shots = list(shots)
    if codec == "gif":
        first, *rest = (image for _, image in shots[::3])
        first.save(path, save_all=True, append_images=rest, duration=3000 // rate)
        return path
    with av.open(str(path), "w", options=muxer or {}) as output:
        stream = output.add_stream(codec, rate, {**_FAST.get(codec, {}), **(options or {})})
        (stream.width, stream.height), stream.pix_fmt = shots[0][1].size, pix_fmt
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for time, image in shots:
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def toast_shots(seconds=2):
    """A toast from 0.5 to 0.7 s."""
    return film(lambda image, time: toast(image, TEXT) if 0.5 <= time < 0.69 else None, seconds)
