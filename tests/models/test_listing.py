"""`screenlore models`."""

import pytest

from tests.support.browser import closed_port


@pytest.fixture
def server(serve, configure, monkeypatch):
    monkeypatch.delenv("UNSET_KEY", raising=False)
    server = serve([], models=["UI-Venus-1.5-2B"])
    configure(f"""
        default = "safe"
        [models]
        venus = {{id = "UI-Venus-1.5-2B", url = "{server.url}?token=hush"}}
        typo = {{id = "ui-venus-15-2B", url = "{server.url}"}}
        dead = {{id = "Qwen3-VL-2B", url = "http://127.0.0.1:{closed_port()}"}}
        keyless = {{id = "a", url = "{server.url}", api_key_env = "UNSET_KEY"}}
        local = {{id = "hf:./nowhere"}}
        old = {{id = "replay:gone.jsonl"}}
        [routes]
        safe = {{first = ["close", "venus"]}}
        close = {{zoom = "dead"}}
    """)
    return server


def test_each_model_is_listed_and_probed_without_being_run(cli, server):
    outcome = cli("models", "--json")

    listed = {entry["name"]: entry for entry in outcome.json["models"]}
    assert (outcome.code, outcome.json["default"], server.requests) == (0, "safe", [])
    assert {name: entry["status"] for name, entry in listed.items()} == {
        **dict.fromkeys(["auto", "builtin", "tree", "venus", "typo"], "ready"),
        **dict.fromkeys(["dead", "keyless", "local", "old", "close"], "down"),
        "safe": "degraded",
    }
    assert (listed["venus"]["dialect"], listed["dead"]["dialect"]) == ("ui-venus-1.5", "qwen3-vl")
    assert "does not list ui-venus-15-2B" in listed["typo"]["detail"]
    assert "hush" not in outcome.out


def test_one_route_can_be_listed_with_nothing_probed(cli, server):
    lines = cli("models", "--model", "safe", "--no-probe").out.splitlines()

    assert [line[2:].split()[:2] for line in lines if "prompts:" not in line] == [
        [name, "unchecked"] for name in ("dead", "close", "venus", "safe")
    ]
    assert lines[-1].startswith("*")
    assert server.connections == 0


def test_with_no_configuration_the_built_in_models_are_listed(cli):
    assert [entry["name"] for entry in cli("models", "--json").json["models"]] == ["auto", "builtin", "tree"]
    assert cli("models", "--model", "nobody").code == 2


def test_prompts_are_printed_with_their_slots(cli, server):
    assert "{query}" in cli("models", "-m", "venus", "--prompts", "--json").json["prompts"]["locate"]
    assert "--- mobile.txt" in cli("models", "-m", "venus", "--prompts").out
    assert cli("models", "-m", "builtin", "--prompts").code == 2
