import json
import socket
import subprocess
import sys
import threading
from itertools import islice

import cv2
import pytest

from screenlore import watch
from screenlore.core.errors import ScreenError
from screenlore.video.addresses import without_login
from tests.support.browser import closed_port, serving
from tests.support.clips import encode, toast_shots
from tests.support.scenes import kinds


def piped(data):
    command = [sys.executable, "-m", "screenlore", "watch", "-", "--json", "--no-text"]
    return subprocess.run(command, input=data, capture_output=True, check=False)


def test_a_pipe(tmp_path):
    result = piped(encode(tmp_path / "a.mkv", toast_shots()).read_bytes())
    (event,) = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, event["kind"], event["start"]) == (0, "transient", 0.5)


def test_a_pipe_with_no_video():
    result = piped(b"words\n" * 100)
    assert result.returncode == 2
    assert b"no video" in result.stderr


def test_a_stream_that_drops_reconnects_and_reports_the_gap(tmp_path):
    data = encode(tmp_path / "a.ts", toast_shots()).read_bytes()
    with socket.create_server(("127.0.0.1", 0)) as server:

        def send_twice():
            for _ in range(2):
                with server.accept()[0] as connection:
                    connection.sendall(data)

        threading.Thread(target=send_twice, daemon=True).start()
        with watch(f"stream:tcp://127.0.0.1:{server.getsockname()[1]}", text=False, timeout=60) as watching:
            events = list(islice(watching, 3))
    assert kinds(events) == ["transient", "gap", "transient"]
    assert events[2].start - events[1].end == pytest.approx(0.5, abs=0.01)


def test_a_served_file_ends_at_its_end(tmp_path):
    encode(tmp_path / "a.mkv", toast_shots())
    with serving(tmp_path) as port:
        assert kinds(watch(f"stream:http://127.0.0.1:{port}/a.mkv", text=False)) == ["transient"]


def test_a_stream_that_cannot_be_opened_is_named_without_its_password():
    with pytest.raises(ScreenError, match="cannot be opened") as raised:
        watch(f"stream:http://ada:hunter2@127.0.0.1:{closed_port()}/live?token=hunter2")
    assert "hunter2" not in str(raised.value)


def test_a_password_may_hold_a_slash_and_a_path_an_at_sign():
    assert without_login("rtsp://ada:hun/ter2@camera.test:554/live") == "rtsp://camera.test:554/live"
    assert without_login("http://camera.test:80/@ada") == "http://camera.test:80/@ada"


def test_a_camera_gives_motion(tmp_path, monkeypatch):
    """There is no camera here, so OpenCV's own capture reads a file in its place."""
    path, capture = encode(tmp_path / "a.mp4", toast_shots()), cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: capture(str(path)))
    with watch("camera:0", timeout=60) as watching:
        assert next(watching).kind == "motion"


def test_a_missing_camera(monkeypatch):
    capture = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: capture())
    with pytest.raises(ScreenError, match="Camera 3 cannot be opened"):
        watch("camera:3")
