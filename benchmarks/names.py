"""Does each name in `screenlore.elements` find its own element alone, when it is asked as a step asks?

python -m benchmarks.names DATA [--every N]

DATA holds folders of screenshots, at any depth. Of ui-vision's, every Nth is taken.
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

import screenlore
from screenlore.core.images import load_image
from screenlore.query.listing import Listing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=10)
    options = parser.parse_args()
    model = screenlore.load_model("builtin")
    for name, step in (("linux-apps", 1), ("web-pages", 1), ("ui-vision", options.every)):
        paths = sorted(path for path in (options.data / name).rglob("*") if path.suffix in (".png", ".jpeg"))
        counts, seconds = Counter(), []
        for path in paths[::step]:
            image, began = load_image(path), time.perf_counter()
            listed = screenlore.elements(image)
            seconds.append(time.perf_counter() - began)
            counts["seen"] += len(Listing(model.scene(image, None, ())).elements)
            for element in listed:
                answer = model.answer(screenlore.Locate(image, element.name, exact=True))
                is_right = answer.status == "found" and element.box.grown(2).contains(answer.point)
                counts.update(listed=1, right=is_right)
                if not is_right:
                    print(f"  {path.name}: {element} is {answer.status}")
        print(
            f"{name}: {counts['right']} of {counts['listed']} names are right, on {len(seconds)} screens; "
            f"{counts['seen'] - counts['listed']} elements have none; "
            f"a list takes {statistics.median(seconds):.1f} s (median), and {max(seconds):.1f} s at most",
            flush=True,
        )


if __name__ == "__main__":
    main()
