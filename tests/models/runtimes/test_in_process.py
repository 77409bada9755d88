"""Loading and running checkpoints in this process, with tiny random weights."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

import screenlore
from screenlore.core.errors import InputError, MissingExtra, ModelError, UnreadableReply
from screenlore.core.geometry import Box
from screenlore.core.requests import Ask, Describe, Patch
from screenlore.models.loading import load_model
from screenlore.models.runtimes import local
from tests.support.checkpoints import mage_stand_in, tiny_qwen3_vl
from tests.support.seeing_models import screen_with

pytestmark = pytest.mark.weights

IMAGE = screen_with((320, 160))
QUESTION = Ask(IMAGE, "What is it?")
WEVISONE_REPLY = ["<ref>", "it", "</ref>", "<point>", "<250>", "<500>", "</point>"]


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return tiny_qwen3_vl(tmp_path_factory.mktemp("models") / "WeVisOne-VL-2B-tiny", WEVISONE_REPLY)


@pytest.fixture
def mage(tmp_path, monkeypatch):
    from transformers import dynamic_module_utils

    monkeypatch.setattr(dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.setenv("CV_PREINFER_BIN", sys.executable)  # the stand-in decodes the clip itself
    yield mage_stand_in(tmp_path / "Mage-VL", ["A toast appears."])
    for name in [name for name in sys.modules if name.startswith("transformers_modules")]:
        del sys.modules[name]


def test_a_qwen3_vl_folder_loads_and_keeps_its_special_tokens(qwen):
    answer = screenlore.find(IMAGE, "it", model=f"hf:{qwen}")

    assert answer.raw == "".join(WEVISONE_REPLY)
    assert answer.point == (80, 80)
    assert answer.usage.completion_tokens == len(WEVISONE_REPLY) + 1
    assert 0 < answer.usage.first_token_seconds <= answer.seconds


def test_the_model_sees_the_size_that_we_chose(qwen):
    def prompt_tokens(size):
        return screenlore.ask(screen_with(size), "?", model=f"hf:{qwen}").usage.prompt_tokens

    assert prompt_tokens((650, 330)) - prompt_tokens((320, 160)) == 20 * 10 - 10 * 5


def test_weights_load_once_for_every_spelling_and_thread(qwen):
    load_model(f"hf:{qwen}").answer(QUESTION)
    loaded = dict(local._LOADED)

    with ThreadPoolExecutor(3) as pool:
        dialects = ["generic", "ui-venus", "qwen3-vl"]
        texts = set(pool.map(lambda name: load_model(f"hf:{qwen}#{name}").answer(QUESTION).text, dialects))

    assert texts == {"".join(WEVISONE_REPLY)}
    assert loaded == local._LOADED


@pytest.mark.parametrize(
    ("setting", "error", "message"),
    [
        ("max_tokens = 3", UnreadableReply, "cut off"),
        ("timeout = 1e-9", ModelError, "no whole answer"),
        ('device = "abacus"', InputError, "no device 'abacus'"),
    ],
)
def test_an_unfinished_call_is_an_error(qwen, configure, setting, error, message):
    with pytest.raises(error, match=message):
        configure(f"[models.m]\nid = 'hf:{qwen}'\n{setting}")("m").answer(QUESTION)


def test_a_folder_that_is_not_a_model_says_so(tmp_path):
    with pytest.raises(InputError, match="no model at"):
        load_model("hf:./nowhere").answer(QUESTION)
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelError, match="Cannot load") as caught:
        load_model("hf:.").answer(QUESTION)
    assert len(str(caught.value).splitlines()) == 2


@pytest.mark.parametrize(("prefix", "package"), [("hf", "transformers"), ("mlx", "mlx_vlm")])
def test_a_missing_extra_prints_its_install_command(monkeypatch, prefix, package):
    monkeypatch.setitem(sys.modules, package, None)

    with pytest.raises(MissingExtra, match=rf'pip install ".\[{prefix}\]"'):
        load_model(f"{prefix}:acme/vlm").answer(QUESTION)


def test_remote_code_runs_only_on_an_opt_in_that_a_found_file_cannot_give(mage, configure, monkeypatch):
    configure("[models.m]\nid = 'hf:Mage-VL'\ntrust_remote_code = true")
    monkeypatch.setenv("SCREENLORE_TRUST_REMOTE_CODE", "another/model, Mage-VL")  # an id, not this folder

    for spelling in ("hf:Mage-VL", "m"):
        with pytest.raises(InputError, match=r"SCREENLORE_TRUST_REMOTE_CODE=.+Mage-VL"):
            load_model(spelling).answer(QUESTION)
    assert not Path("remote-code-ran").exists()

    assert load_model("m", config="screenlore.toml").answer(QUESTION).text == "A toast appears."
    assert Path("remote-code-ran").exists()


def test_mage_gets_a_clip_and_its_gate_decides_whether_it_speaks(mage, configure, monkeypatch):
    monkeypatch.setenv("SCREENLORE_TRUST_REMOTE_CODE", str(Path("Mage-VL").resolve()))
    model = configure("[models.m]\nid = 'hf:Mage-VL'\ngate = 0.5")("m")

    def describe(patch):
        return model.answer(Describe(IMAGE, (Patch(1.0, Box(32, 32, 64, 64), patch),))).text

    assert describe(screen_with((32, 32), (16, 16))) == "A toast appears."
    assert describe(screen_with((32, 32))) == ""
    monkeypatch.setenv("CV_PREINFER_BIN", "no-such-program")
    with pytest.raises(MissingExtra, match="codec-video-prep"):
        describe(IMAGE)


def test_mlx_is_called_on_one_thread_with_remote_code_off(monkeypatch):
    """Against a stand-in for mlx-vlm, which is for macOS."""
    loads, threads = [], set()

    def stream_generate(model, processor, prompt, image, max_tokens, temperature):
        threads.add(threading.current_thread())
        assert (prompt[0]["content"][0], image[0].size) == ({"type": "image"}, (352, 192))
        for text, ending in (("[500,", None), ("500]", "stop")):
            yield SimpleNamespace(text=text, finish_reason=ending, prompt_tokens=9, generation_tokens=2)

    def load(source, **options):
        loads.append((source, options))
        return None, None

    monkeypatch.setitem(sys.modules, "mlx_vlm", SimpleNamespace(load=load, stream_generate=stream_generate))
    templates = SimpleNamespace(get_chat_template=lambda processor, messages, generation_prompt: messages)
    monkeypatch.setitem(sys.modules, "mlx_vlm.prompt_utils", templates)
    monkeypatch.setitem(sys.modules, "mlx_vlm.utils", SimpleNamespace(get_model_path=Path))

    def find(_):
        return screenlore.find(screen_with((350, 200)), "it", model="mlx:acme/UI-Venus-1.5-2B-6bit").point

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(find, range(6))) == {(175, 100)}
    assert loads == [("acme/UI-Venus-1.5-2B-6bit", {"trust_remote_code": False})]
    assert len(threads) == 1

    Path("own-code").mkdir()
    Path("own-code/config.json").write_text("{}")
    Path("own-code/tokenizer_config.json").write_text('{"auto_map": {"AutoTokenizer": ["own.Tokenizer"]}}')
    with pytest.raises(InputError, match="code of its own"):
        load_model("mlx:own-code").answer(QUESTION)
    assert len(loads) == 1
