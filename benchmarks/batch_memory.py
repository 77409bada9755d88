"""Peak memory of `batch` as the folder grows: python -m benchmarks.batch_memory"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image


def measure(files, folder):
    """Replies are replayed, so that what is measured is the batch and not a model."""
    image, replies = folder / "image.png", folder / "replies.jsonl"
    Image.new("RGB", (64, 48), "white").save(image)
    recording = {**os.environ, "SCREENLORE_RECORD": str(replies)}
    subprocess.run(
        [sys.executable, "-m", "screenlore", "find", image, "Save"], env=recording, capture_output=True
    )
    for number in range(files):
        path = folder / "in" / f"{number // 5000}" / f"{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(image.read_bytes())
    arguments = ["batch", "find", folder / "in", "Save", "-o", folder / "out", "--format", "coco", "--json"]
    for run in ("first run", "resumed"):
        command = [sys.executable, "-m", "screenlore", *arguments, "--model", f"replay:{replies}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            summary = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        print(
            f"{summary['total']:>7,} files, {run}: {usage.ru_maxrss / 1024:.0f} MB, "
            f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {summary['errors']} failed"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=int, nargs="*", default=[1000, 100_000])
    for count in parser.parse_args().files:
        with tempfile.TemporaryDirectory() as temporary:
            measure(count, Path(temporary))
