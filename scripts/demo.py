"""Print and run real screenlore commands on the examples."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

PROGRAM = os.path.relpath(Path(sys.executable).with_name("screenlore"))
OUT = Path("screenlore-runs/demo")


def show(why: str, *arguments: object, exit_code: int = 0) -> None:
    command = [PROGRAM, *map(str, arguments)]
    print(f"\n# {why}\n$ {shlex.join(command)}", flush=True)
    if (got := subprocess.run(command).returncode) != exit_code:
        sys.exit(f"\nThe demo stopped: that command exited with {got}, not {exit_code}.")


def main() -> None:
    flow = "examples/invoices.yaml"
    show(
        "Drive an app from pixels alone, and catch a toast that shows for 150 ms.",
        "run",
        flow,
        "--out",
        OUT / "page",
    )
    show(
        "The same flow on a twin that is drawn on a canvas, where no selector can reach.",
        *("run", flow, "--screen", "examples/invoices-canvas.html", "--out", OUT / "canvas"),
    )
    steps = json.loads((OUT / "page/trace.json").read_text(encoding="utf-8"))["steps"]
    screenshot = shutil.copy(OUT / "page" / steps[1]["frame"]["file"], OUT / "invoices.png")
    show("Find something in a screenshot.", "find", screenshot, "Pay right of INV-1014")
    show("What is not there is absent, not a guess.", "find", screenshot, "INV-1015", exit_code=1)
    show("Read it.", "read", screenshot)
    show(
        "Compare models on captured screens: what does the accessibility tree add to pixels?",
        *("compare", "examples/suite", "auto", "builtin", "--out", OUT / "compare"),
    )
    print(f"\nOpen the replay: {(OUT / 'page/report.html').resolve().as_uri()}")
    print(f'Now try a screenshot of your own:\n\n  {PROGRAM} find your-screenshot.png "Save"\n')


if __name__ == "__main__":
    main()
