import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from screenlore import watch
from screenlore.video.h264.bits import escaped, unescaped
from screenlore.video.recording import Recording
from tests.support.clips import encode
from tests.support.scenes import film, kinds, toast, write

SETTINGS = {
    "pyramid": {"preset": "medium"},
    "no B-frames, no CABAC": {"preset": "ultrafast"},
    "slices": {"tune": "zerolatency", "x264-params": "slices=3"},
    "temporal": {"x264-params": "direct=temporal:b-pyramid=none"},
    "open groups": {"x264-params": "open-gop=1:keyint=90"},
}


def digit_then_toast(image, time):
    write(image, (300, 250), f"Total {4413 if time < 3 else 4418}")
    if 6 <= time < 6.09:
        toast(image, "Saved")


def pixels(recording):
    return [(frame.time, [zlib.crc32(np.ascontiguousarray(p)) for p in frame.planes]) for frame in recording]


@pytest.mark.parametrize("name", SETTINGS)
def test_skipping_changes_no_pixel_and_no_event(tmp_path, name):
    path = encode(tmp_path / "a.mp4", film(digit_then_toast, 8), options=SETTINGS[name])
    skipping = Recording(path)
    assert pixels(skipping) == pixels(Recording(path, skip=False))
    assert skipping.decoder.decoded < 0.8 * skipping.decoder.packets
    events = list(watch(path, text=False))
    assert events == list(watch(path, text=False, skip=False))
    assert kinds(events) == ["change", "transient"]


def test_packets_that_repeat_but_push_a_fade_along_are_decoded(tmp_path):
    shots = [(step / 30, Image.new("RGB", (64, 64), (2 * step,) * 3)) for step in range(100)]
    path = encode(tmp_path / "a.mp4", shots, options={"bf": "0", "qp": "10"})
    assert pixels(Recording(path)) == pixels(Recording(path, skip=False))


def test_interlaced_video_is_decoded_whole(tmp_path):
    path = encode(tmp_path / "a.mp4", film(digit_then_toast, 2), options={"flags": "+ildct"})
    recording = Recording(path)
    assert len(list(recording)) == recording.decoder.decoded == 60


@given(st.lists(st.sampled_from([0, 0, 0, 1, 3, 200])).map(lambda values: bytes([*values, 128])))
def test_escaping_hides_start_codes_and_loses_nothing(payload):
    assert unescaped(escaped(payload)) == payload
    assert b"\0\0\1" not in escaped(payload)
