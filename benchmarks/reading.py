"""How fast the builtin model finds and reads, beside stock RapidOCR on the same screens in the same run.

python -m benchmarks.reading DATA [--every N]

Both have their weights loaded. Caches are emptied before each new screen.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import median

from PIL import ImageDraw

from benchmarks.ocr_peer import StockOcr
from screenlore.core.images import Picture, load_image
from screenlore.core.requests import Locate, Read
from screenlore.models.builtin import BuiltinModel
from screenlore.vision.memo import forget_all


def screens(data):
    """Each screenshot, with its first text target."""
    targets = {}
    for file in sorted((data / "linux-apps/annotations").glob("*.json")):
        for case in json.loads(file.read_text()):
            if case["ui_type"] == "text":
                targets.setdefault(data / "linux-apps/images" / case["img_filename"], case["instruction"])
    for file in sorted((data / "web-pages").glob("*/element-snapshot.json")):
        texts = (node["content"] for node in json.loads(file.read_text()) if node["nodeType"] == "TEXT Node")
        targets[file.with_name("input.png")] = next(texts)
    return list(targets.items())


def with_toast(picture):
    image = picture.to_pil()
    draw = ImageDraw.Draw(image)
    draw.rectangle((40, image.height - 80, 240, image.height - 40), fill="#323232")
    draw.text((56, image.height - 69), "Payment 4417 failed", fill="white", font_size=15)
    return load_image(image)


def seconds(model, request, *, is_new=True):
    if is_new:
        forget_all()
    started = time.perf_counter()
    model.answer(request)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth screen")
    options = parser.parse_args()
    ours, peer = BuiltinModel(), StockOcr()
    chosen = screens(options.data)[:: options.every]
    for model in (ours, peer):
        model.answer(Read(load_image(options.data / "web-pages/online_order/input.png")))

    times = {"find on a new screen": [], "read of a new screen": [], "read after a small change": []}
    stock = []
    for path, target in chosen:
        pixels = load_image(path).pixels
        # The peer reads the whole screen for each of the three; its matching takes under a millisecond.
        stock.append(seconds(peer, Locate(Picture(pixels), target)))
        time.sleep(0.3)  # its threads spin for a while after it returns
        times["find on a new screen"].append(seconds(ours, Locate(Picture(pixels), target)))
        times["read of a new screen"].append(seconds(ours, Read(Picture(pixels))))
        times["read after a small change"].append(
            seconds(ours, Read(with_toast(Picture(pixels))), is_new=False)
        )
    print(f"rapidocr, {len(stock)} screens: mean {sum(stock) / len(stock):.2f} s")
    for title, taken in times.items():
        ratios = [theirs / own for theirs, own in zip(stock, taken, strict=True)]
        print(
            f"{title}: mean {sum(taken) / len(taken):.3f} s, {sum(stock) / sum(taken):.1f} times faster "
            f"(by screen: median {median(ratios):.1f}, least {min(ratios):.1f})"
        )


if __name__ == "__main__":
    main()
