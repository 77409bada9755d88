"""`run` and `watch` on the desktop and on Android, from pixels alone."""

import json
import threading

import pytest

from tests.conftest import ROOT
from tests.support.desktop import Probe, need, shared_desktop
from tests.support.phone import Phone, adb_server

EXAMPLES = ROOT / "examples" / "desktop"
PATIENT = ("--timeout", "60")


@pytest.fixture
def desktop(request):
    with shared_desktop(request.config).entered() as virtual:
        yield virtual


def test_mousepad_saves_accented_and_cjk_text_through_its_dialog(cli, desktop, tmp_path):
    need("mousepad")
    note = desktop.home / "note.txt"
    ran = cli(
        "run",
        EXAMPLES / "mousepad.yaml",
        "--allow-launch",
        "--var",
        f"file={note}",
        "--out",
        tmp_path,
        *PATIENT,
    )
    assert ran.code == 0, ran.err
    assert note.read_text("utf-8") == "Příliš žluťoučký kůň, déjà vu\n你好，世界\n"


def test_galculator_adds_at_scale_2(cli, desktop, monkeypatch, tmp_path):
    need("galculator")
    monkeypatch.setenv("GDK_SCALE", "2")
    ran = cli("run", EXAMPLES / "galculator.yaml", "--allow-launch", "--out", tmp_path, *PATIENT)
    assert ran.code == 0, ran.err


@pytest.mark.alone
def test_watch_reads_a_toast_on_the_desktop(cli, desktop):
    with Probe(desktop) as probe:
        done = threading.Event()

        def keep_showing():
            while not done.wait(1.5):
                probe.tell("toast", "Payment 4417 failed", 300, 60, 700)

        shower = threading.Thread(target=keep_showing)
        shower.start()
        try:
            watched = cli("watch", "desktop", "--until", "Payment 4417 failed", "--json", *PATIENT)
        finally:
            done.set()
            shower.join()
    assert watched.code == 0, watched.err


def test_a_flow_on_android(cli, tmp_path):
    (flow := tmp_path / "flow.yaml").write_text(
        """screen: android:pixel
launch: com.example.probe
steps:
  - type: {into: Name, text: "a&b %s"}
  - rotate: 90
  - click: Go
  - expect: Clicked
  - rotate: 0
  - scroll_to: Row 14
"""
    )
    with adb_server(pixel=(phone := Phone(scale=1.5))):
        ran = cli("run", flow, "--allow-launch", "--out", tmp_path / "out", *PATIENT)
    assert ran.code == 0, ran.err
    assert phone.fields["Name"] == "a&b %s"
    assert phone.scrolled > 0
    assert ["am", "start"] in [call[:2] for call in phone.calls]


def test_watch_on_android(cli):
    class Changing(Phone):
        def run(self, words):
            self.status = "Payment received" if len(self.calls) > 12 else "Waiting"
            return super().run(words)

    with adb_server(pixel=Changing()):
        watched = cli("watch", "android", "--until", "Payment received", "--json", *PATIENT)
    assert watched.code == 0, watched.err
    assert "Payment received" in json.loads(watched.out.splitlines()[-1])["text"]
