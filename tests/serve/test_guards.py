import json
import os
import re
import signal
import socket
import subprocess
import sys

import httpx2
import openai
import pytest

from screenlore.serve.gateway.app import access_for
from screenlore.serve.web import peers
from tests.conftest import ROOT
from tests.support.servers import data_url


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "Proxy.example"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "elsewhere.example"}, 403),
        ({"Host": "localhost.elsewhere.example"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Host": "[oops"}, 403),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:10"}, 403),
    ],
)
def test_host_and_origin_are_checked(gateway, headers, status):
    served = gateway(allowed_hosts=["proxy.example"])
    assert served.http.get("/v1/models", headers=headers).status_code == status


def test_an_address_other_than_loopback_is_refused_without_a_key(cli):
    outcome = cli("serve", "--host", "192.0.2.1")
    assert outcome.code == 2
    assert "needs a key" in outcome.err
    assert "is not set" in cli("serve", "--api-key-env", "NO_SUCH_VARIABLE").err


def test_on_another_address_callers_may_use_any_ip_but_no_strange_name(monkeypatch):
    monkeypatch.setenv("SCREENLORE_API_KEY", "sesame")
    access = access_for("0.0.0.0", None, (), 1)
    assert access.knows("192.0.2.1:8700")
    assert access.knows(socket.gethostname())
    assert not access.knows("elsewhere.example")


def test_a_key_guards_all_but_health_and_the_description(gateway, monkeypatch):
    monkeypatch.setenv("SCREENLORE_API_KEY", "sesame")
    served = gateway()
    with pytest.raises(openai.AuthenticationError):
        served.openai.models.list()
    assert served.openai.with_options(api_key="sesame").models.list().data
    statuses = {path: served.http.get(path).status_code for path in ("/metrics", "/health", "/docs")}
    assert statuses == {"/metrics": 401, "/health": 200, "/docs": 200}
    assert served.http.get("/openapi.json").json()["security"] == [{"key": []}]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs root, to call as another user")
@pytest.mark.parametrize(("key", "statuses"), [("", "401 200"), ("sesame", "200 200")])
def test_another_user_of_the_machine_needs_a_key(gateway, monkeypatch, key, statuses):
    monkeypatch.setenv("SCREENLORE_API_KEY", key)
    caller = f"""
import encodings.idna, http.client, os
os.setuid(65534)
connection = http.client.HTTPConnection("127.0.0.1", {gateway().http.base_url.port})
for path in "/v1/models", "/metrics":
    connection.request("GET", path, headers={{"Authorization": "Bearer sesame"}})
    with connection.getresponse() as response:
        print(response.status, response.read()[:0].decode(), end="")"""
    assert subprocess.check_output([sys.executable, "-c", caller], text=True).strip() == statuses


@pytest.mark.parametrize("is_own", [peers.is_own, peers._held_by_own_process])
def test_a_caller_that_has_hung_up_is_nobodys(is_own):
    with socket.create_server(("127.0.0.1", 0)) as server:
        caller = socket.create_connection(server.getsockname())
        connection, address = server.accept()
        with connection:
            with caller:
                assert is_own(address, server.getsockname())
            assert not is_own(address, server.getsockname())


def test_a_taken_port_is_a_short_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("serve", "--port", taken.getsockname()[1])
    assert outcome.code == 2
    assert "--port" in outcome.err


def test_a_caller_cannot_spell_a_model_of_its_own(gateway, upstream, dialog, tmp_path):
    server, served = upstream(["Never"]), gateway()
    for spelled in (f"model@{server.url}", f"replay:{tmp_path}/replies.jsonl", f"hf:{tmp_path}", "builtin#x"):
        with pytest.raises(openai.NotFoundError):
            served.chat(spelled)
        body = {"image": data_url(dialog), "model": spelled}
        assert served.http.post("/v1/read", json=body).status_code == 404
    assert not server.connections
    assert served.metric("requests_total", model="") == served.metric("requests_total") > 0


def test_no_address_is_fetched_and_no_path_opened(gateway, upstream, dialog, tmp_path):
    server, images = upstream(lambda request: "Seen"), upstream([])
    served = gateway(f'models.a = {{id = "a", url = "{server.url}"}}')
    dialog.save(path := tmp_path / "dialog.png")
    for source in (f"{images.url}/dialog.png", str(path), path.as_uri(), path.name):
        reply = served.http.post("/v1/read", json={"image": source})
        assert (reply.status_code, reply.json()["error"]["kind"]) == (400, "input")
        ways = {
            "image_url": {"url": source},
            "image": source,
            "video": [source],
            "input_audio": {"data": source},
        }
        for kind, way in ways.items():
            with pytest.raises(openai.BadRequestError, match="none is opened"):
                served.chat("a", [{"type": kind, kind: way}])
    assert (
        served.http.post("/v1/read", json={"image": data_url(dialog), "tree": str(path)}).status_code == 400
    )
    assert (images.connections, server.requests) == (0, [])
    parts = [
        {"type": "image_url", "image_url": {"url": data_url(dialog)}},
        {"type": "text", "text": images.url},
    ]
    served.chat("a", parts)
    assert server.requests[0].body["messages"][0]["content"] == parts


def test_a_body_past_the_cap_is_413_whether_or_not_it_states_its_length(gateway):
    served = gateway(max_body_bytes=1000)
    body = json.dumps({"image": "A" * 2000}).encode()
    for content in (body, iter([body[:900], body[900:]])):
        reply = served.http.post("/v1/read", content=content, headers={"Content-Type": "application/json"})
        assert (reply.status_code, reply.json()["error"]["kind"]) == (413, "input")


@pytest.mark.parametrize(
    ("content", "kind", "status", "words"),
    [
        ('{"image": ""}', "text/plain", 415, "application/json"),
        ('{"image": ', "application/json", 400, "not JSON"),
        ("[" * 100_000, "application/json", 400, "parsing the body"),
        ("[]", "application/json", 400, "The body"),
        ('{"image": "", "qeury": "Save"}', "application/json", 400, "Did you mean 'query'?"),
        ('{"image": "AAAA", "query": "Save"}', "application/json", 400, "not an image"),
        ('{"image": "\\ud800", "query": "\\ud800", "model": "\\ud800"}', "application/json", 400, "query"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_bodies_get_a_reason(gateway, content, kind, status, words):
    reply = gateway().http.post("/v1/find", content=content, headers={"Content-Type": kind})
    assert reply.status_code == status
    assert words in reply.json()["error"]["message"]


def test_the_command_prints_its_address_serves_and_stops():
    command = [sys.executable, "-m", "screenlore", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            assert httpx2.get(f"{url}/models", trust_env=False, timeout=60).json()["object"] == "list"
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.communicate() == ("", "")
        assert process.returncode == 130


def test_the_manuals_configuration_serves_as_it_says(gateway):
    manual = (ROOT / "docs" / "serving.md").read_text("utf-8")
    models = gateway(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]).openai.models
    assert (models.retrieve("steady").chat, models.retrieve("eyes").chat) == ("pass-through", "ui-venus")
