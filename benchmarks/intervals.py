"""Do the intervals cover the truth 95 times in 100, and is a tie called conclusive 5 times at most?

Simulated models whose luck is shared by the cases of a screen, beside methods that ignore screens.

    python -m benchmarks.intervals [--runs 2000]
"""

import argparse

import numpy as np
from scipy import special, stats

from screenlore.evals.stats.intervals import accuracy_interval, paired

LAYOUTS = {
    "30 screens of 1": [1] * 30,
    "10 screens of 3": [3] * 10,
    "5 screens of 6": [6] * 5,
    "8 screens of 1 to 12": [1, 1, 2, 2, 3, 4, 5, 12],
    "30 screens of 10": [10] * 30,
}


def simulated(random, screens, accuracy, shared):
    """`shared` is the part of the variance in luck that the cases of one screen have in common."""
    of_screen = random.normal(size=screens.max() + 1)[screens]
    luck = shared**0.5 * of_screen + (1 - shared) ** 0.5 * random.normal(size=len(screens))
    return (luck < special.ndtri(accuracy)).astype(float)


def rates(sizes, shared, runs):
    random = np.random.default_rng(0)
    screens = np.repeat(np.arange(len(sizes)), sizes)
    rows = []
    for _ in range(runs):
        good, twin, poor = (simulated(random, screens, accuracy, shared) for accuracy in (0.8, 0.8, 0.65))
        low, high = accuracy_interval(good, screens)
        plain_low, plain_high = accuracy_interval(good, np.arange(len(screens)))
        gap, tie = paired(good, poor, screens).interval, paired(good, twin, screens)
        mcnemar = 2 * stats.binom.cdf(min(tie.wins, tie.losses), tie.wins + tie.losses, 0.5)
        covered = (low <= 0.8 <= high, plain_low <= 0.8 <= plain_high, gap[0] <= 0.15 <= gap[1])
        rows.append((*covered, tie.significant, mcnemar < 0.05))
    return np.mean(rows, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    print(
        "| Suite | Shared luck | Score covered | by Wilson | Difference covered | False wins | by McNemar |"
    )
    print("|---|---|---|---|---|---|---|")
    for name, sizes in LAYOUTS.items():
        for shared in (0.0,) if max(sizes) == 1 else (0.0, 0.6):
            cells = " | ".join(f"{rate:.1%}" for rate in rates(sizes, shared, runs))
            print(f"| {name} | {shared:g} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
