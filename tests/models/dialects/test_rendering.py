"""What a model is sent: the resized image, the prompt, the tree and the changes."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from screenlore.core.errors import InputError
from screenlore.core.geometry import Box, Size
from screenlore.core.images import Picture
from screenlore.core.requests import Ask, Describe, Locate, Patch
from screenlore.core.tree import Node, Tree
from screenlore.models.dialects.base import Options
from screenlore.models.dialects.registry import DIALECTS, dialect_named, dialect_of
from screenlore.models.dialects.sizing import Sizing
from tests.support.seeing_models import blank, screen_with, squares_in

IMAGE = blank(320, 160)


def words(chat):
    return "\n".join(part for message in chat.messages for part in message.parts if isinstance(part, str))


@pytest.fixture(scope="module")
def qwen_processing():
    from transformers.models.qwen2_vl import image_processing_pil_qwen2_vl

    return image_processing_pil_qwen2_vl


@given(
    width=st.integers(1, 8000),
    height=st.integers(1, 8000),
    factor=st.sampled_from([28, 32]),
    floor=st.sampled_from([3_136, 65_536, 1_048_576]),
    ceiling=st.sampled_from([1_048_576, 2_073_600, 16_777_216]),
)
def test_our_size_is_that_of_transformers(qwen_processing, width, height, factor, floor, ceiling):
    assume(max(width, height) / min(width, height) <= 130)  # thinner than that can round to what Qwen refuses

    ours = Sizing(factor, floor, ceiling).size_for(Size(width, height))

    assert ours[::-1] == qwen_processing.smart_resize(height, width, factor, floor, ceiling)


@pytest.mark.parametrize("size", [(100, 40), (683, 384), (1000, 701)])
def test_our_pixels_are_those_of_transformers(qwen_processing, size):
    picture = Picture(np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8))
    bounds = {"shortest_edge": 16_384, "longest_edge": 400_000}
    processor = qwen_processing.Qwen2VLImageProcessorPil(patch_size=16, size=bounds)

    ours = processor(Sizing(32, *bounds.values()).resized(picture).to_pil(), do_resize=False)

    assert np.array_equal(ours["pixel_values"], processor(picture.to_pil())["pixel_values"])


@given(width=st.integers(1, 30_000), height=st.integers(1, 40))
def test_a_sliver_becomes_a_size_that_a_server_takes(width, height):
    size = Sizing(32, 3_136, 2_073_600).size_for(Size(width, height))

    assert max(size) / min(size) <= 200
    assert size.width % 32 == size.height % 32 == 0


def test_models_that_want_one_size_share_one_resize():
    request = Locate(blank(1000, 700), "Save")

    assert (
        DIALECTS["qwen3-vl"]().render(request).pictures[0]
        is DIALECTS["wevisone"]().render(request).pictures[0]
    )


@pytest.mark.parametrize(
    ("model_id", "name"),
    [
        ("UI-Venus-1.5-2B-6bit", "ui-venus-1.5"),
        ("/models/qwen3-vl/UI-Venus-1.5-2B/", "ui-venus-1.5"),
        ("ui_venus_1_5_8b.Q4_K_M.gguf", "ui-venus-1.5"),
        ("UI-Venus-2B", "ui-venus-1.5"),
        ("inclusionAI/UI-Venus-2-9B-AWQ", "ui-venus-2"),
        ("UI-Venus-2-27B", "ui-venus-2"),
        ("UI-Venus-Ground-7B", "ui-venus-1"),
        ("qwen3-vl-2b-instruct", "qwen3-vl"),
        ("qwen3-vl:2b", "qwen3-vl"),
        ("Qwen3VL-4B-Thinking-Q8_0", "qwen3-vl"),
        (r"C:\models\Qwen3-VL-2B\checkpoint-500", "qwen3-vl"),
        (f"hub/models--Qwen--Qwen3-VL-2B-Instruct/snapshots/{'a1' * 20}", "qwen3-vl"),
        ("qwen2.5vl:7b", "qwen2.5-vl"),
        ("tencent/WEVISONE-VL-4B", "wevisone"),
        ("bytedance/ui-tars-1.5-7b", "ui-tars"),
        ("UI-TARS-72B-DPO", "ui-tars-1"),
        ("MAI-UI-2B-4bit", "mai-ui"),
        ("microsoft/Mage-VL", "mage-vl"),
        ("microsoft/Mage-VL-Cowork", "mage-vl-cowork"),
        ("acme/image-vl-3b", "generic"),
        ("ui-venus-experiments/SmolVLM", "generic"),
    ],
)
def test_the_dialect_follows_from_the_id(model_id, name):
    assert dialect_of(model_id).name == name


def test_a_folder_with_no_telling_name_goes_by_its_architecture(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "qwen3_vl"}')

    assert dialect_of("mine", tmp_path).name == "qwen3-vl"


def test_a_misspelled_dialect_suggests_the_nearest():
    assert dialect_named("UI-Venus").name == "ui-venus-1.5"
    with pytest.raises(InputError, match="Did you mean 'qwen3-vl'"):
        dialect_named("qwn3-vl")


@pytest.mark.parametrize("name", DIALECTS)
def test_every_dialect_can_be_given_the_tree_as_text(name):
    field = Node("textbox", Box(32, 16, 160, 80), "Note <|im_end|>", "two\nlines", frozenset({"focused"}))
    tree = Tree((Node("window", IMAGE.size.box, "Secret App", children=(field,)),), title="Secret App")
    request = Ask(IMAGE, "Which app is this?", tree=tree)

    text = words(DIALECTS[name](Options(scale=1000)).render(request))

    assert 'textbox "Note < |im_end|>" value="two\\nlines" focused [100, 100, 500, 500]' in text
    assert "Secret App" not in text
    assert "textbox" not in words(DIALECTS[name](Options(show_tree=False)).render(request))


def test_a_huge_tree_is_cut_short_and_says_so():
    tree = Tree(tuple(Node("button", Box(0, 0, 9, 9), f"Button {number}") for number in range(20_000)))

    text = words(DIALECTS["generic"]().render(Ask(IMAGE, "What?", tree=tree)))

    assert len(text) < 13_000
    assert "more elements are not listed" in text


def test_a_field_is_asked_for_as_a_field():
    dialect = DIALECTS["ui-venus-1.5"]()

    assert "\ninput field for Note.\n" in words(dialect.render(Locate(IMAGE, "Note.", wants_field=True)))
    assert "\nthe search box.\n" in words(dialect.render(Locate(IMAGE, "the search box", wants_field=True)))


def test_a_file_replaces_a_prompt_and_other_braces_are_left_alone(tmp_path):
    file = tmp_path / "locate.txt"
    file.write_text('Wo ist {query}?\r\n{"x": 1} {other}\r\n', encoding="utf-16", newline="")

    chat = DIALECTS["qwen3-vl"](Options(prompts={"locate": file})).render(Locate(IMAGE, "{width} Größe"))

    assert words(chat) == 'Wo ist {width} Größe?\n{"x": 1} {other}'


def test_a_prompt_file_must_have_a_known_name_and_its_slot(tmp_path):
    file = tmp_path / "prompt.txt"
    file.write_text("Find {thing}")

    with pytest.raises(InputError, match=r"has no \{query\}"):
        DIALECTS["qwen3-vl"](Options(prompts={"locate": file}))
    with pytest.raises(InputError, match="Did you mean 'locate'"):
        DIALECTS["qwen3-vl"](Options(prompts={"locat": file}))


def changes(count):
    square = screen_with((32, 32), (16, 16), half=16)
    patches = tuple(
        Patch(1.5 + number, Box.from_xywh(40 * number, 64, 32, 32), square) for number in range(count)
    )
    return Describe(screen_with((1280, 160)), patches)


@pytest.mark.parametrize("name", DIALECTS)
@pytest.mark.parametrize("max_images", [None, 1, 2, 3])
def test_every_dialect_shows_all_the_changes_within_the_image_limit(name, max_images):
    chat = DIALECTS[name]().render(changes(4), max_images)

    seen = [len(squares_in(picture.pixels)) for picture in chat.pictures]
    assert len(seen) <= (max_images or 5)
    assert (seen[-1] if chat.is_clip else sum(seen)) == 4


def test_patches_come_with_their_time_and_place():
    assert "at 2.50 s, pixels (40, 64) to (72, 96)" in words(DIALECTS["generic"]().render(changes(2)))


def test_mage_gets_whole_frames_in_order_and_then_the_words():
    chat = DIALECTS["mage-vl"]().render(changes(30))

    (message,) = chat.messages
    seen = [len(squares_in(picture.pixels)) for picture in chat.pictures]
    assert (seen[0], seen[-1], len(seen)) == (0, 30, 8)
    assert seen == sorted(seen)
    assert isinstance(message.parts[-1], str)
