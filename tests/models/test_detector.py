import pytest

import screenlore
from screenlore.models.detector import FIXED_VOCABULARY, OPEN_VOCABULARY, Detector
from tests.support.photos import stop_sign

pytestmark = pytest.mark.weights

DETR = f"hf:{FIXED_VOCABULARY}"


@pytest.mark.parametrize(
    ("spelled", "detects"),
    [
        (DETR, True),
        ("hf:google/owlv2-base", True),
        ("hf:me/mine#detector", True),
        ("hf:detr/Qwen3-VL", False),
    ],
)
def test_a_detector_is_known_by_its_id(spelled, detects):
    assert isinstance(screenlore.load_model(spelled), Detector) == detects


def test_detr_counts_what_is_there_and_not_what_is_not():
    pixels, box = stop_sign()
    signs = screenlore.count(pixels, "Stop signs", model=DETR)
    assert signs.count == 1
    assert signs.matches[0].box.iou(box) > 0.8
    assert not screenlore.find(pixels, "people", model=DETR)


def test_what_a_fixed_vocabulary_cannot_know_is_refused():
    pixels, _ = stop_sign()
    with pytest.raises(screenlore.Unsupported, match=r"cannot know 'girafe'.\nDid you mean 'giraffe'"):
        screenlore.find(pixels, "a girafe", model=DETR)
    with pytest.raises(screenlore.Unsupported, match="only 80 kinds"):
        screenlore.find(pixels, "shoes", model=DETR)  # in its list of names, but never in its training
    with pytest.raises(screenlore.Unsupported, match="cannot serve read"):
        screenlore.read(pixels, model=DETR)


def test_an_open_vocabulary_in_a_folder_takes_any_phrase(tmp_path):
    """Random weights: this proves the plumbing alone."""
    import transformers

    tiny = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.OwlViTConfig(text_config=tiny, vision_config=tiny, projection_dim=16)
    transformers.set_seed(0)
    transformers.OwlViTForObjectDetection(config).save_pretrained(tmp_path)
    transformers.AutoProcessor.from_pretrained(OPEN_VOCABULARY).save_pretrained(tmp_path)
    phrase = "very " * 40 + "old lighthouse"
    found = screenlore.find(stop_sign()[0], phrase, model=f"hf:{tmp_path}")
    assert {match.label for match in found.matches} == {phrase}
    assert all(0 <= match.box.x1 < match.box.x2 <= 320 for match in found.matches)
