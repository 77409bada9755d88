"""What does the gateway add to a call, and what does it lose?

    python -m benchmarks.gateway [--row overhead|failover|ocr] [--litellm PROGRAM]

overhead  One client sends a text request in turn straight to a server and through each gateway.
failover  64 clients send 10,000 requests, every other one streamed, to a `first` route of two servers. The
          first server is killed (SIGKILL) a third of the way through, and started again at half.
          Nobody retries.
ocr       Chat latency while the gateway reads a dense screenshot, a new one each time.

Servers are stand-ins that echo the request at once (after 20 ms, in the failover row). They, the gateway and
the clients are separate processes on loopback. PROGRAM is `litellm`, from an environment of its own.
"""

import argparse
import asyncio
import base64
import http.client
import io
import itertools
import json
import os
import random
import secrets
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from PIL import Image, ImageDraw, ImageFont

from tests.support.browser import closed_port

KEY = f"sk-{secrets.token_hex(32)}"  # Both gateways check it.
HEADERS = {"Content-Type": "application/json", "Authorization": f"Bearer {KEY}"}
USAGE = {"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 12}
_WARM_UP = 100


def run_upstream(port, delay):
    from starlette.requests import Request
    from starlette.responses import Response

    from screenlore.serve.web.listener import Listener

    async def echo(scope, receive, send):
        if scope["type"] != "http":
            return
        if scope["method"] != "POST":
            await Response(status_code=404)(scope, receive, send)
            return
        request = await Request(scope, receive).json()
        if delay:
            await asyncio.sleep(delay)
        message = {"role": "assistant", "content": request["messages"][0]["content"]}
        head = {"id": "echo", "created": 0, "model": "echo", "usage": USAGE}
        kind, holder = (
            ("chat.completion.chunk", "delta") if request.get("stream") else ("chat.completion", "message")
        )
        choices = [{"index": 0, holder: message, "finish_reason": "stop"}]
        body = json.dumps({**head, "object": kind, "choices": choices})
        body = f"data: {body}\n\ndata: [DONE]\n\n" if request.get("stream") else body
        media_type = b"text/event-stream" if request.get("stream") else b"application/json"
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", media_type)]})
        await send({"type": "http.response.body", "body": body.encode()})

    Listener(echo, "127.0.0.1", port).run()


class Caller:
    """One kept connection. The standard library's client, since it costs the two cores least."""

    def __init__(self, port):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def post(self, path, body):
        self.connection.request("POST", path, json.dumps(body).encode(), HEADERS)
        response = self.connection.getresponse()
        return response, response.read().decode()

    def chat(self, words="Say hello.", stream=False):
        """Seconds taken, and who answered: None unless the reply is whole and holds this call's own words."""
        body = {"model": "both", "messages": [{"role": "user", "content": words}], "stream": stream}
        started = time.perf_counter()
        try:
            response, text = self.post("/v1/chat/completions", body)
        except (OSError, http.client.HTTPException):
            self.connection.close()
            return time.perf_counter() - started, None
        seconds = time.perf_counter() - started
        is_whole = response.status == 200 and json.dumps(words) in text and (not stream or "[DONE]" in text)
        return seconds, response.getheader("x-screenlore-model", "server") if is_whole else None


@contextmanager
def started(command, port, **options):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options) as process:
        try:
            deadline = time.monotonic() + 300
            while not Caller(port).chat()[1]:
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{command[0]} did not start.")
                time.sleep(0.1)
            yield process
        finally:
            process.kill()


def upstream(port, delay=0.0):
    return started([sys.executable, "-m", "benchmarks.gateway", "--upstream", port, delay], port)


def gateway(port, folder, first, second):
    (path := folder / "screenlore.toml").write_text(f"""
        models.a = {{id = "echo", url = "http://127.0.0.1:{first}/v1"}}
        models.b = {{id = "echo", url = "http://127.0.0.1:{second}/v1"}}
        routes.both = {{first = ["a", "b"], cooldown = 1}}
    """)
    command = [sys.executable, "-m", "screenlore", "serve", "--port", port, "--config", path, "--json"]
    return started(command, port, env={**os.environ, "SCREENLORE_API_KEY": KEY})


def litellm(program, port, folder, first):
    served = {"model": "openai/echo", "api_base": f"http://127.0.0.1:{first}/v1", "api_key": "none"}
    (path := folder / "litellm.yaml").write_text(
        json.dumps({"model_list": [{"model_name": "both", "litellm_params": served}]})
    )
    command = [program, "--config", path, "--host", "127.0.0.1", "--port", port]
    # It would otherwise download each of these.
    lists = (
        "MODEL_COST_MAP",
        "ANTHROPIC_BETA_HEADERS",
        "AUTOROUTER_PRESETS",
        "BLOG_POSTS",
        "POLICY_TEMPLATES",
    )
    offline = {f"LITELLM_LOCAL_{name}": "True" for name in lists}
    # Anything else that it might fetch goes to a proxy that is not there.
    nowhere = f"http://127.0.0.1:{closed_port()}"
    for name, value in {"http_proxy": nowhere, "https_proxy": nowhere, "no_proxy": "127.0.0.1"}.items():
        offline |= {name: value, name.upper(): value}
    return started(
        command, port, env={**os.environ, **offline, "LITELLM_LOG": "ERROR", "LITELLM_MASTER_KEY": KEY}
    )


def spread(seconds):
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return f"median {cuts[49] * 1000:6.2f} ms   p99 {cuts[98] * 1000:6.2f} ms"


def overhead(stack, folder, options):
    ports = {"direct": closed_port()}
    stack.enter_context(upstream(direct := ports["direct"]))
    stack.enter_context(gateway(ports.setdefault("screenlore", closed_port()), folder, direct, direct))
    if options.litellm:
        stack.enter_context(
            litellm(options.litellm, ports.setdefault("litellm", closed_port()), folder, direct)
        )
    callers = {name: Caller(port) for name, port in ports.items()}
    turns = range(_WARM_UP + options.requests // 10)
    for stream in (False, True):
        rounds = [{name: caller.chat(stream=stream) for name, caller in callers.items()} for _ in turns]
        assert all(answerer for calls in rounds for _, answerer in calls.values())
        times = {name: [calls[name][0] for calls in rounds[_WARM_UP:]] for name in callers}
        for name, seconds in times.items():
            added = (statistics.median(seconds) - statistics.median(times["direct"])) * 1000
            print(f"{'streamed' if stream else 'whole':9}{name:11}{spread(seconds)}   added {added:5.2f} ms")


def failover(stack, folder, options):
    first, second, port = closed_port(), closed_port(), closed_port()
    victim = stack.enter_context(upstream(first, 0.02))
    stack.enter_context(upstream(second, 0.02))
    process = psutil.Process(stack.enter_context(gateway(port, folder, first, second)).pid)
    numbers, results, memory = itertools.count(), [], []

    def client():
        caller = Caller(port)
        while (number := next(numbers)) < options.requests:
            results.append(caller.chat(f"Request {number}.", stream=bool(number % 2)))
            if (number + 1) % (options.requests // 10) == 0:
                memory.append(round(process.memory_info().rss / 2**20, 1))

    began, cpu_before = time.perf_counter(), sum(process.cpu_times()[:2])
    with ThreadPoolExecutor(64) as pool:
        clients = [pool.submit(client) for _ in range(64)]
        while len(results) < options.requests // 3:
            time.sleep(0.01)
        victim.kill()
        victim.wait()
        killed_at = len(results)
        while len(results) < options.requests // 2:
            time.sleep(0.01)
        stack.enter_context(upstream(first, 0.02))
        back_at = len(results)
    for each in clients:
        each.result()
    seconds, answerers = zip(*results, strict=True)
    rate = len(results) / (time.perf_counter() - began)
    print(f"lost {answerers.count(None)} of {len(results)}; {rate:.0f} a second")
    print(f"{spread(seconds)}; killed after {killed_at}, back after {back_at}")
    print(f"answered by {dict(Counter(answerers))}; since it was back, {dict(Counter(answerers[back_at:]))}")
    cpu = (sum(process.cpu_times()[:2]) - cpu_before) / len(results)
    print(f"the gateway's CPU time: {cpu * 1000:.2f} ms a request")
    print("the gateway's resident MiB at each tenth:", *memory)


def dense_screenshot(seed):
    chance, image, font = (
        random.Random(seed),
        Image.new("RGB", (1920, 1080), "white"),
        ImageFont.load_default(14),
    )
    for x, y in itertools.product(range(20, 1900, 320), range(10, 1060, 24)):
        ImageDraw.Draw(image).text((x, y), f"Invoice {chance.randrange(10**6)} is open", "black", font)
    image.save(buffer := io.BytesIO(), "PNG")
    return base64.b64encode(buffer.getvalue()).decode()


def ocr(stack, folder, options):
    first, port = closed_port(), closed_port()
    stack.enter_context(upstream(first))
    stack.enter_context(gateway(port, folder, first, first))
    caller, reader, images, reads = Caller(port), Caller(port), list(map(dense_screenshot, range(5))), []

    def read(images):
        for image in images:
            reads.append(json.loads(reader.post("/v1/read", {"image": image})[1])["seconds"])

    def chat_while(busy):
        seconds = []
        while busy():
            time.sleep(0.01)
            taken, answerer = caller.chat()
            assert answerer
            seconds.append(taken)
        return f"{spread(seconds)}   longest {max(seconds) * 1000:4.0f} ms   of {len(seconds)}"

    until = time.monotonic() + 3
    print("idle               ", chat_while(lambda: time.monotonic() < until))
    for name, batch in (("the first OCR call ", images[:1]), ("later OCR calls    ", images[1:])):
        (thread := threading.Thread(target=read, args=(batch,))).start()
        print(name, chat_while(thread.is_alive))
    print("seconds of each OCR call:", *reads)


ROWS = {"overhead": overhead, "failover": failover, "ocr": ocr}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--row", choices=ROWS, action="append")
    parser.add_argument("--requests", type=int, default=10_000, help="overhead sends a tenth of them")
    parser.add_argument("--litellm", metavar="PROGRAM")
    parser.add_argument("--upstream", nargs=2, type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.upstream:
        return run_upstream(int(options.upstream[0]), options.upstream[1])
    for row in options.row or ROWS:
        print(f"\n{row}")
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            ROWS[row](stack, Path(folder), options)
    return None


if __name__ == "__main__":
    main()
