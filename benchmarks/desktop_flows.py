"""How often the Mousepad and Galculator flows pass, each run as a command on a new virtual desktop."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.desktop import ROOT, VirtualDesktop

APPS = ("mousepad", "galculator")
NOTE = "Příliš žluťoučký kůň, déjà vu\n你好，世界\n"


def run_once(app: str, scale: int, out: Path) -> tuple[str | None, float]:
    """What went wrong, if anything, and the seconds that the command took."""
    with VirtualDesktop((1920, 1080)) as desktop:
        note = desktop.home / "note.txt"
        flow = ROOT / "examples" / "desktop" / f"{app}.yaml"
        command = [sys.executable, "-m", "screenlore", "run", flow, "--allow-launch", "--json", "--out", out]
        began = time.monotonic()
        ran = subprocess.run(
            [*command, "--var", f"file={note}"],
            env=desktop.env | {"GDK_SCALE": str(scale)},
            capture_output=True,
        )
        seconds = time.monotonic() - began
        if ran.returncode:
            return json.loads(ran.stdout)["error"]["message"], seconds
        if app == "mousepad" and not (note.exists() and note.read_text("utf-8") == NOTE):
            return "The file on disk is wrong.", seconds
    return None, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--app", choices=APPS, action="append")
    parser.add_argument("--scale", type=int, action="append")
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="screenlore-desktop-"))
    for app in arguments.app or APPS:
        for scale in arguments.scale or (1, 2):
            results = []
            for number in range(arguments.runs):
                results.append(run_once(app, scale, out := folder / f"{app}-{scale}-{number}"))
                if failure := results[-1][0]:
                    print(f"{failure}\n  {out}", flush=True)
            passed = sum(failure is None for failure, _ in results)
            median = statistics.median(seconds for _, seconds in results)
            print(f"{app}, scale {scale}: {passed}/{len(results)} passed; median {median:.1f} s", flush=True)


if __name__ == "__main__":
    main()
