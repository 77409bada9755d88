import wave

import numpy as np
import pytest
from PIL import Image

from screenlore import watch
from screenlore.core.errors import InputError
from screenlore.core.geometry import Box
from tests.support.clips import encode, toast_shots
from tests.support.scenes import TOAST, film, kinds, page, toast, write

FORMATS = [
    ("a.mp4", "libx264", "yuv420p"),
    ("a.mov", "libx265", "yuv420p"),
    ("a.mkv", "libx264", "yuv444p10le"),
    ("a.ts", "libx264", "yuv420p"),
    ("a.webm", "libvpx", "yuv420p"),
    ("b.webm", "libvpx-vp9", "yuv420p"),
    ("b.mkv", "libsvtav1", "yuv420p"),
    ("a.gif", "gif", None),
]


def events_of(path, **options):
    return list(watch(path, text=False, **options))


@pytest.mark.parametrize(("name", "codec", "pix_fmt"), FORMATS)
def test_every_format_gives_the_toast(tmp_path, name, codec, pix_fmt):
    (event,) = events_of(encode(tmp_path / name, toast_shots(), codec, pix_fmt=pix_fmt))
    assert event.kind == "transient"
    assert (event.start, event.end) == pytest.approx((0.5, 0.7), abs=0.04)
    assert event.box.iou(Box(*TOAST)) > 0.8


def test_event_times_follow_timestamps(tmp_path):
    shown = page()
    toast(shown, "Saved")
    path = encode(tmp_path / "a.mkv", [(0, page()), (0.03, page()), (5, shown), (5.03, shown)])
    assert [(event.kind, event.start) for event in events_of(path)] == [("change", 5)]


@pytest.mark.parametrize("size", [(1023, 767), (1, 1)])
def test_odd_and_tiny_frames(tmp_path, size):
    shots = [
        (time, Image.new("RGB", size, colour)) for time, colour in [(0, "white"), (1, "navy"), (2, "navy")]
    ]
    (event,) = events_of(encode(tmp_path / "a.webm", shots, "libvpx-vp9"))
    assert (event.kind, event.box) == ("change", (0, 0, *size))
    assert np.abs(event.crop.pixels.astype(int) - (0, 0, 128)).max() < 8


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_boxes_are_upright_under_a_display_matrix(tmp_path, degrees):
    sideways = [(time, image.rotate(-degrees, expand=True)) for time, image in toast_shots(1)]
    (event,) = events_of(encode(tmp_path / "a.mp4", sideways, rotation=degrees))
    assert event.box.iou(Box(*TOAST)) > 0.8


@pytest.mark.parametrize("codec", ["libx264", "libvpx"])
def test_keyframes_of_a_starved_codec_are_nothing_and_a_digit_is_still_seen(tmp_path, codec):
    shots = film(lambda image, time: write(image, (300, 250), f"Total {4413 if time < 2 else 4418}"), 4)
    path = encode(tmp_path / "a.mkv", shots, codec, options={"g": "15", "crf": "32"})
    assert [(event.kind, event.start) for event in events_of(path)] == [("change", 2)]


def test_a_scroll_is_measured(tmp_path):
    shots = film(lambda _, time: page(rows=40, offset=12 * min(max(round(time * 30) - 10, 0), 20)), 2)
    path = encode(tmp_path / "a.mp4", shots, options={"bf": "0"})
    (event,) = events_of(path)
    assert (event.kind, event.shift) == ("scroll", (0, -240))


@pytest.mark.parametrize(
    ("name", "codec", "muxer"),
    [("a.mp4", "libx264", {"movflags": "faststart"}), ("a.mkv", "libx264", {}), ("a.webm", "libvpx-vp9", {})],
)
def test_a_truncated_file_gives_its_events_and_then_says_so(tmp_path, name, codec, muxer):
    path = encode(tmp_path / name, toast_shots(4), codec, options={"g": "15"}, muxer=muxer)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    watching = watch(path, text=False)
    assert next(watching).kind == "transient"
    with pytest.raises(InputError, match="truncated"):
        next(watching)


def test_a_truncated_gif(tmp_path):
    path = encode(tmp_path / "a.gif", toast_shots(), "gif")
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="truncated"):
        events_of(path)


def test_an_mp4_that_has_lost_its_index_is_called_truncated(tmp_path):
    path = encode(tmp_path / "a.mp4", toast_shots())
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match="truncated"):
        watch(path)


def test_files_with_no_video(tmp_path):
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    (tmp_path / "notes.txt").write_text("words\n" * 500)
    (tmp_path / "empty.mp4").touch()
    page().save(tmp_path / "still.png")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="no video"):
            events_of(path)


def test_the_real_snackbar_and_spinners(shared_data):
    clips = shared_data / "recordings"
    texts = [
        event.text or ""
        for event in watch(clips / "react-native-paper_snackbar.gif")
        if event.kind == "transient"
    ]
    assert sum("Snackbar" in text for text in texts) == 2
    assert set(kinds(events_of(clips / "react-native-paper_activity-indicator.gif"))) == {"busy"}
