"""The calibration screen, against servers that see the buttons and report them wrongly in known ways."""

import json

import pytest

from screenlore.core.errors import ModelError
from screenlore.doctor.calibration import BUTTONS, SIZE, calibrate
from screenlore.models.loading import load_model
from screenlore.testing import ScriptedServer, ServerReply
from tests.support.seeing_models import SPEAKERS, written


def asked_for(request):
    return next(box for label, box in BUTTONS.items() if f"{label} button" in request.text)


def pointing(right, bottom, order=1):
    def reply(request):
        point = asked_for(request).center.scaled(right / SIZE.width, bottom / SIZE.height)
        return json.dumps([round(value, 3) for value in point][::order])

    return reply


def speaking(dialect):
    def reply(request):
        width, height = request.images[0].size
        return written(
            dialect, asked_for(request).scaled(width / SIZE.width, height / SIZE.height), (width, height)
        )

    return reply


@pytest.mark.parametrize("dialect", SPEAKERS)
def test_a_model_that_is_set_up_right_passes(dialect):
    with ScriptedServer(speaking(dialect)) as server:
        assert "found 4 of 4" in calibrate(load_model(f"{SPEAKERS[dialect][0]}@{server.url}"))


@pytest.mark.parametrize("name", ["builtin", "tree"])
def test_the_built_in_models_pass(name):
    assert "found 4 of 4" in calibrate(load_model(name))


@pytest.mark.parametrize(
    ("model_id", "reply", "fault"),
    [
        ("UI-Venus-1.5-2B", pointing(*SIZE), "wrong scale.*in pixels, not from 0 to 1000"),
        ("UI-TARS-1.5-7B", pointing(1000, 1000), "wrong scale.*from 0 to 1000, not in pixels"),
        ("acme/vlm", pointing(1, 1), "wrong scale.*from 0 to 1,"),
        ("acme/vlm", pointing(100, 100), "wrong scale.*from 0 to 100,"),
        ("acme/vlm", pointing(512, 512), "wrong scale.*from 0 to 512,"),
        ("acme/vlm", pointing(1000, 1000, -1), "has swapped axes"),
        ("acme/vlm", pointing(*SIZE, -1), "wrong scale.*and swapped axes"),
        ("acme/vlm", speaking("wevisone"), "wrong dialect"),
    ],
)
def test_a_fault_is_named_and_the_setting_offered_cures_it(tmp_path, model_id, reply, fault):
    with ScriptedServer(reply) as server:
        with pytest.raises(ModelError, match=fault) as caught:
            calibrate(load_model(f"{model_id}@{server.url}"))

        advice = (
            str(caught.value).splitlines()[1].removeprefix("Set ").split(" for it")[0].split(", which")[0]
        )
        (config := tmp_path / "cured.toml").write_text(
            "\n".join([f'[models.m]\nid = "{model_id}@{server.url}"', *advice.split(" and ")])
        )
        assert "found 4 of 4" in calibrate(load_model("m", config=config))


@pytest.mark.parametrize(
    ("model_id", "reply", "fault"),
    [
        ("WeVisOne-VL-2B", lambda request: "Export button", "special tokens were stripped"),
        ("UI-TARS-1.5-7B", pointing(840, 504), "an image that the server resized"),
        ("acme/vlm", lambda request: "It is at the top.", "No reply gives a position"),
        ("acme/vlm", lambda request: "[500,500]", "No scale or order of axes explains"),
        ("acme/vlm", lambda request: "[]", "says that the buttons are not there"),
        (
            "acme/vlm",
            lambda request: ServerReply(speaking("generic")(request), finish_reason="length"),
            "cut off",
        ),
        ("Mage-VL", lambda request: "I see no image.", "passes images on"),
    ],
)
def test_other_faults_are_named(model_id, reply, fault):
    with ScriptedServer(reply) as server, pytest.raises(ModelError, match=fault):
        calibrate(load_model(f"{model_id}@{server.url}"))


def test_a_model_that_does_not_locate_reads_the_buttons():
    with ScriptedServer([", ".join(BUTTONS)]) as server:
        assert "read 4 of 4" in calibrate(load_model(f"Mage-VL@{server.url}"))
