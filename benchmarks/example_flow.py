"""How often the example flow passes, on the page and on its canvas twin, and how long it takes."""

import argparse
import statistics
import tempfile
from pathlib import Path

from screenlore.automation.flows.plan import RunOptions
from screenlore.automation.flows.runner import run_flow

EXAMPLES = Path(__file__).parent.parent / "examples"
APPS = {"page": "invoices.html", "canvas": "invoices-canvas.html"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--app", choices=APPS, action="append")
    parser.add_argument("--scale", type=float, default=1)
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="screenlore-example-"))
    for app in arguments.app or APPS:
        options = RunOptions(screen=str(EXAMPLES / APPS[app]), scale=arguments.scale)
        results = []
        for number in range(arguments.runs):
            results.append(run_flow(EXAMPLES / "invoices.yaml", options, out=folder / f"{app}-{number}"))
            if results[-1].error:
                print(f"{results[-1].error}\n  {results[-1].report}", flush=True)
        passed = sum(result.error is None for result in results)
        median = statistics.median(result.seconds for result in results)
        print(
            f"{app}: {passed}/{len(results)} passed; median {median:.1f} s with the browser's start",
            flush=True,
        )


if __name__ == "__main__":
    main()
