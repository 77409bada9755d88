"""Measure one row of the targets of `screenlore watch`, beside its peers."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.watching import live, real, recorded

ROWS = {
    "lines": real.lines,
    "real-cpu": real.cpu,
    "transients": recorded.transients,
    "idle": recorded.idle,
    "painted": recorded.painted,
    "cpu": recorded.cpu,
    "tokens": recorded.tokens,
    "memory": recorded.memory,
    "live-transients": live.transients,
    "settling": live.settling,
    "live-cpu": live.idle_cpu,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.watching", description=__doc__)
parser.add_argument("rows", nargs="+", choices=ROWS)
parser.add_argument("--first", type=int, default=0, help="the first seed, or real recording")
parser.add_argument("--count", type=int, help="how many pages")
parser.add_argument("--only", default="", help="the recordings whose name holds this")
parser.add_argument(
    "--every", type=int, default=1, help="one real recording, or minute of memory, in this many"
)
parser.add_argument("--data", type=Path, help="for lines and real-cpu: a folder of real recordings")
parser.add_argument("--no-peers", dest="peers", action="store_false")
parser.add_argument(
    "--cache", type=Path, default=Path(tempfile.gettempdir()) / "screenlore-recordings", help="for recordings"
)
options = parser.parse_args()
for row in options.rows:
    print(f"# {row}", flush=True)
    ROWS[row](options)
