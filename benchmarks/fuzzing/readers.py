"""Replies, streams, configuration, recordings, YAML, trees, spreadsheets and images."""

import contextlib
import io
import json
from functools import partial

import httpx2
from PIL import Image

from benchmarks.fuzzing.engine import SAMPLES, Parser
from screenlore.core.errors import ModelError, ScreenloreError, UnreadableReply, Unsupported
from screenlore.core.images import load_image
from screenlore.core.requests import Ask, Count, Locate, NextAction, Read, Segment
from screenlore.core.spreadsheets import Sheet
from screenlore.core.tree import read_tree
from screenlore.core.yaml_text import read_yaml
from screenlore.models.catalog import Catalog
from screenlore.models.config import read_config
from screenlore.models.dialects.base import Options
from screenlore.models.dialects.registry import DIALECTS
from screenlore.models.recording import Replay
from screenlore.models.runtimes import wire
from screenlore.serve.gateway.stand_in import instruction_in

IMAGE = load_image(Image.new("RGB", (1366, 768)))
REQUESTS = [kind(IMAGE, "a", case_id="1") for kind in (Locate, Count, Ask, Segment)]
REQUESTS += [Read(IMAGE, case_id="1")]
REQUESTS += [NextAction(IMAGE, "a", place, case_id="1") for place in ("desktop", "mobile", "browser")]
PARSERS = [(family(), each) for family in DIALECTS.values() for each in REQUESTS if each.kind in family.kinds]


def replies(path):
    text = path.read_text("utf-8", "replace")
    instruction_in(text)
    for dialect, request in PARSERS:
        with contextlib.suppress(UnreadableReply):
            answer = dialect.parse(request, text)
            json.dumps(answer.to_json(), allow_nan=False)
            things = getattr(answer, "matches", ()) + getattr(answer, "actions", ())
            assert all(IMAGE.size.box.contains(each.point) for each in things if getattr(each, "point", None))


def streams(path):
    wire.error_text(data := path.read_bytes())
    for kind in ("text/event-stream", "application/json"):
        pieces = (data[start : start + 37] for start in range(0, len(data), 37))
        request = httpx2.Request("POST", "http://127.0.0.1")  # never sent
        response = httpx2.Response(200, headers={"Content-Type": kind}, content=pieces, request=request)
        with contextlib.suppress(wire.BrokenReply, httpx2.HTTPError):
            wire.read_reply(response, 0)


def configuration(path):
    """Building a model opens no connection and loads no weights."""
    catalog = Catalog(read_config(path, chosen=False))
    for name in (*catalog.config.names, catalog.config.default):
        with contextlib.suppress(ScreenloreError):
            catalog.model(name)


def recordings(path):
    replay = Replay("replay", path, None, Options())
    for request in REQUESTS:
        with contextlib.suppress(ModelError, Unsupported):
            answer = replay.answer(request)
            json.dumps(answer.to_json(), allow_nan=False)
            list(map(str, getattr(answer, "matches", ())))


def sheets(path):
    lines = io.StringIO(path.read_text("utf-8", "replace"), newline="").readlines()
    list(Sheet(path, lines, ["id", "kind", "image", "question"]).records())


def _images():
    (exif := Image.Exif())[0x0112] = 6
    noise = Image.effect_noise((12, 9), 90)
    for mode, format in [
        *(("RGBA", each) for each in ("PNG", "WEBP", "TIFF", "AVIF", "BMP", "GIF")),
        *[("P", "PNG"), ("I;16", "PNG"), ("CMYK", "JPEG"), ("RGB", "JPEG"), ("F", "TIFF"), ("RGB", "PPM")],
    ]:
        noise.convert(mode).save(buffer := io.BytesIO(), format, exif=exif)
        yield buffer.getvalue()


def _completions():
    call = {"index": 0, "function": {"name": "open", "arguments": "{}"}}
    message = {"content": "Hi", "reasoning": "Hm", "tool_calls": [call]}
    for holder, form in (("delta", "data: %s\n\n: ping\n\ndata: [DONE]\n\n"), ("message", "%s")):
        choices = [{holder: message, "finish_reason": "stop"}]
        yield form % json.dumps({"choices": choices, "usage": {"prompt_tokens": 1, "cost": 0.5}})
    yield 'event: error\nid: 1\nretry: 5\ndata: {"error": {"detail": [{"loc": ["a"], "msg": "b"}]}}\n\n'


def _samples(*patterns):
    return [path.read_bytes() for pattern in patterns for path in SAMPLES.glob(pattern)]


REPLIES = [
    "<think>a</think><action>Sequence(actions=[Click(box=(1,2)), Hotkey(keys=['a'], repeat=2)])</action>",
    "<action>Swipe(amount=-300, axis='vertical')</action>",
    "<action>Type(content='say \"hi\", it's\n\\u4f60')</action>",
    "<ref>a</ref><box><1><2><30><40><OBJ>,<5><6><70><80></box>\nTotal number: 2.",
    '```json\n[{"bbox_2d": [1, 2, 30, 40], "label": "a"}]\n```',
    '<tool_call>{"arguments": {"action": "scroll", "pixels": 5, "coordinate": [1, 2]}}</tool_call>',
    '<tool_call>{"name": "key", "arguments": {"keys": ["ctrl+c"], "text": "KEYCODE_DEL"}}</tool_call>',
    "Thought: a\nAction: drag(start_box='<|box_start|>(1,2)<|box_end|>', end_box='(3,4)')",
    '<grounding_think>a</grounding_think><answer>{"coordinate":[1,2]}</answer>',
    "a(1,2),(30,40)",
    "Give the center point of:\nSave.\n\nThe format is [x,y].",
]
RECORDED = _samples("recorded-replies-*")[0].replace(b'"case_id": null', b'"case_id": "1"').splitlines()
READERS = {
    "replies": (replies, REPLIES),
    "streams": (streams, list(_completions())),
    "configuration": (
        configuration,
        [*_samples("configuration-*"), 'models.a = {id = "a@http://b:1/v1#generic"}'],
    ),
    "recordings": (recordings, [*RECORDED, '{"id": 1, "raw": "[1,2]", "model": "UI-Venus"}']),
    "yaml": (
        partial(read_yaml, what="flow"),
        [*_samples("*.yaml"), "a: &a [b, {c: 'd'}]\ne: |\n f\ng: *a\n"],
    ),
    "trees": (lambda path: read_tree(path).cropped(IMAGE.size.box).to_json(), _samples("*/*/*.tree.json")),
    "sheets": (sheets, _samples("*/suite.csv")),
    "images": (load_image, list(_images())),
}


def _opened(read, samples, folder):
    return contextlib.nullcontext(Parser(read, samples, folder / "input"))


TARGETS = {name: partial(_opened, *reader) for name, reader in READERS.items()}
