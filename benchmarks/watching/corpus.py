"""Which scripts are recorded, and how. Seeds from `first` on give a fresh set."""

from benchmarks.watching import scripts

_ENCODINGS = ["x264", "vp8", "x264-rough", "x264-ultrafast", "vp9"]


def _encoded(script, seed):
    return script, _ENCODINGS[seed % len(_ENCODINGS)]


def toasts(first, count):
    return [_encoded(scripts.toasts(seed), seed) for seed in range(first, first + count)]


def idle(first, count):
    return [_encoded(scripts.idle(seed), seed) for seed in range(first, first + count)]


def desk_work(first, count):
    """Something every ten seconds."""
    return [(scripts.work("desk", seed, 60, 10), "x264") for seed in range(first, first + count)]


def timed(first):
    quiet = scripts.work("quiet", first, 20, 6)
    return {
        "idle-heavy, x264 medium": (quiet, "x264-medium"),
        "idle-heavy, x264 veryfast": (quiet, "x264"),
        "idle-heavy, x264 ultrafast": (quiet, "x264-ultrafast"),
        "idle-heavy with a caret, x264 medium": (
            scripts.work("caret", first, 20, 6, caret=True),
            "x264-medium",
        ),
        "busy, x264 medium": (scripts.restless(first), "x264-medium"),
        "a minute of desk work, x264 veryfast": desk_work(first, 1)[0],
    }
