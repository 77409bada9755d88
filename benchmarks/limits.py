"""Refusals and growth: python -m benchmarks.limits [past|growth] [--only WORD]

past    Input past each limit, through the command line in a process of its own with 2 GB of address space.
        It must end in a short error. Times are of the whole process, start-up included.
growth  Each reader on input of a usual size and of ten times that: CPU time, and added memory.

Linux only.
"""

import argparse
import http.client
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

import screenlore
from screenlore.core.images import load_image
from screenlore.core.yaml_text import read_yaml
from screenlore.testing import ScriptedServer

CAP = 2 * 10**9
FIND = ["find", "dot.png", "Save"]


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def hollow(name, size):
    with Path(name).open("wb") as stream:
        stream.truncate(size)
    return name


def png_claiming(side):
    data = Path("dot.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return write("huge.png", data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def tree(rows):
    def row(n):
        cells = [("cell", f"INV-{n}", 0), ("cell", "Open", 100), ("button", "Pay", 200)]
        children = [{"role": r, "name": name, "box": [x, 9 * n, x + 90, 9 * n + 8]} for r, name, x in cells]
        return {"role": "row", "box": [0, 9 * n, 300, 9 * n + 8], "children": children}

    return write("tree.json", json.dumps({"roots": list(map(row, range(rows)))}))


def routes(count, members):
    lines = [f"routes.r{n}.first = {json.dumps(members(n))}" for n in range(count)]
    return ["models", "--config", write("a.toml", "\n".join([*lines, f'routes.r{count}.zoom = "tree"']))]


def aliases():
    lines = [f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]" for n in range(20)]
    return "\n".join(["a0: &a0 x", *lines])


def past_limits(url):
    return {
        "100 million pixels": lambda: ["read", png_claiming(10_000)],
        "10 billion pixels": lambda: ["read", png_claiming(100_000)],
        "an image of 4 GiB": lambda: ["read", hollow("a.png", 2**32)],
        "a flow of 4 GiB": lambda: ["run", hollow("a.yaml", 2**32)],
        "YAML a million deep": lambda: ["run", write("a.yaml", "[" * 10**6)],
        "YAML aliases, 9^20 values": lambda: ["run", write("a.yaml", aliases())],
        "YAML aliases, 50 GB of text": lambda: [
            "run",
            write("a.yaml", f"a: &a {'x' * 10**6}\nb: [{'*a,' * 50_000}]"),
        ],
        "YAML of 5 million values": lambda: ["run", write("a.yaml", "[" + "a, " * 5 * 10**6 + "]")],
        "a configuration of 4 GiB": lambda: ["models", "--config", hollow("a.toml", 2**32)],
        "a key of 400,000 parts": lambda: ["models", "--config", write("a.toml", "a." * 400_000 + "a = 1")],
        "routes 10,000 deep": lambda: routes(10_000, lambda n: [f"r{n + 1}"]),
        "routes in a cycle": lambda: routes(9, lambda n: [f"r{(n + 1) % 9}"]),
        "routes of 9^15 members": lambda: routes(15, lambda n: [f"r{n + 1}"] * 9),
        "a tree of 160,000 nodes": lambda: [*FIND, "-m", "tree", "--tree", tree(40_000)],
        "a tree a million deep": lambda: [*FIND, "--tree", write("a.json", '{"roots":' + "[" * 10**6)],
        "a query of 100,000 characters": lambda: ["find", "dot.png", "a" * 100_000],
        "a reply of 3 million characters": lambda: [
            *FIND,
            "--config",
            write("a.toml", f'default = "m"\nmodels.m = {{id = "a@{url}", stream = false}}'),
        ],
        "the same, 16 characters an event": lambda: [*FIND, "-m", f"a@{url}"],
        "recorded replies of 4 GiB": lambda: [*FIND, "-m", f"replay:{hollow('a.jsonl', 2**32)}"],
        "a recorded line of 500 MB": lambda: [*FIND, "-m", f"replay:{hollow('a.jsonl', 500 * 10**6)}"],
    }


def capped(*arguments):
    started = time.perf_counter()
    with subprocess.Popen(
        ["prlimit", f"--as={CAP}", sys.executable, *arguments], stderr=subprocess.PIPE, text=True
    ) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return os.waitstatus_to_exitcode(status), said, seconds, cpu


def past(only):
    with ScriptedServer(lambda request: "a" * 3 * 10**6) as server:
        for name, make in past_limits(server.url).items():
            if only in name:
                code, said, seconds, cpu = capped("-m", "screenlore", *make())
                is_refusal = code in (2, 3) and len(said.splitlines()) <= 2 and "enough memory" not in said
                verdict = "refused" if is_refusal else f"EXIT {code}"
                print(
                    f"{name:32} {verdict:8} {seconds:5.2f} s ({cpu:.2f} of CPU)  {said[7:90]!r}", flush=True
                )
    body(only)


def body(only):
    """The gateway is up already, so this is the time from the first byte to the refusal."""
    if only not in (name := "a request of 4 GiB"):
        return
    command = ["prlimit", f"--as={CAP}", sys.executable, "-m", "screenlore", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as gateway:
        try:
            connection = http.client.HTTPConnection(
                json.loads(gateway.stdout.readline())["url"].split("/")[2]
            )
            connection.request("GET", "/health")
            connection.getresponse().read()
            started = time.perf_counter()
            connection.request("POST", "/v1/read", b"{", {"Content-Length": str(2**32)})
            print(f"{name:32} {connection.getresponse().status:<8} {time.perf_counter() - started:5.2f} s")
        finally:
            gateway.kill()


def image(times):
    noise = np.random.default_rng(0).integers(0, 256, (90, 1920, 4), np.uint8)
    Image.fromarray(np.tile(noise, (12 * times, 1, 1))).save("a.png", compress_level=1)


def flow(times):
    write("a.yaml", "steps:\n" + "  - type: {into: Note, text: Hello}\n" * 1000 * times)


def configuration(times):
    write(
        "a.toml", "".join(f'[models.m{n}]\nid = "a"\nurl = "http://localhost/"\n' for n in range(100 * times))
    )


def reply(times):
    lines = [{"bbox_2d": [0, n / 4, 90, n / 4 + 0.2], "text": f"Line {n}"} for n in range(400 * times)]
    write("a.jsonl", json.dumps({"id": 1, "raw": json.dumps(lines)}))


def recording(times):
    write("a.jsonl", "".join(f'{{"id": {n}, "raw": "[]"}}\n' for n in range(10_000 * times)))


def replayed():
    screenlore.load_model("replay:a.jsonl#generic").answer(
        screenlore.Read(load_image("dot.png"), case_id="1")
    )


GROWTH = {
    "an RGBA image of 1920 x 1080": (image, lambda: load_image("a.png")),
    "YAML of 1,000 steps": (flow, lambda: read_yaml(Path("a.yaml"), "flow")),
    "a configuration of 100 models": (configuration, lambda: screenlore.load_model("m0", config="a.toml")),
    "a find in a tree of 2,000 nodes": (
        lambda times: tree(500 * times),
        lambda: screenlore.find("dot.png", "Pay right of INV-7", model="tree", tree="tree.json"),
    ),
    "a reply of 400 lines of text": (reply, replayed),
    "10,000 recorded replies": (recording, replayed),
}


def measure(name):
    import screenlore.models.builtin
    import screenlore.models.catalog
    import screenlore.models.runtimes.served
    import screenlore.verbs.images  # noqa: F401

    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    resident, started = psutil.Process().memory_info().rss, time.process_time()
    GROWTH[name][1]()
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    print(time.process_time() - started, (peak - resident) / 2**20, file=sys.stderr)


def growth(only):
    for name, (make, _) in GROWTH.items():
        if only in name:
            figures = []
            for times in (1, 10):
                make(times)
                figures.append(list(map(float, capped(__file__, "--measure", name)[1].split())))
            (seconds, memory), (more_seconds, more_memory) = figures
            print(
                f"{name:32} {seconds:5.2f} s, {memory:4.0f} MiB; ten times that {more_seconds:5.2f} s "
                f"({more_seconds / seconds:4.1f} times), {more_memory:4.0f} MiB",
                flush=True,
            )


def main():
    rows = {"past": past, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("row", nargs="?", choices=rows)
    parser.add_argument("--only", default="", metavar="WORD")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(options.measure)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Image.new("RGB", (300, 300)).save("dot.png")
        for row in [options.row] if options.row else rows:
            rows[row](options.only)
    return None


if __name__ == "__main__":
    main()
