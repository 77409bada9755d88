import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest

from screenlore.testing import ServerReply
from tests.support.browser import closed_port, eventually

LONG = "The quick brown fox jumps over the lazy dog, and then over it again."
TOOLS = [{"type": "function", "function": {"name": "open", "parameters": {"properties": {"url": {}}}}}]


def pair(first, second, first_options="", route_options=""):
    return f"""
    [models]
    a = {{id = "model-a", url = "{first}" {first_options}}}
    b = {{id = "model-b", url = "{second}"}}
    [routes]
    both = {{first = ["a", "b"] {route_options}}}
    """


def single(server, options=""):
    return f'models.a = {{id = "model-a", url = "{server.url}" {options}}}'


def text_of(response, stream):
    reply = response.parse()
    if not stream:
        return reply.choices[0].message.content
    return "".join(choice.delta.content or "" for chunk in reply for choice in chunk.choices)


both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def test_the_request_arrives_unchanged_but_for_the_id_and_the_key(gateway, upstream, monkeypatch):
    monkeypatch.setenv("A_KEY", "upstream-secret")
    server = upstream([ServerReply("Hi", reasoning="Be brief", tool_calls=[("open", {"url": "x"})])])
    served = gateway(single(server, ', api_key_env = "A_KEY"'))
    response = served.chat("a", "Zoë 你好", tools=TOOLS, temperature=0.3, extra_body={"top_k": 5})
    assert server.requests[0].body == {
        "model": "model-a",
        "messages": [{"role": "user", "content": "Zoë 你好"}],
        "tools": TOOLS,
        "temperature": 0.3,
        "top_k": 5,
    }
    assert server.requests[0].headers["authorization"] == "Bearer upstream-secret"
    reply = response.parse()
    message = reply.choices[0].message
    assert (message.content, message.reasoning_content) == ("Hi", "Be brief")
    assert json.loads(message.tool_calls[0].function.arguments) == {"url": "x"}
    assert (reply.usage.prompt_tokens, reply.usage.completion_tokens) == (2, 3)
    assert (response.headers["x-screenlore-model"], response.headers["x-screenlore-tried"]) == (
        "a",
        "a=answered",
    )


def test_a_stream_is_the_servers_own_byte_for_byte(gateway, upstream):
    server = upstream(lambda request: ServerReply(LONG, reasoning="Hm", tool_calls=[("open", {})]))
    served = gateway(single(server))
    body = {"messages": [{"content": "Hi"}], "stream": True, "stream_options": {"include_usage": True}}
    direct = served.http.post(f"{server.url}/chat/completions", json={**body, "model": "model-a"})
    for _ in range(3):
        relayed = served.http.post("/v1/chat/completions", json={**body, "model": "a"})
        assert relayed.content == direct.content
    assert server.connections == 2
    assert "authorization" not in server.requests[-1].headers


def test_models_are_listed_with_how_each_takes_chat(gateway, upstream):
    url = upstream([]).url
    extra = """
    nested = {first = ["both", "a"]}
    close = {zoom = "a"}
    "org/eyes" = {first = ["builtin"], speaks = "ui-venus"}
    """
    served = gateway(pair(url, url) + extra)
    assert {model.id: model.chat for model in served.openai.models.list()} == {
        **dict.fromkeys(["a", "b", "both", "nested"], "pass-through"),
        **dict.fromkeys(["close", "auto", "builtin", "tree", "default"]),
        "org/eyes": "ui-venus",
    }
    assert served.openai.models.retrieve("org/eyes").id == "org/eyes"


def test_a_model_given_at_the_start_is_the_default_and_keeps_its_query_to_itself(gateway, upstream):
    server = upstream(lambda request: "Hi")
    served = gateway(model=f"org/model@{server.url}?key=hush")
    for name in ("default", "org/model"):
        response = served.chat(name)
        assert text_of(response, False) == "Hi"
        assert response.headers["x-screenlore-model"] == f"org/model@{server.url}"
    assert "hush" not in served.http.get("/metrics").text


@both_ways
@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_it_fails_over_on_a_status(gateway, upstream, stream, status):
    served = gateway(pair(upstream([ServerReply("No", status=status)]).url, upstream([LONG]).url))
    response = served.chat("both", stream=stream)
    assert text_of(response, stream) == LONG
    assert response.headers["x-screenlore-model"] == "b"
    assert response.headers["x-screenlore-tried"] == "a=error, b=answered"


@both_ways
@pytest.mark.parametrize("fault", ["cut", "stall", "malformed", "error", "refused"])
def test_it_fails_over_on_a_fault_before_the_first_byte(gateway, upstream, stream, fault):
    # As a whole reply, since the scripted stream would begin well.
    faulty = ServerReply(LONG, fault=fault, headers={"Content-Type": "application/json"})
    first = f"http://127.0.0.1:{closed_port()}/v1" if fault == "refused" else upstream([faulty]).url
    served = gateway(pair(first, upstream(["Fine"]).url, ", timeout = 0.2" * (fault == "stall")))
    assert text_of(served.chat("both", stream=stream), stream) == "Fine"


@pytest.mark.parametrize("fault", ["cut", "stall", "malformed", "error"])
def test_a_fault_after_the_first_byte_ends_the_stream_as_an_error(gateway, upstream, fault):
    second = upstream(["Never"])
    first = upstream([ServerReply(LONG, fault=fault)])
    served = gateway(pair(first.url, second.url, ", timeout = 1.5" * (fault == "stall")))
    chunks = []
    with pytest.raises(openai.APIError, match=r"127\.0\.0\.1"):
        chunks.extend(served.chat("both", stream=True).parse())
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == LONG[: len(LONG) // 2]
    assert not second.requests
    eventually(lambda: served.metric("requests_total", status="502") == 1)


def test_a_refused_request_comes_back_as_it_is_without_the_key(gateway, upstream, monkeypatch):
    monkeypatch.setenv("A_KEY", "upstream-secret")
    first, second = upstream([ServerReply("Too long for upstream-secret", status=400)]), upstream(["Never"])
    with pytest.raises(openai.BadRequestError, match=r"Too long for \[key\]") as caught:
        gateway(pair(first.url, second.url, ', api_key_env = "A_KEY"')).chat("both")
    assert caught.value.response.headers["x-screenlore-tried"] == "a=refused"
    assert not second.requests


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_wrong_key_or_address_fails_over_as_it_does_in_a_route(gateway, upstream, status):
    served = gateway(pair(upstream([ServerReply(status=status)]).url, upstream(["From b"]).url))
    assert served.chat("both").headers["x-screenlore-tried"] == "a=error, b=answered"


def test_a_server_that_failed_rests_unless_it_is_the_last_hope(gateway, upstream):
    down = ServerReply(status=503)
    served = gateway(pair(upstream([down, "From a", "From a"]).url, upstream(["From b", "From b", down]).url))
    assert [served.chat("both").headers["x-screenlore-tried"] for _ in range(4)] == [
        "a=error, b=answered",
        "a=cooling down, b=answered",
        "a=cooling down, b=error, a=answered",
        "a=answered",
    ]


def test_one_callers_overlong_call_does_not_rest_a_server(gateway, upstream):
    overlong = ServerReply("the request exceeds the context size", status=500)  # as llama.cpp says it
    served = gateway(pair(upstream([overlong, "From a"]).url, upstream(["From b"]).url))
    assert [text_of(served.chat("both"), False) for _ in range(2)] == ["From b", "From a"]


def test_a_route_that_does_not_move_on_after_errors_does_not_here(gateway, upstream):
    second = upstream(["Never"])
    served = gateway(pair(upstream([ServerReply(status=503)]).url, second.url, "", ', next_on = ["absent"]'))
    with pytest.raises(openai.InternalServerError):
        served.chat("both")
    assert not second.requests


@pytest.mark.parametrize(("statuses", "ours"), [((429, 429), 429), ((500, 429), 502)])
def test_when_all_fail_the_error_says_why_each_did(gateway, upstream, statuses, ours):
    replies = [ServerReply("Busy", status=status, headers={"Retry-After": "7"}) for status in statuses]
    with pytest.raises(openai.APIStatusError, match=r"a: .*Busy.* b: .*Busy") as caught:
        gateway(pair(*(upstream([reply]).url for reply in replies))).chat("both")
    response = caught.value.response
    assert (response.status_code, response.headers["retry-after"]) == (ours, "7")
    assert response.headers["x-screenlore-tried"] == "a=error, b=error"


def test_a_time_out_is_504(gateway, upstream):
    with pytest.raises(openai.APIStatusError) as caught:
        gateway(single(upstream([ServerReply(LONG, fault="stall")]), ", timeout = 0.2")).chat("a")
    assert caught.value.status_code == 504


def test_a_server_that_does_not_stream_is_streamed_for(gateway, upstream):
    server = upstream([ServerReply("Hi", tool_calls=[("open", {})])])
    script = server._listener.script
    reply_to = script.reply_to
    script.reply_to = lambda request: (request.body.pop("stream"), reply_to(request))[1]
    served = gateway(single(server))
    first, last = served.chat("a", stream=True, stream_options={"include_usage": True}).parse()
    assert (first.choices[0].delta.content, first.choices[0].delta.tool_calls[0].index) == ("Hi", 0)
    assert last.usage.completion_tokens == 1


@both_ways
def test_a_caller_that_leaves_hangs_up_on_the_server(gateway, upstream, stream):
    server, second = upstream([ServerReply(LONG, fault="stall")]), upstream(["Never"])
    served = gateway(pair(server.url, second.url))
    if stream:
        with served.chat("both", stream=True).parse() as chunks:
            next(chunks)
    else:
        with pytest.raises(openai.APITimeoutError):
            served.chat("both", timeout=httpx2.Timeout(30, read=1))
    eventually(lambda: served.metric("requests_total", status="499") == 1)
    eventually(lambda: not server._listener.open)
    assert served.metric("requests_in_flight") == 0
    assert not second.requests


def test_overload_is_429_with_a_time_to_wait(gateway, upstream):
    release = threading.Event()
    server = upstream(lambda request: "Hi" * release.wait(60))
    served = gateway(single(server), max_requests=2)
    with ThreadPoolExecutor() as pool:
        held = [pool.submit(served.chat, "a") for _ in range(2)]
        eventually(lambda: len(server.requests) == 2)
        with pytest.raises(openai.RateLimitError) as caught:
            served.chat("a")
        release.set()
    assert caught.value.response.headers["retry-after"] == "1"
    assert [text_of(call.result(), False) for call in held] == ["Hi", "Hi"]
    eventually(lambda: served.metric("requests_in_flight") == 0)
    assert text_of(served.chat("a"), False) == "Hi"


def test_metrics_count_latency_tokens_cost_and_failovers(gateway, upstream):
    down, up = upstream([ServerReply(status=500)]), upstream(lambda request: "One two three")
    served = gateway(
        pair(up.url, down.url, ", input_price = 1e6, output_price = 1e7").replace('["a", "b"]', '["b", "a"]')
    )
    served.chat("both")
    list(served.chat("both", stream=True, stream_options={"include_usage": True}).parse())
    eventually(lambda: served.metric("request_seconds_count", model="both") == 2)
    assert served.metric("tokens_total", model="a", kind="prompt") == 4
    assert served.metric("tokens_total", model="a", kind="completion") == 6
    assert served.metric("cost_total", model="a") == pytest.approx(64)
    assert served.metric("failovers_total", model="both", member="b") == 2
