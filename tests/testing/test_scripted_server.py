"""The scripted server, as the official client sees it."""

import openai
import pytest

from screenlore.testing import ScriptedServer, ServerReply

MESSAGES = [{"role": "user", "content": "Hello there"}]


def client_of(server):
    return openai.OpenAI(base_url=server.url, api_key="unused", max_retries=0)


def test_the_official_client_can_talk_to_it():
    replies = ["One.", "A reply of several chunks, 你好.", ServerReply(tool_calls=[("click", {"x": 1})])]
    with ScriptedServer(replies, models=["a"]) as server, client_of(server) as client:
        whole = client.chat.completions.create(model="a", messages=MESSAGES)
        chunks = list(client.chat.completions.create(model="a", messages=MESSAGES, stream=True))
        called = client.chat.completions.create(model="a", messages=MESSAGES)
        listed = [model.id for model in client.models.list()]

    assert (whole.choices[0].message.content, whole.usage.prompt_tokens) == ("One.", 2)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == replies[1]
    assert called.choices[0].message.tool_calls[0].function.arguments == '{"x": 1}'
    assert listed == ["a"]
    assert [request.text for request in server.requests] == ["Hello there"] * 3


def test_an_error_and_a_spent_script_reach_the_client():
    with ScriptedServer([ServerReply("slow down", status=429)]) as server, client_of(server) as client:
        with pytest.raises(openai.RateLimitError, match="slow down"):
            client.chat.completions.create(model="a", messages=MESSAGES)
        with pytest.raises(openai.BadRequestError, match="no reply left"):
            client.chat.completions.create(model="a", messages=MESSAGES)


def test_a_closed_server_drops_the_connections_that_were_kept():
    with ScriptedServer(lambda request: "ok") as server, client_of(server) as client:
        client.chat.completions.create(model="a", messages=MESSAGES)
        server.close()

        with pytest.raises(openai.APIConnectionError):
            client.chat.completions.create(model="a", messages=MESSAGES)
