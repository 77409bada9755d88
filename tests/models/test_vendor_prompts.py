"""The files here have the shape of the vendors' own, with made-up words."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

import screenlore
from screenlore import InputError
from screenlore.core.images import Picture
from screenlore.core.requests import Count, Locate, NextAction, Read
from screenlore.evals.runner.worker import WorkerSpec
from screenlore.models.loading import _unconfigured, load_catalog
from screenlore.models.vendors import fetching
from screenlore.models.vendors.sources import SOURCES
from tests.support.seeing_models import SPEAKERS, blank

pytestmark = pytest.mark.usefixtures("own_folder")

SCREEN = blank(640, 480)
TOOL = '''
@register_tool("{name}")
class {cls}(BaseTool):
    @property
    def description(self):
        return f"""
Drive the {name} of {{self.display_width_px}}x{{self.display_height_px}}.
""".strip()

    parameters = {{"properties": {{"action": {{"description": """ Verbs. """.strip(), "enum": ["tap"]}}}}}}
'''
NOTEBOOK = [
    "!pip install things\n",
    'system_prompt = "Phone tools {\\"size\\": 999}"\n',
    'user_query = f"Asked: {instruction}. So far: {stage2_history}."\n',
]
FILES = {
    "models/grounding/ui_venus_ground_7b.py": "def run(words):\n    prompt_origin = 'Box round {}!'\n",
    "models/grounding/ui_venus1_5_gd.py": """
import torch
open("ran", "w")
class Ground:
    def inference(self, instruction, strict):
        if strict:
            prompt = "Dot on {}."
        else:
            prompt = "Dot on \\n{}, or [-1,-1]."
""",
    "models/navigation/utils.py": (
        'WEB_USER_PROMPT = """Web: {user_task} after {previous_actions}"""\n'
        'MOBILE_USER_PROMPT = """Phone: {user_task} after {previous_actions}"""\n'
    ),
    "models/grounding/ui_venus2_gd.py": 'DEFAULT_USER_PROMPT = (\n"Spot "\n"{instruction}!"\n)\n',
    "models/computer/computer_example.py": 'SYSTEM_PROMPT = r"""Key {sudo_password}. `\\n` {user_task}"""',
    "models/mobile/mobile_example.py": 'SYSTEM_PROMPT = """Phone {user_task}"""',
    "models/browser/venus_browser.py": 'PROMPT = """On {current_date}: {task}"""',
    "wevisone_vl/prompts.py": """
SYSTEM_PROMPT = "Be kind."
def build_prompt(task, query):
    if task == "detection":
        return "All of " + ". ".join(labels)
    if task == "referring":
        return "Seek " + _phrase(query)
    if task == "count_box":
        return f"Tally {text_query or 'things'}?"
    if task == "ocr":
        return "spell it"
""",
    "cookbooks/utils/agent_function_call.py": TOOL.format(name="mobile_use", cls="MobileUse")
    + TOOL.format(name="computer_use", cls="ComputerUse"),
    "cookbooks/mobile_agent.ipynb": json.dumps(
        {"cells": [{"cell_type": "code", "source": [source]} for source in NOTEBOOK]}
    ),
    "qwen_agent/llm/fncall_prompts/nous_fncall_prompt.py": (
        'FN_CALL_TEMPLATE = """Kit: {tool_descs} as {{"name": 1}}"""'
    ),
    "codes/ui_tars/prompt.py": (
        'COMPUTER_USE_DOUBAO = "Desk in {language}: {instruction}"\n'
        'MOBILE_USE_DOUBAO = "Phone: {instruction}"\nGROUNDING_DOUBAO = "Hit {instruction}"\n'
    ),
    "src/prompt.py": 'MAI_MOBILE_SYS_PROMPT_GROUNDING = """\nAnswer {"xy": []}\n""".strip()',
}
SCHEMA = (
    '{"type": "function", "function": {"name": "computer_use", "description": "Drive the computer_use of '
    '1000x1000.", "parameters": {"properties": {"action": {"description": "Verbs.", "enum": ["tap"]}}}}}'
)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")


def configured(dialect, keys='vendor = "checkout"', files=FILES):
    for path, text in files.items():
        write(f"checkout/{path}", text)
    write("screenlore.toml", f'[models.m]\nid = "{SPEAKERS[dialect][0]}"\nurl = "http://localhost:9"\n{keys}')
    return screenlore.load_model("m")


def words(model, request):
    messages = model.dialect.render(request).messages
    return [part for message in messages for part in message.parts if isinstance(part, str)]


@pytest.mark.parametrize(
    ("dialect", "asked", "expected"),
    [
        ("ui-venus-1", Locate(SCREEN, "Save"), ["Box round Save!"]),
        ("ui-venus-1.5", Locate(SCREEN, "a {task} {}."), ["Dot on \na {task} {}, or [-1,-1]."]),
        ("ui-venus-1.5", NextAction(SCREEN, "Pay", "mobile"), ["Phone: Pay after "]),
        ("ui-venus-2", Locate(SCREEN, "Save"), ["Spot Save!"]),
        (
            "ui-venus-2",
            NextAction(SCREEN, "Pay", "desktop"),
            ["Key unknown. `\\n` Pay", "Current Screenshot:\n"],
        ),
        ("wevisone", Locate(SCREEN, "Save"), ["Be kind.", "Seek Save."]),
        ("wevisone", Count(SCREEN, "cats"), ["Be kind.", "Tally cats?"]),
        ("wevisone", Read(SCREEN), ["Be kind.", "spell it"]),
        (
            "qwen3-vl",
            Locate(SCREEN, "Save"),
            [f'You are a helpful assistant.\n\nKit: {SCHEMA} as {{"name": 1}}', "Save"],
        ),
        (
            "qwen3-vl",
            NextAction(SCREEN, "Pay", "mobile"),
            ['Phone tools {"size": 999}', "Asked: Pay. So far: ."],
        ),
        ("ui-tars", NextAction(SCREEN, "Pay", "desktop"), ["Desk in English: Pay"]),
        ("mai-ui", Locate(SCREEN, "Save"), ['Answer {"xy": []}', "Save"]),
    ],
)
def test_a_checkout_gives_its_words_unedited_and_is_never_run(dialect, asked, expected):
    assert words(configured(dialect), asked) == expected
    assert not Path("ran").exists()


def test_qwens_tool_stands_in_our_frame_where_qwen_agent_is_not_checked_out():
    files = {path: text for path, text in FILES.items() if "agent_function" in path}
    model = configured("qwen3-vl", files=files)
    assert f"<tools>\n{SCHEMA}\n</tools>" in words(model, Locate(SCREEN, "Save"))[0]
    assert model.dialect.prompts.wording == "the vendor's for grounding, click, computer, from checkout"


def test_qwen_is_asked_to_click_on_a_screen_and_for_a_box_in_a_photograph():
    model = configured("qwen3-vl", "")
    photograph = Picture(np.random.default_rng(0).integers(0, 255, (240, 320, 3), np.uint8))
    assert "computer_use" in words(model, Locate(SCREEN, "Save"))[0]
    assert "bbox" in words(model, Locate(photograph, "a cat"))[0]


def test_a_file_of_the_users_wins_and_may_have_the_vendors_slots():
    write("mine.txt", 'Mine: {} {"a": 1}')
    model = configured("ui-venus-1.5", 'vendor = "checkout"\nprompts = {locate = "mine.txt"}')
    assert words(model, Locate(SCREEN, "Save")) == ['Mine: Save {"a": 1}']
    assert model.dialect.prompts.wording == "yours for locate; the vendor's for web, mobile, from checkout"
    assert screenlore.load_model("m#ours").dialect.prompts.wording == "screenlore's"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "has no models/grounding/ui_venus2_gd.py"),
        ("OTHER = 'x'", "has no string called DEFAULT_USER_PROMPT"),
        ("DEFAULT_USER_PROMPT = open('x').read()", "has no plain string at line 1"),
        ("DEFAULT_USER_PROMPT = 'no slot'", "has no {query}"),
        ("def (", "has no readable Python"),
    ],
)
def test_a_checkout_that_does_not_fit_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        configured("ui-venus-2", files={"models/grounding/ui_venus2_gd.py": text} if text else {})


def test_a_found_configuration_cannot_read_outside_its_folder():
    with pytest.raises(InputError, match="outside its folder"):
        configured("ui-venus-2", 'vendor = "../elsewhere"')


def test_a_worker_is_sent_the_wording():
    configured("ui-venus-2")
    spec = WorkerSpec.of("m", load_catalog())
    Path("checkout").rename("gone")
    assert words(spec()._model, Locate(SCREEN, "Save")) == ["Spot Save!"]


@pytest.fixture
def host(monkeypatch, tmp_path):
    """Serves the files at their pinned places."""
    monkeypatch.setenv("SCREENLORE_CACHE", str(tmp_path / "cache"))
    sources = [source for sources in SOURCES.values() for source in sources.values()]
    for file in {part.file for source in sources for part in (source, source.frame) if part}:
        write(f"host/{file.repository}/{file.commit}/{file.path}", FILES[file.path])
    handler = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=tmp_path / "host")) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        monkeypatch.setattr(fetching, "HOST", f"http://127.0.0.1:{server.server_port}")
        yield tmp_path / "host"
        server.shutdown()


def test_fetched_prompts_become_the_default_and_compare_sets_them_against_ours(host, cli, serve):
    server = serve(lambda request: "[500,500]" if "Dot on" in request.text else "[-1,-1]")
    spec = f"UI-Venus-1.5-2B@{server.url}"
    assert "prompts: screenlore's" in cli("models", "--model", spec).out
    assert cli("models", "--fetch-prompts").code == 0
    _unconfigured.cache_clear()  # as in a new process

    SCREEN.to_pil().save("screen.png")
    write(
        "cases.jsonl",
        json.dumps({"kind": "click", "image": "screen.png", "question": "it", "box": [0, 0, 400, 400]}),
    )
    result = cli("compare", ".", spec, f"{spec}#ours", "--out", "run")
    assert f"{spec} wins on accuracy" in " ".join(result.out.split())
    for text in (
        result.out,
        *(Path("run", name).read_text("utf-8") for name in ("DECISION.md", "report.html")),
    ):
        text = " ".join(text.replace("&#39;", "'").split())
        assert "the vendor's for locate, web, mobile, from inclusionAI/UI-Venus at c6ce41f" in text
        assert "screenlore's" in text


def test_a_file_that_cannot_be_had_or_read_is_reported_and_not_kept(host, cli):
    next(host.rglob("ui_venus2_gd.py")).unlink()
    next(host.rglob("prompts.py")).write_text("moved = True")
    result = cli("models", "--fetch-prompts")
    assert result.code == 3
    assert "ui_venus2_gd.py (the server answered 404)" in result.out
    assert "prompts.py (it has no string called SYSTEM_PROMPT)" in result.out
    assert configured("wevisone", "").dialect.prompts.wording == "screenlore's"
