from contextlib import ExitStack

import pytest

from screenlore.core.actions import Click
from screenlore.core.errors import ScreenError
from screenlore.doctor import checks
from screenlore.doctor.proof import showing_proof
from screenlore.testing import ScriptedServer
from tests.support.browser import closed_port, need_chromium
from tests.support.desktop import VirtualDesktop


@pytest.fixture(autouse=True)
def bare_machine(own_folder, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def by_name(outcome):
    return {check["name"]: check for check in outcome.json["checks"]}


def test_a_working_machine_passes_and_what_is_optional_does_not_fail_it(cli):
    need_chromium()

    outcome = cli("doctor", "--json")

    found = by_name(outcome)
    assert (outcome.code, outcome.json["ok"]) == (0, True)
    assert [found[name]["status"] for name in ("ocr", "browser", "folder", "video", "hf")] == ["ok"] * 5
    assert found["desktop"]["status"] in ("absent", "ok")


def test_every_fault_is_reported_and_not_only_the_first(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SCREENLORE_BROWSER", "no-such-browser")
    (tmp_path / "screenlore.toml").write_text('[models.m]\nid = "a@http://127.0.0.1:1"\nserver = "olama"')

    outcome = cli("doctor")

    assert outcome.code == 3
    assert "failed  browser: There is no browser at no-such-browser" in outcome.out
    assert "in m: There is no server called 'olama'" in outcome.out


def test_each_member_of_a_route_is_calibrated(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "_browser", lambda: "not this test's subject")
    dead = f"a@http://127.0.0.1:{closed_port()}"
    with ScriptedServer(lambda request: "Export button") as server:
        stripped = f"WeVisOne-VL-2B@{server.url}"
        (tmp_path / "screenlore.toml").write_text(f'[routes.r]\nfirst = ["tree", "{dead}", "{stripped}"]')

        outcome = cli("doctor", "--model", "r", "--json")

    found = by_name(outcome)
    assert outcome.code == 3
    assert found["model tree"]["status"] == "ok"
    assert "Cannot reach" in found[f"model {dead}"]["detail"]
    assert "stripped" in found[f"model {stripped}"]["detail"]


@pytest.mark.parametrize("screen", ["about:blank", "desktop"])
def test_a_screen_is_proven_on_a_window_of_our_own(cli, screen):
    need_chromium()
    with ExitStack() as stack:
        if screen == "desktop":
            stack.enter_context(stack.enter_context(VirtualDesktop()).entered())
        checks = {each["name"]: each for each in cli("doctor", "--screen", screen, "--json").json["checks"]}
    for name in ("capture", "scale", "clicks", "scrolling", "typing"):
        assert checks[name]["status"] == "ok", checks[name]
    assert checks["scale"]["detail"].startswith("1 pixel")


def test_a_click_that_is_off_fails_the_proof():
    need_chromium()
    with showing_proof("about:blank") as proof:
        perform = proof._screen.perform
        proof._screen.perform = lambda click: perform(Click(click.point.shifted(5, 0)))
        with pytest.raises(ScreenError, match="landed 5 pixels"):
            proof.clicks()
