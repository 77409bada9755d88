"""The HTTP runtime, against real sockets on the loopback address."""

import email.utils
import json
import logging
import socket
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

import pytest

import screenlore
from screenlore.core.actions import Click, Wait
from screenlore.core.answers import ActionAnswer
from screenlore.core.errors import InputError, ModelError, UnreadableReply
from screenlore.core.requests import Ask, Locate, NextAction, PastStep
from screenlore.models.loading import load_model
from screenlore.models.messages import ContextFull
from screenlore.models.runtimes import served
from screenlore.models.runtimes.servers import server_at
from screenlore.testing import ServerReply, _server
from tests.support.browser import closed_port
from tests.support.seeing_models import SPEAKERS, blank, screen_with, seeing_server

IMAGE = screen_with((200, 100))
QUESTION = Ask(IMAGE, "What is it?")
PORTABLE = {"model", "messages", "temperature", "max_tokens", "stream", "stream_options"}
KEY = "sk-test-0123456789"


@pytest.fixture
def model_at(configure):
    def build(url, settings="", model_id="acme/vlm"):
        return configure(f'[models.m]\nid = "{model_id}"\nurl = "{url}"\n{settings}')("m")

    return build


@pytest.fixture
def pauses(monkeypatch):
    """The waits between retries, noted and not waited."""

    class Clock:
        monotonic, perf_counter, time = time.monotonic, time.perf_counter, time.time

    Clock.sleep = (noted := []).append
    monkeypatch.setattr(served, "time", Clock)
    return noted


@contextmanager
def raw_server(*pieces, forever=b""):
    """Answers one request with exactly these bytes, and then with `forever` until the client goes."""

    def answer():
        connection, _ = listener.accept()
        with connection, suppress(OSError):
            connection.recv(1 << 20)
            connection.sendall(b"".join(pieces))
            while forever:
                connection.sendall(forever)
                time.sleep(0.02)
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(1 << 20):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"


STREAM = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"
WHOLE = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n"


def chunk(finish_reason=None, **delta):
    return (
        b"data: %s\n\n" % json.dumps({"choices": [{"delta": delta, "finish_reason": finish_reason}]}).encode()
    )


@pytest.mark.parametrize("dialect", SPEAKERS)
def test_one_request_gives_the_right_pixel_in_every_dialect(serve, dialect):
    server = serve(seeing_server(dialect))
    spelling = f"{SPEAKERS[dialect][0]}@{server.url}"

    answer = screenlore.find(screen_with((1366, 768), (1200, 90)), "the square", model=spelling)

    assert answer.point == pytest.approx((1200, 90), abs=2)
    assert answer.model == spelling
    assert server.requests[0].body["model"] == SPEAKERS[dialect][0]


@pytest.mark.parametrize("stream", ["true", "false"])
def test_usage_and_cost_come_with_the_answer(serve, model_at, stream):
    server = serve([ServerReply("A grey box.", reasoning="Let me look")])

    answer = model_at(server.url, f"stream = {stream}\ninput_price = 2\noutput_price = 10.0").answer(QUESTION)

    assert (answer.text, answer.raw) == ("A grey box.", "<think>Let me look</think>A grey box.")
    assert (answer.usage.prompt_tokens, answer.usage.completion_tokens) == (3, 6)
    assert answer.usage.cost == pytest.approx(66e-6)
    assert (answer.usage.first_token_seconds is not None) == (stream == "true")


def test_the_request_is_the_portable_one(serve):
    server = serve(["ok"])

    load_model(f"acme/vlm@{server.url.removesuffix('/v1')}").answer(QUESTION)

    (request,) = server.requests
    image, text = request.body["messages"][0]["content"]
    assert set(request.body) == PORTABLE
    assert image["image_url"]["url"].startswith("data:image/png;base64,")
    assert text == {"type": "text", "text": "What is it?"}


def test_ollama_is_known_by_its_port():
    assert server_at("http://box:11434/v1") == "ollama"
    assert server_at("http://box:8000/v1:11434") == "auto"


def test_ollama_on_another_port_is_known_by_its_reply_and_asked_again_within_its_limits(
    serve, model_at, monkeypatch
):
    monkeypatch.setattr(_server, "_completion", partial(_server._completion, system_fingerprint="fp_ollama"))
    server = serve(["[1,1]", "[500,500]", "[250,250]"])
    model, screen = model_at(server.url, model_id="ui-venus-2:9b"), blank(3840, 2160)
    assert [model.answer(Locate(screen, "Save")).point for _ in range(2)] == [(1920, 1080), (960, 540)]
    sizes = [request.images[0].width * request.images[0].height for request in server.requests]
    assert sizes[0] > 2_088_960 >= max(sizes[1:])
    assert server.requests[1].body["reasoning_effort"] == "none"


THINKING_OFF = {"chat_template_kwargs": {"enable_thinking": False}}


@pytest.mark.parametrize(
    ("server_name", "extras"),
    [
        ("vllm", {**THINKING_OFF, "skip_special_tokens": False, "spaces_between_special_tokens": False}),
        ("SGLang", {**THINKING_OFF, "skip_special_tokens": False}),
        ("llama.cpp", THINKING_OFF),
        ("ollama", {"reasoning_effort": "none"}),
        ("LM Studio", {}),
        ("mlx-vlm", {"enable_thinking": False}),
        ("transformers serve", THINKING_OFF),
        ("hosted", {}),
    ],
)
def test_each_server_gets_its_own_extras_and_no_others(serve, model_at, server_name, extras):
    server = serve(["None"])

    model_at(server.url, f'server = "{server_name}"\nthinking = false', "WeVisOne-VL-2B").answer(
        Locate(IMAGE, "a")
    )

    assert {key: value for key, value in server.requests[0].body.items() if key not in PORTABLE} == extras


def test_ui_venus_2_grounds_with_reasoning_off(serve):
    server = serve(["[1,1]"])

    screenlore.find(IMAGE, "a", model=f"UI-Venus-2-9B@{server.url}")

    assert THINKING_OFF.items() <= server.requests[0].body.items()


def test_keys_that_a_strict_server_refuses_are_dropped_and_stay_dropped(serve):
    def strict(request):
        if unknown := set(request.body) - (PORTABLE - {"stream_options"}):
            return ServerReply(f"Unexpected fields in the request: {unknown}", status=422)
        return "[500,500]"

    server = serve(strict)

    points = [screenlore.find(IMAGE, "a", model=f"UI-Venus-2-9B@{server.url}").point for _ in range(2)]

    assert points == [(100, 50)] * 2
    assert len(server.requests) == 3


def test_a_gateway_that_wants_max_completion_tokens_gets_it(serve, model_at):
    complaint = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    server = serve([ServerReply(complaint, status=400), "ok"])

    assert model_at(server.url, "max_tokens = 7").answer(QUESTION).text == "ok"
    assert server.requests[1].body["max_completion_tokens"] == 7
    assert "max_tokens" not in server.requests[1].body


def test_history_adapts_to_a_server_that_takes_one_image(serve):
    refusal = ServerReply("At most 1 image(s) may be provided in one prompt.", status=400)
    server = serve(lambda request: refusal if len(request.images) > 1 else "<action>Wait()</action>")
    request = NextAction(IMAGE, "task", history=(PastStep(IMAGE, ActionAnswer((Wait(),))),) * 30)
    model = load_model(f"UI-Venus-2-9B@{server.url}")

    assert [model.answer(request).actions for _ in range(2)] == [(Wait(),)] * 2
    assert [len(seen.images) for seen in server.requests] == [3, 1, 1]


@pytest.mark.parametrize("stream", ["true", "false"])
def test_a_tool_call_that_the_server_parsed_is_read_too(serve, model_at, stream):
    call = ("computer_use", {"action": "left_click", "coordinate": [500, 500]})
    server = serve([ServerReply(tool_calls=[call], finish_reason="tool_calls")])

    answer = model_at(server.url, f"stream = {stream}", "qwen3-vl").answer(NextAction(IMAGE, "task"))

    assert answer.actions == (Click((100, 50)),)


def test_calls_share_connections_across_threads_and_one_call_verbs(serve):
    server = serve(lambda request: request.text)

    def ask(number):
        return screenlore.ask(IMAGE, str(number), model=f"acme/vlm@{server.url}").text

    assert [ask(number) for number in range(5)] == list("01234")
    assert server.connections == 1
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(40))) == list(map(str, range(40)))
    assert server.connections < 20


@pytest.mark.parametrize("stream", ["true", "false"])
@pytest.mark.parametrize("fault", ["cut", "stall", "malformed", "error"])
def test_a_broken_reply_is_never_an_answer(serve, model_at, fault, stream):
    server = serve([ServerReply("Yes, and that is the whole of it.", fault=fault)])
    timeout = 0.3 if fault == "stall" else 60

    with pytest.raises(ModelError, match="no whole answer in 0.3 s" if fault == "stall" else "server's log"):
        model_at(server.url, f"stream = {stream}\ntimeout = {timeout}").answer(QUESTION)


@pytest.mark.parametrize("reason", ["length", "content_filter", "abort"])
def test_a_reply_that_was_stopped_is_unreadable_even_if_it_parses(serve, reason):
    server = serve([ServerReply("[-1,-1]", finish_reason=reason)])

    with pytest.raises(UnreadableReply) as caught:
        screenlore.find(IMAGE, "a", model=f"UI-Venus-1.5-2B@{server.url}")
    assert caught.value.raw == "[-1,-1]"


@pytest.mark.parametrize(
    "pieces",
    [
        (STREAM, chunk(content="Yes")),
        (STREAM, b'data: {"error": "out of memory"}\n\n'),
        (STREAM, b"event: error\ndata: boom\n\n", chunk("stop", content="Yes")),
        (STREAM, b"data: [1]\n\n"),
        (STREAM, chunk("stop", content=5)),
        (STREAM, chunk("stop", content=None)),
        (WHOLE, b'{"choices": []}'),
        (WHOLE, b'{"choices": [{"message": {"tool_calls": [{"index": 1e999}]}}]}'),
        (WHOLE, b'{"object": "error", "message": "busy"}'),
        (WHOLE, b"<html>Sign in</html>"),
        (WHOLE, b"[" * 100_000),
        (b"not HTTP at all",),
    ],
    ids=range(12),
)
def test_other_things_that_are_not_a_reply(model_at, pieces):
    with raw_server(*pieces) as url, pytest.raises(ModelError):
        model_at(url, "retries = 0").answer(QUESTION)


def test_a_stream_needs_no_done_line_and_a_server_need_not_stream(model_at):
    whole = {
        "choices": [{"message": {"content": [{"type": "text", "text": "Yes"}]}}],
        "usage": {"cost_usd": 0.5},
    }
    with raw_server(STREAM, b": ping\n\n", chunk(reasoning="hm"), chunk("stop", content="Yes")) as url:
        assert model_at(url).answer(QUESTION).raw == "<think>hm</think>Yes"
    with raw_server(WHOLE, json.dumps(whole).encode()) as url:
        answer = model_at(url, "retries = 0").answer(QUESTION)
    assert (answer.text, answer.usage.cost) == ("Yes", 0.5)


@pytest.mark.parametrize("trickle", [b": still here\n\n", chunk(content="la ")], ids=["comments", "words"])
def test_the_deadline_holds_against_a_server_that_keeps_talking(model_at, trickle):
    with raw_server(STREAM, forever=trickle) as url, pytest.raises(ModelError, match="no whole answer"):
        model_at(url, "timeout = 0.3").answer(QUESTION)


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ("max_tokens = 1000", "232,000"),
        ("max_tokens = 100_000", "1,000,000"),
        ("extra_body = {max_tokens = -1}", "1,000,000"),
    ],
)
def test_a_reply_without_end_is_refused_by_the_size_that_was_asked_for(model_at, settings, limit):
    with (
        raw_server(STREAM, forever=chunk(content="a" * 300_000)) as url,
        pytest.raises(ModelError, match=f"over {limit} characters"),
    ):
        model_at(url, settings).answer(QUESTION)


def test_a_refused_connection_names_the_address_and_is_not_retried(pauses):
    url = f"http://127.0.0.1:{closed_port()}/v1"

    with pytest.raises(ModelError, match=f"Cannot reach {url} .* Start the server"):
        screenlore.ask(IMAGE, "a", model=f"acme/vlm@{url}")
    assert pauses == []


def test_retries_are_bounded_and_back_off(serve, model_at, pauses):
    server = serve(lambda request: ServerReply("overloaded", status=503))

    with pytest.raises(ModelError, match="answered 503: overloaded"):
        model_at(server.url, "retries = 3").answer(QUESTION)

    assert len(server.requests) == 4
    assert pauses == sorted(pauses)
    assert len(pauses) == 3


def test_retry_after_is_obeyed_in_seconds_and_as_a_date(serve, model_at, pauses):
    waits = ["7", email.utils.formatdate(time.time() + 25, usegmt=True)]
    server = serve([*(ServerReply(status=429, headers={"Retry-After": wait}) for wait in waits), "ok"])

    assert model_at(server.url).answer(QUESTION).text == "ok"
    assert pauses[0] == 7
    assert 1 < pauses[1] <= 25


@pytest.mark.parametrize(
    "reply", [ServerReply(status=429, headers={"Retry-After": "3600"}), ServerReply(status=400)]
)
def test_no_retry_is_made_that_could_not_help(serve, model_at, pauses, reply):
    server = serve([reply])

    with pytest.raises(ModelError, match=f"answered {reply.status}"):
        model_at(server.url).answer(QUESTION)
    assert pauses == []


def test_a_key_goes_only_to_its_own_endpoint(serve, configure, monkeypatch):
    for name in ("MY_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    elsewhere = serve(lambda request: "ok")
    keyed = serve([ServerReply(status=307, headers={"Location": f"{elsewhere.url}/chat/completions"}), "ok"])
    load = configure(f"""
        [models.keyed]
        id = "a"
        url = "{keyed.url}"
        api_key_env = "MY_KEY"
        [routes.both]
        first = ["keyed", "b@{elsewhere.url}"]
    """)

    load("both").answer(QUESTION)
    load(f"a@{keyed.url}").answer(QUESTION)

    assert [request.headers.get("authorization") for request in keyed.requests] == [f"Bearer {KEY}", None]
    assert [request.headers.get("authorization") for request in elsewhere.requests] == [None]


def test_a_key_is_in_no_error_and_no_log(serve, model_at, monkeypatch, caplog):
    monkeypatch.setenv("MY_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    server = serve([ServerReply(f"Incorrect key: {KEY}", status=401)])

    with pytest.raises(ModelError, match="Check the key in MY_KEY") as caught:
        model_at(server.url, 'api_key_env = "MY_KEY"').answer(QUESTION)

    assert caplog.text
    assert KEY not in caplog.text + "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("key", ["", "sk-one\nsk-two"])
def test_a_missing_or_broken_key_sends_nothing(serve, model_at, monkeypatch, key):
    monkeypatch.setenv("MY_KEY", key)
    server = serve([])

    with pytest.raises(InputError, match="MY_KEY") as caught:
        model_at(server.url, 'api_key_env = "MY_KEY"').answer(QUESTION)
    assert "sk-one" not in str(caught.value)
    assert server.requests == []


@pytest.mark.parametrize(
    "url", ["http://", "http://127.0.0.1:port/v1", "http://127.0.0.1:99999", "http://me:hunter2@127.0.0.1:1"]
)
def test_a_bad_address_is_refused_before_any_call(url):
    with pytest.raises(InputError, match="address") as caught:
        load_model(f"acme/vlm@{url}")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("status", "text"),
    [
        (400, "This model's maximum context length is 8192 tokens"),
        (500, "exceeds the context size"),
        (413, ""),
    ],
)
def test_a_full_context_is_said_to_be_one_and_not_retried(serve, status, text):
    server = serve([ServerReply(text, status=status)])
    with pytest.raises(ContextFull, match="lower max_pixels"):
        load_model(f"model@{server.url}").answer(QUESTION)
    assert len(server.requests) == 1
