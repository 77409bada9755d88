"""Each parser must give a result or a message for damaged input, within 2 s. Faults are saved."""

import argparse
import sys
import tempfile
import time
import warnings
from pathlib import Path

from benchmarks.fuzzing import TARGETS
from benchmarks.fuzzing.engine import fuzz

parser = argparse.ArgumentParser(prog="python -m benchmarks.fuzzing", description=__doc__)
parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
parser.add_argument("--seconds", type=float, default=120, help="of CPU time, for each target")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--found", type=Path, default=Path("screenlore-runs/fuzz"))
options = parser.parse_args()
warnings.simplefilter("ignore")
total = 0
for name in options.targets or TARGETS:
    faults, tried = {}, 0
    with tempfile.TemporaryDirectory() as folder, TARGETS[name](Path(folder)) as target:
        inputs, until = fuzz(target, options.seed), time.process_time() + options.seconds
        while time.process_time() < until:
            (data, fault), tried = next(inputs), tried + 1
            if fault and fault not in faults:
                options.found.mkdir(parents=True, exist_ok=True)
                faults[fault] = options.found / f"{name}-{len(faults)}"
                faults[fault].write_bytes(data)
    print(f"{name}: {tried:,} inputs, {len(faults)} faults", flush=True)
    for fault, path in faults.items():
        print(f"  {path}: {fault}", flush=True)
    total += len(faults)
sys.exit(bool(total))
