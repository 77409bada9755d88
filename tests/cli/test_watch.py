import json

import pytest

from tests.support.clips import TEXT, encode, toast_shots


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return encode(tmp_path_factory.mktemp("clips") / "a & <b>.mkv", toast_shots(), options={"g": "15"})


def test_json_is_one_line_an_event(cli, clip):
    outcome = cli("watch", clip, "--json")
    assert outcome.code == 0
    assert list(outcome.json) == ["kind", "start", "end", "box", "text"]
    assert [outcome.json[key] for key in ("kind", "start", "end", "text")] == ["transient", 0.5, 0.7, TEXT]


def test_until_sets_the_exit_code(cli, clip):
    assert cli("watch", clip, "--until", TEXT).code == 0
    assert cli("watch", clip, "--until", "Payment 4418").code == 1


def test_the_digest(cli, clip):
    assert cli("watch", clip, "--summary").out == f'0:00.5 "{TEXT}" showed for 0.2 s.\n'


def test_a_truncated_file_prints_its_events_and_writes_its_timeline(cli, clip, tmp_path):
    cut = tmp_path / clip.name
    cut.write_bytes(clip.read_bytes()[:-2000])
    outcome = cli("watch", cut, "--json", "--timeline", tmp_path / "a.html")
    event, error = map(json.loads, outcome.out.splitlines())
    assert (outcome.code, event["text"]) == (2, TEXT)
    assert "truncated" in error["error"]["message"]
    html = (tmp_path / "a.html").read_text()
    assert TEXT in html
    assert html.count('<img src="data:') == 2
    assert "a &amp; &lt;b&gt;.mkv" in html


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--region", "top"], "X1,Y1,X2,Y2"),
        (["--timeline", "a.mkv"], ".html"),
        (["--model", "tree"], "--describe"),
        (["--when", "it fails"], "chat model"),
    ],
)
def test_bad_usage(cli, clip, arguments, cause):
    outcome = cli("watch", clip, *arguments)
    assert outcome.code == 2
    assert cause in outcome.err


@pytest.mark.parametrize("source", ["nowhere.mp4", "camera:front", "stream:", "rtsp://127.0.0.1/live", "."])
def test_bad_sources(cli, source):
    assert cli("watch", source).code == 2
