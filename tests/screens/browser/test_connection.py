import asyncio
import ctypes
import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager

import psutil
import pytest

from screenlore.core.actions import KeyDown, Navigate
from screenlore.core.errors import InputError, ScreenError
from screenlore.screens.browser.options import BrowserOptions
from screenlore.screens.chromium import QUIET_SWITCHES
from screenlore.screens.specs import names_screen, open_screen
from tests.support.browser import closed_port, document, eventually, is_alive, need_chromium, page, serving


def descendants():
    return {child for child in psutil.Process().children(recursive=True) if is_alive(child)}


@contextmanager
def running_browser(profile, url, *switches):
    """Yield the debugging port of a browser that screenlore did not start."""
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [need_chromium(), "--headless", "--no-first-run", "--disable-sync", *QUIET_SWITCHES, *as_root]
    command += ["--remote-debugging-port=0", f"--user-data-dir={profile}", *switches, url]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
        try:
            port_file = profile / "DevToolsActivePort"
            yield eventually(lambda: port_file.exists() and port_file.read_text()).split()[0]
        finally:
            browser.terminate()


def test_frames_keep_arriving_while_the_caller_is_busy(open_driver):
    driver = open_driver(
        page("""<button onclick="document.bgColor = 'red'; setTimeout(() => {
            document.bgColor = 'blue'; document.title = 'over' }, 400)">Flash</button>""")
    )
    driver.click("Flash")
    time.sleep(1)
    driver.await_title("over")
    frames = list(iter(lambda: driver.screen.next_frame(0.5), None))
    colours = [tuple(frame.picture.pixels[400, 600]) for frame in frames]
    assert (255, 0, 0) in colours
    assert colours[-1] == (0, 0, 255)
    assert [frame.time for frame in frames] == sorted(frame.time for frame in frames)


SPINNING = """<p style="width:9px;border:9px solid;animation:spin 1s linear infinite"></p>
    <style>@keyframes spin { to { rotate: 1turn } }</style>"""


def frames_up_to_now(screen):
    now, frames = time.monotonic(), []
    screen.request_frame()
    while not frames or frames[-1].time < now:
        frames.append(screen.next_frame(20))
    return frames


@pytest.mark.skipif(os.name != "posix", reason="needs libc")
def test_capture_goes_on_while_the_gil_is_held_and_a_stall_of_its_own_is_a_gap(open_driver):
    before = descendants()
    screen = open_driver(page(SPINNING)).screen
    screen.evaluate("""setTimeout(() => { document.bgColor = 'red';
        setTimeout(() => document.bgColor = 'white', 1000) }, 1200)""")
    ctypes.PyDLL(None).sleep(3)
    assert (255, 0, 0) in [tuple(frame.picture.pixels[400, 600]) for frame in frames_up_to_now(screen)]

    (relay,) = (each for each in descendants() - before if "relay.js" in " ".join(each.cmdline()))
    relay.suspend()
    time.sleep(2)
    relay.resume()
    assert any(frame.after_gap and frame.time - frame.gap_since > 0.5 for frame in frames_up_to_now(screen))


def test_text_that_a_starved_browser_never_drew_is_named(open_driver):
    before = descendants()
    screen = open_driver(page("<p id=note>")).screen
    (compositor,) = (each for each in descendants() - before if "=gpu-process" in " ".join(each.cmdline()))
    since = time.monotonic()
    compositor.suspend()
    screen.evaluate("""new Promise(done => { note.textContent = 'Payment failed';
        setTimeout(() => done(note.textContent = 'Paid'), 500) })""")
    compositor.resume()
    assert screen.undrawn_texts(since) == ["Payment failed"]
    assert screen.undrawn_texts(time.monotonic()) == []


def test_a_page_says_whether_it_responds_and_what_it_waits_for(open_driver, tmp_path):
    (tmp_path / "index.html").write_text(document("<p>Orders"))
    with serving(tmp_path, delay=60) as port:
        screen = open_driver(f"127.0.0.1:{port}").screen
        screen.evaluate("void fetch('slow-old')")
        assert screen.responds(20)
        eventually(lambda: "GET /slow-old" in dict(screen.requests(0)))
        since = time.monotonic()
        screen.evaluate("""async () => { new EventSource('slow-stream'); fetch('slow-save');
            for (const cursor of [1, 2]) await (await fetch(`index.html?after=${cursor}`)).text() }""")
        eventually(lambda: len(screen.requests(since)) == 2)
        assert [(name, ended is None) for name, ended in sorted(screen.requests(since))] == [
            ("GET /index.html", False),
            ("GET /slow-save", True),
        ]
        screen.evaluate("setTimeout(() => { for (;;); }, 200)")
        eventually(lambda: not screen.responds(0.3))


def test_attaching_drives_the_open_tab_and_leaves_it_with_no_key_down(open_driver, tmp_path):
    body = """<body onkeyup="document.title = event.key + ' up'">
        <button style="margin:40px" onclick="document.title = 'clicked'">Go</button>"""
    with running_browser(tmp_path, page(body), "--force-device-scale-factor=2") as port:
        driver = open_driver(f"cdp:{port}")
        driver.click("Go")
        driver.await_title("clicked")
        driver.perform(KeyDown(("Shift",)))
        driver.screen.close()
        open_driver(f"cdp:127.0.0.1:{port}").await_title("Shift up")


def test_a_saved_login_is_loaded(open_driver, tmp_path):
    (tmp_path / "index.html").write_text(document("<script>document.title = localStorage.user</script>"))
    with serving(tmp_path) as port:
        origin = {"origin": f"http://127.0.0.1:{port}", "localStorage": [{"name": "user", "value": "ada"}]}
        (tmp_path / "login.json").write_text(json.dumps({"cookies": [], "origins": [origin]}))
        options = BrowserOptions(storage_state=tmp_path / "login.json")
        open_driver(f"127.0.0.1:{port}", options).await_title("ada")


def test_it_works_inside_a_running_event_loop_and_leaves_no_process(open_driver):
    async def use():
        driver = open_driver(page("<title>here</title>"))
        driver.await_title("here")
        return driver

    before = descendants()
    screen = asyncio.run(use()).screen
    started = descendants() - before
    assert started
    screen.close()
    screen.close()
    eventually(lambda: not any(map(is_alive, started)))
    with pytest.raises(ScreenError, match="closed"):
        screen.capture()


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_a_browser_that_dies_is_an_error_everywhere(open_driver):
    before = descendants()
    screen = open_driver("about:blank").screen
    for process in descendants() - before:
        if "--remote-debugging-pipe" in process.cmdline():
            process.kill()
    with pytest.raises(ScreenError, match="crashed"):
        eventually(lambda: screen.next_frame(0.1) and False)
    for call in (screen.capture, screen.tree, lambda: screen.perform(Navigate("about:blank"))):
        with pytest.raises(ScreenError, match="crashed"):
            call()


def test_an_unreachable_page_or_browser_is_named():
    need_chromium()
    before, port = descendants(), closed_port()
    with pytest.raises(ScreenError, match=f"Cannot open http://127.0.0.1:{port}: .*CONNECTION_REFUSED"):
        open_screen(f"http://127.0.0.1:{port}")
    with pytest.raises(ScreenError, match="remote-debugging-port"):
        open_screen(f"cdp:{port}")
    eventually(lambda: not descendants() - before)


def test_a_missing_browser_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("SCREENLORE_BROWSER", str(tmp_path / "chrome"))
    with pytest.raises(ScreenError, match="SCREENLORE_BROWSER"):
        open_screen("about:blank")
    monkeypatch.setattr("screenlore.screens.browser.connection.find_chromium", lambda: None)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(ScreenError, match="playwright install chromium"):
        open_screen("about:blank")


def test_bad_input_is_refused_before_a_browser_starts(tmp_path):
    with pytest.raises(InputError, match="no page at"):
        open_screen(tmp_path / "gone.html")
    with pytest.raises(InputError, match="scale"):
        BrowserOptions(scale=0)
    (tmp_path / "login.json").write_text("[]")
    with pytest.raises(InputError, match="saved login"):
        open_screen("about:blank", BrowserOptions(storage_state=tmp_path / "login.json"))


def test_screens_are_told_from_recordings():
    screens = ["a.HTML", "https://example.test/a.mp4", "localhost:3000", "cdp:9222", "desktop:2", "android"]
    assert all(map(names_screen, screens))
    assert not any(map(names_screen, ["clip.mp4", "stream:rtsp://cam", "camera:0", "-", "desktop.mp4"]))
