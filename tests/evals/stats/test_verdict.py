import tomllib

import pytest

from screenlore import InputError
from screenlore.evals.evaluate import compare
from tests.support.scored import clicks, replaying, write_suite

CASES = 40


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return write_suite(tmp_path_factory.mktemp("suite"), clicks(CASES))


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Each model is given by the cases that it gets wrong, and the keys that it declares."""
    monkeypatch.chdir(tmp_path)

    def write(top="", missing=(), **models):
        tables = [top]
        for name, (wrong, declared) in models.items():
            replaying(tmp_path / f"{name}.jsonl", CASES, wrong, missing if name == "a" else ())
            tables.append(
                f'[models.{name}]\nid = "replay:{name}.jsonl"\n[models.{name}.declared]\n{declared}\n'
            )
        (tmp_path / "screenlore.toml").write_text("".join(tables))

    return write


def test_a_lead_of_exactly_the_margin_wins_and_is_called_noise(suite, configure):
    configure(a=([0, 1, 2], 'family = "qwen3"'), b=([0], ""))
    result = compare(suite, "a", "b", prefer="qwen")
    assert (result.winner, result.rule, result.difference, result.p_value) == ("b", "accuracy", 0.05, 0.5)
    assert not result.conclusive
    assert "the win could be noise" in result.evidence
    assert f"About {result.more_cases} more cases" in result.evidence
    assert [model.model for model in result.models] == ["a", "b"]


def test_a_large_lead_is_conclusive(suite, configure):
    configure(a=([], ""), b=(range(12), ""))
    result = compare(suite, ["a", "b"])
    assert (result.winner, result.conclusive, result.more_cases) == ("a", True, 0)


@pytest.mark.parametrize(
    ("a", "b", "options", "expected"),
    [
        ('family = "Qwen3-VL"\ndisk_gib = 9', "disk_gib = 4", {"prefer": "qwen3"}, ("a", "family")),
        ("disk_gib = 4\nconversion = 2", "disk_gib = 9\nconversion = 1", {"prefer": "other"}, ("a", "size")),
        ("disk_gib = 4.01\nconversion = 1", "disk_gib = 4\nconversion = 2", {}, ("a", "conversion")),
        ("conversion = 1", "disk_gib = 4\nconversion = 2", {}, ("a", "conversion")),
        (
            "disk_gib = 9\nconversion = 1",
            "disk_gib = 4\nconversion = 2",
            {"order": "conversion,size"},
            ("a", "conversion"),
        ),
        ("disk_gib = 4\nbits = 16", "disk_gib = 3\nbits = 4", {}, ("a", "size")),
        ("disk_gib = 4", "disk_gib = 9", {"margin": 2.5}, ("b", "accuracy")),
        ("", "", {}, (None, None)),
    ],
)
def test_inside_the_margin_the_tie_breakers_decide_in_order(suite, configure, a, b, options, expected):
    configure(a=([0], a), b=([], b))
    result = compare(suite, "a", "b", **options)
    assert (result.winner, result.rule) == expected
    assert (result.rule or "tie") in result.reason
    assert (result.leader, result.difference) == ("b", 0.025)
    assert any("Unequal quantisation" in note for note in result.notes) == ("bits" in a)


def test_the_rule_may_be_configured_and_level_models_tie_even_with_no_margin(suite, configure):
    configure('[compare]\nmargin = 0\nprefer = "b"\n', a=([0], ""), b=([1], ""))
    result = compare(suite, "a", "b")
    assert (result.winner, result.rule) == ("b", "family")


def test_only_models_within_the_margin_of_the_leader_reach_a_tie_break(suite, configure):
    configure(a=([0, 1], "disk_gib = 1"), b=([0], "disk_gib = 2"), c=([], "disk_gib = 3"))
    result = compare(suite, "a", "b", "c")
    assert (result.winner, result.leader, result.runner_up) == ("b", "c", "b")


def test_it_is_conclusive_only_if_the_leader_beats_every_rival(suite, configure):
    configure(a=(range(10), ""), b=(range(16), ""), c=(range(10, 27), ""))
    result = compare(suite, "a", "b", "c")
    assert (result.runner_up, result.p_value < 0.05, result.conclusive) == ("b", True, False)
    assert "its lead over c could be noise" in result.evidence


def test_errors_on_the_hard_cases_gain_a_model_nothing(suite, configure):
    configure(missing=range(10), a=([10, 11, 12], ""), b=(range(10), ""))
    result = compare(suite, "a", "b")
    assert result.models[0].accuracy > result.models[1].accuracy
    assert (result.winner, result.difference, result.provisional) == ("b", 0.1, True)


def test_the_user_picks_whether_absent_cases_decide(tmp_path, configure):
    rows = clicks(CASES)
    for row in rows[:10]:
        row["kind"] = "absent"
        del row["box"]
    suite = write_suite(tmp_path / "suite", rows)
    configure(a=([], ""), b=(range(10, 14), ""))
    lines = [f'{{"id": "c{number}", "raw": "[]"}}\n' for number in range(10)]
    with (tmp_path / "b.jsonl").open("a") as replies:
        replies.writelines(lines)
    assert compare(suite, "a", "b").winner == "b"
    assert compare(suite, "a", "b", total="present").winner == "a"


@pytest.mark.parametrize("top", ["", '# ours\ndefault = "a"  # for now\n\n'])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_lock_changes_the_default_and_nothing_else(cli, suite, configure, tmp_path, top, line_end):
    configure(f"{top}# the small one\n", a=(range(9), "bits = 4  # AWQ"), b=([], ""))
    path = tmp_path / "screenlore.toml"
    before = path.read_text().replace("\n", line_end)
    path.write_bytes(before.encode())
    assert cli("compare", suite, "a", "b", "--lock").code == 0
    after = path.read_bytes().decode()
    assert after == (before.replace('"a"', '"b"') if top else f'default = "b"{line_end * 2}{before}')
    assert cli("eval", suite, "--json").json["model"] == "b"


def test_lock_makes_the_file_if_there_is_none(suite, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    good, bad = replaying(tmp_path / "a.jsonl", CASES), replaying(tmp_path / "b.jsonl", CASES, range(9))
    result = compare(suite, bad, good, lock=True)
    assert tomllib.loads(result.locked.read_text()) == {"default": good}


@pytest.mark.parametrize(
    ("missing", "wrong", "code", "cause"), [([0], range(20), 3, "errors"), ((), (), 1, "no winner")]
)
def test_lock_refuses(cli, suite, configure, tmp_path, missing, wrong, code, cause):
    configure(missing=missing, a=([], ""), b=(wrong, ""))
    before = (tmp_path / "screenlore.toml").read_text()
    outcome = cli("compare", suite, "a", "b", "--lock", "--json")
    assert (outcome.code, outcome.json["locked"]) == (code, None)
    assert cause in outcome.err.splitlines()[-1]
    assert (tmp_path / "screenlore.toml").read_text() == before


@pytest.mark.parametrize(
    ("top", "remedy"),
    [
        ('[compare]\norder = ["sise"]\n', "Did you mean 'size'"),
        ("[compare]\nmargin = -1\n", "margin in \\[compare\\]"),
        ('[models.c]\nid = "builtin"\nfamily = "x"\n', "under \\[models.c.declared\\]"),
        ('[models.c]\nid = "builtin"\ndeclared = {disk_gb = 4}\n', "Did you mean 'disk_gib'"),
    ],
)
def test_a_mistake_in_the_rule_names_its_remedy(suite, configure, top, remedy):
    configure(top, a=([], ""), b=([], ""))
    with pytest.raises(InputError, match=remedy):
        compare(suite, "a", "b")
