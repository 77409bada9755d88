"""What a call to a served model costs on our side, for a 1080p image, beside the official OpenAI client.

    python -m benchmarks.model_overhead [SCREENSHOT ...]

The server is a scripted one on loopback, in this process, so wall times include its work. Noise, which
PNG cannot compress, is always measured too, as the worst case.
"""

import argparse
import base64
import time

import numpy as np
import openai
from PIL import Image

import screenlore
from screenlore.core.images import Picture, load_image
from screenlore.models.runtimes.wire import data_url
from screenlore.testing import ScriptedServer

MODEL = "inclusionAI/UI-Venus-1.5-2B"
ROW = "  {:11}median {:6.1f} ms, p95 {:6.1f} ms, CPU {:6.1f} ms"
SIZE = (1920, 1080)


def milliseconds(action):
    """By the wall clock, and of this thread's CPU time, which leaves out the server's."""
    wall, cpu = time.perf_counter(), time.thread_time()
    action()
    return (time.perf_counter() - wall) * 1000, (time.thread_time() - cpu) * 1000


def measure(pixels, server, client, rounds):
    spelling = f"{MODEL}@{server.url}"
    sizing = screenlore.load_model(spelling).dialect.sizing
    picture = Picture(pixels)

    def ours():
        assert screenlore.find(picture, "Save button", model=spelling)

    def theirs():
        url = "data:image/png;base64," + base64.b64encode(sizing.resized(picture).to_png()).decode()
        content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": "Save button"}]
        messages = [{"role": "user", "content": content}]
        return milliseconds(
            lambda: list(client.chat.completions.create(model=MODEL, messages=messages, stream=True))
        )

    times = {"resize": [], "encode": [], "screenlore": [], "openai": []}
    for round_ in range(rounds):
        if round_ % 10 == 0:
            picture = Picture(pixels)
            times["resize"].append(milliseconds(lambda picture=picture: sizing.resized(picture)))
            times["encode"].append(milliseconds(lambda picture=picture: data_url(sizing.resized(picture))))
        times["screenlore"].append(milliseconds(ours))
        times["openai"].append(theirs())
        server.requests.clear()
    return len(sizing.resized(picture).to_png()), times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("screenshots", nargs="*")
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    images = {
        path: np.asarray(load_image(path).to_pil().resize(SIZE, Image.Resampling.LANCZOS))
        for path in options.screenshots
    }
    images["noise"] = np.random.default_rng(0).integers(0, 256, (*SIZE[::-1], 3), np.uint8)
    with ScriptedServer(lambda request: "[412,87]") as server:
        client = openai.OpenAI(base_url=server.url, api_key="unused")
        for name, pixels in images.items():
            size, times = measure(pixels, server, client, options.rounds)
            print(f"{name}, {size / 1000:.0f} kB as PNG")
            for step, pairs in times.items():
                wall, cpu = np.transpose(pairs)
                print(ROW.format(step, np.median(wall), np.percentile(wall, 95), np.median(cpu)))


if __name__ == "__main__":
    main()
