"""Against a stand-in with the signatures of the vendor's package, which cannot be installed beside ours."""

import sys
import types

import numpy as np
import pytest

import screenlore
from screenlore.core.images import Picture
from screenlore.core.requests import Segment
from screenlore.models.runtimes import local

VENDORS = "hf:tencent/WeVisOne-VL-2B"
PICTURE = Picture(np.zeros((100, 200, 3), np.uint8))
MASK = np.tile(np.linspace(0, 1, 200, dtype=np.float32), (100, 1))
REPLIES = {
    "logo": ("<ref>logo</ref><box><100><200><500><800><OBJ></box>", [[0.1, 0.2, 0.5, 0.8]], [MASK]),
    "dog": ("<ref>dog</ref><box>none</box>", [], []),
    "bare": ("<ref>bare</ref><box><100><200><500><800></box>", [], []),
    "prose": ("I am not sure.", [], []),
}


@pytest.fixture
def decoded(monkeypatch):
    calls = []

    class WeVisOneVL:
        def __init__(self, model_name_or_path, *, device="auto"):
            pass

        def predict(self, image, *, task="freeform", query=""):
            assert (task, image.size) == ("matting", (200, 100))
            response, boxes, masks = REPLIES[query]
            return types.SimpleNamespace(response=response, boxes=boxes, masks=masks)

        def decode_masks(self, image, prompt, response, boxes=None):
            calls.append(response)
            return boxes, [MASK]

    prompts = types.SimpleNamespace(build_prompt=lambda task, query, image_size: f"{task} {query}")
    monkeypatch.setitem(sys.modules, "wevisone_vl", types.SimpleNamespace(WeVisOneVL=WeVisOneVL))
    monkeypatch.setitem(sys.modules, "wevisone_vl.prompts", prompts)
    monkeypatch.setattr(local, "_LOADED", {})
    return calls


def test_a_phrase_goes_to_the_vendors_decoder(decoded):
    cut = screenlore.cutout(PICTURE, "logo", model=VENDORS)
    assert (cut.alpha == MASK).all()
    assert cut.matches[0].box == pytest.approx((20, 20, 100, 80))
    assert "own decoder" in cut.method
    assert (screenlore.cutout(PICTURE, "logo", model=VENDORS, mask=True).alpha == (MASK > 0.5)).all()


def test_a_box_is_handed_over_as_a_reply(decoded):
    assert screenlore.cutout(PICTURE, box=(20, 20, 100, 80), model=VENDORS)
    assert decoded == ["<ref>object</ref><box><100><200><500><800><OBJ></box>"]


def test_only_a_refusal_is_absent(decoded):
    assert not screenlore.cutout(PICTURE, "dog", model=VENDORS)
    for query in ("bare", "prose"):
        with pytest.raises(screenlore.UnreadableReply):
            screenlore.cutout(PICTURE, query, model=VENDORS)


def test_a_strangers_checkpoint_is_not_handed_to_a_package_that_runs_its_code(decoded):
    with pytest.raises(screenlore.Unsupported, match="not the vendor's"):
        screenlore.load_model("hf:someone/WeVisOne-VL-2B").answer(Segment(PICTURE, "logo"))


def test_without_the_package_the_request_is_left_to_sam():
    with pytest.raises(screenlore.Unsupported, match="vendor's package"):
        screenlore.load_model(VENDORS).answer(Segment(PICTURE, "logo"))
