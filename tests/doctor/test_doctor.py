import pytest

from screenlore.doctor import checks
from screenlore.testing import ScriptedServer
from tests.support.browser import closed_port, need_chromium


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
