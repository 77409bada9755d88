import base64
import io
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from PIL import Image
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from screenlore.core.answers import SegmentAnswer
from screenlore.core.geometry import Box
from screenlore.core.requests import Segment
from screenlore.core.tree import Node, Tree
from screenlore.models.spec import built_in
from tests.support.browser import closed_port
from tests.support.servers import data_url

pytestmark = pytest.mark.weights


@pytest.mark.parametrize(
    ("verb", "words"), [("find", "Cancel"), ("find", "Delete account"), ("count", "Cancel"), ("read", None)]
)
def test_the_json_is_the_command_lines(gateway, cli, dialog, verb, words):
    dialog.save("dialog.png")
    printed = cli(verb, "dialog.png", *filter(None, [words]), "--json").json
    body = {"image": data_url(dialog), **({"query": words} if words else {})}
    reply = gateway().http.post(f"/v1/{verb}", json=body)
    assert {**reply.json(), "seconds": 0} == {**printed, "seconds": 0}
    assert reply.headers["x-screenlore-model"] == "builtin"


def test_a_tree_and_bare_base64_are_taken(gateway, dialog):
    tree = Tree((Node("button", Box(10, 10, 30, 30), "Close"),)).to_json()
    body = {"image": data_url(dialog).partition(",")[2], "query": "Close", "tree": tree, "model": "tree"}
    assert gateway().http.post("/v1/find", json=body).json()["matches"][0]["point"] == [20, 20]


def test_a_bad_tree_is_never_a_server_error(gateway, dialog):
    served, node = gateway(), {"role": "button", "name": "Go", "box": [0, 0, 9, 9]}
    for fault in (
        {"box": [0, 0, 10**400, 9]},
        {"box": ["nan"] * 4},
        {"states": [1, "x"]},
        {"children": "ab"},
    ):
        body = {"image": data_url(dialog), "query": "Go", "model": "tree", "tree": {"roots": [node | fault]}}
        reply = served.http.post("/v1/find", json=body)
        assert reply.status_code in (200, 400)
        assert "NaN" not in reply.text


def test_find_takes_an_example_as_data_only(gateway, dialog):
    served, body = gateway(), {"image": data_url(dialog), "all": True}
    reply = served.http.post("/v1/find", json={**body, "like": data_url(dialog.crop((150, 280, 250, 320)))})
    assert [match["point"] for match in reply.json()["matches"]] == [pytest.approx([200, 300], abs=2)]
    dialog.save("crop.png")
    assert served.http.post("/v1/find", json={**body, "like": "crop.png"}).status_code == 400


def test_ask_goes_down_a_route_and_says_what_was_tried(gateway, upstream, dialog):
    served = gateway(f"""
        models.down = {{id = "a", url = "http://127.0.0.1:{closed_port()}/v1"}}
        models."zoë" = {{id = "b", url = "{upstream(["An invoice"]).url}"}}
        routes.both = {{first = ["down", "zoë"]}}
    """)
    body = {"image": data_url(dialog), "question": "What is unsaved?"}
    reply = served.http.post("/v1/ask", json={**body, "model": "both"})
    assert (reply.json()["text"], reply.json()["model"]) == ("An invoice", "zoë")
    assert reply.headers["x-screenlore-tried"] == "down=error, zo%C3%AB=answered"
    reply = served.http.post("/v1/ask", json={**body, "model": "down"})
    assert (reply.status_code, reply.json()["error"]["kind"]) == (502, "model")
    assert served.metric("failovers_total", model="both", member="down") == 1


@pytest.fixture
def own_masks(monkeypatch):
    """builtin masks the left half of any image, so that no test here waits for SAM."""
    answer = built_in("builtin").answer

    def masking(request):
        if not isinstance(request, Segment):
            return answer(request)
        alpha = np.zeros(request.image.pixels.shape[:2], np.float32)
        alpha[:, : alpha.shape[1] // 2] = 1
        return SegmentAnswer(None if request.query == "a unicorn" else alpha, model="builtin")

    monkeypatch.setattr(built_in("builtin"), "answer", masking)


def test_a_cut_out_comes_as_a_png_beside_the_json(gateway, own_masks):
    served, image = gateway(), data_url(Image.new("RGB", (40, 20), "red"))

    def cut(**wishes):
        return served.http.post("/v1/cutout", json={"image": image, **wishes}).json()

    for wishes, mode in (({"box": [0, 0, 20, 20]}, "RGBA"), ({"point": [5, 5], "mask": True}, "L")):
        png = Image.open(io.BytesIO(base64.b64decode(cut(**wishes)["png"])))
        assert (png.mode, png.getbbox()) == (mode, (0, 0, 20, 20))
    absent = cut(query="a unicorn")
    assert (absent["status"], absent["png"]) == ("absent", None)
    assert "outside the image" in cut(point=[50, 5])["error"]["message"]


def test_slow_ocr_stalls_neither_chat_nor_served_models(gateway, upstream, dialog, monkeypatch):
    builtin, began, release = built_in("builtin"), threading.Event(), threading.Event()
    answer = builtin.answer

    def slowly(request):
        began.set()
        release.wait(120)
        return answer(request)

    monkeypatch.setattr(builtin, "answer", slowly)
    served = gateway(f'models.a = {{id = "a", url = "{upstream(lambda request: "Hi").url}"}}')
    body = {"image": data_url(dialog)}
    with ThreadPoolExecutor(8) as pool:
        try:
            reads = [pool.submit(served.http.post, "/v1/read", json=body) for _ in range(8)]
            assert began.wait(60)
            assert served.chat("a").parse().choices[0].message.content == "Hi"
            assert served.http.post("/v1/ask", json={**body, "question": "Hm?", "model": "a"}).is_success
            assert not any(read.done() for read in reads)
        finally:
            release.set()
    assert all(read.result().is_success for read in reads)


def test_the_openapi_page_needs_nothing_from_outside(gateway, tab):
    served, addresses = gateway(), []

    def only_ours(route):
        addresses.append(route.request.url)
        return route.continue_() if route.request.url.startswith(served.url) else route.abort()

    tab.route("**/*", only_ours)
    tab.goto(served.url)
    tab.get_by_text("/v1/find", exact=True).wait_for()
    assert [address for address in addresses if not address.startswith(served.url)] == []


def test_schemathesis_finds_no_server_error(gateway, upstream, own_masks):
    served = gateway(f"""
        models.a = {{id = "a", url = "{upstream(lambda request: "Hi").url}"}}
        routes.eyes = {{first = ["builtin"], speaks = "ui-venus"}}
    """)
    schema = schemathesis.openapi.from_url(f"{served.url}/openapi.json")
    image, statuses = data_url(Image.new("RGB", (48, 32), "white")), set()
    for result in schema.get_all_operations():
        operation = result.ok()
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @settings(max_examples=30, suppress_health_check=list(HealthCheck))
        @given(case=modes[0] | modes[1] if operation.method == "post" else modes[0])
        def fuzz(case):
            is_chat = case.path == "/v1/chat/completions"
            case.call_and_validate(checks=[not_a_server_error])
            if isinstance(case.body, dict):  # Again, with what it takes to get past the first checks.
                for real in (
                    [{"model": "a"}, {"model": "eyes"}] if is_chat else [{"image": image, "model": None}]
                ):
                    case.body = {**case.body, **real}
                    checks = [not_a_server_error] + [response_schema_conformance] * (not is_chat)
                    statuses.add(case.call_and_validate(checks=checks).status_code)

        fuzz()
    assert {200, 400} <= statuses
