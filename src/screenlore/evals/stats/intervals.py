"""Intervals and the paired test. Cases on one screen are correlated, so screens are the unit."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
import scipy  # its parts load when first used, so a bad suite is refused without waiting for them
from numpy.typing import NDArray

Scores: TypeAlias = NDArray[np.float64]
Screens: TypeAlias = NDArray[np.intp]
Interval: TypeAlias = tuple[float, float]

ALPHA = 0.05
# Five screens that all favour one model give p = 2 / 2**5, which is over ALPHA.
FEWEST_SCREENS = math.floor(math.log2(2 / ALPHA)) + 1

_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
_Z_POWER = NormalDist().inv_cdf(0.8)
_STEPS = 120  # scores are tested as integers; 120 keeps halves to sixths, eighths and tenths exact
_SMALLEST_P = 1e-12  # below this, the FFT's rounding error dominates


@dataclass(frozen=True)
class Paired:
    """One model minus another. `wins` and `losses` count cases; `deciding_screens` counts untied screens.

    `standard_error` is for planning: it shrinks with the square root of the number of cases.
    """

    cases: int
    screens: int
    wins: int
    losses: int
    deciding_screens: int
    difference: float
    standard_error: float
    interval: Interval
    p_value: float

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA

    def cases_to_settle(self, fallback: float) -> int | None:
        """How many more such cases would show this difference with 80% power, to two figures.

        If the models are level, the difference to show is `fallback`.
        """
        if self.significant:
            return 0
        effect = abs(self.difference) or fallback
        if not effect:
            return None
        growth = ((_Z + _Z_POWER) * self.standard_error / effect) ** 2
        growth = max(growth, FEWEST_SCREENS / (self.deciding_screens or self.screens))
        more = max(self.cases * (growth - 1), self.cases / self.screens)
        step = int(10 ** max(math.floor(math.log10(more)) - 1, 0))
        return math.ceil(round(more / step, 6)) * step


def accuracy_interval(scores: Scores, screens: Screens) -> Interval:
    """Wilson's 95% interval, on the effective sample size."""
    mean, n = float(scores.mean()), _independent_cases(scores, screens)
    centre = (mean + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half_width = _Z * math.sqrt(max(mean * (1 - mean), 0) / n + (_Z / (2 * n)) ** 2) / (1 + _Z**2 / n)
    return max(min(centre - half_width, mean), 0.0), min(max(centre + half_width, mean), 1.0)


def paired(first: Scores, second: Scores, screens: Screens) -> Paired:
    """The scores of two models on the same cases, of which there must be one at least."""
    gaps = first - second
    sums, sizes = _by_screen(gaps, screens)
    cases, count = len(gaps), len(sizes)
    difference = round(float(gaps.mean()), 12) + 0.0  # never -0.0
    # Add one pseudo-screen won by each model, so that a few agreeing screens do not give zero width.
    prior_variance = 2 * float(sizes @ sizes) / cases / (cases + 2) ** 2
    variance = _variance_of_mean(sums, sizes)
    half_width = _student(count) * math.sqrt(variance + prior_variance)
    steps = np.rint(sums * _STEPS).astype(np.int64)
    return Paired(
        cases=cases,
        screens=count,
        wins=int((gaps > 1e-9).sum()),
        losses=int((gaps < -1e-9).sum()),
        deciding_screens=int(np.count_nonzero(steps)),
        difference=difference,
        standard_error=math.sqrt(max(variance, float(gaps.var()) / cases) or prior_variance),
        interval=(max(difference - half_width, -1.0), min(difference + half_width, 1.0)),
        p_value=_sign_flip_p(steps[steps != 0]),
    )


def _by_screen(values: Scores, screens: Screens) -> tuple[Scores, Scores]:
    _, place = np.unique(screens, return_inverse=True)
    return np.bincount(place, values).astype(float), np.bincount(place).astype(float)


def _variance_of_mean(sums: Scores, sizes: Scores) -> float:
    """The delete-one-screen jackknife, which holds up better than the usual sandwich when sizes differ."""
    if len(sizes) < 2:
        return 0.0
    without = (sums.sum() - sums) / (sizes.sum() - sizes)
    return float(((without - sums.sum() / sizes.sum()) ** 2).sum() * (len(sizes) - 1) / len(sizes))


def _student(count: int) -> float:
    return float(scipy.special.stdtrit(count - 1, 1 - ALPHA / 2)) if count > 1 else math.inf


def _independent_cases(scores: Scores, screens: Screens) -> float:
    """Korn and Graubard's effective sample size, between one case a screen and all of them."""
    sums, sizes = _by_screen(scores, screens)
    cases = len(scores)
    fewest = cases**2 / float(sizes @ sizes)
    if len(sizes) == cases or len(sizes) == 1 or not np.ptp(scores):
        return fewest  # with no variance, assume that a screen's cases are fully correlated
    design_effect = max(_variance_of_mean(sums, sizes) / (float(scores.var(ddof=1)) / cases), 1.0)
    return max(cases / design_effect * (_student(cases) / _student(len(sizes))) ** 2, fewest)


def _sign_flip_p(leads: NDArray[np.int64]) -> float:
    """The exact sign-flip test: the share of all sign assignments with a total this far from zero."""
    if not leads.sum():
        return 1.0
    leads = leads // np.gcd.reduce(leads)
    observed = abs(int(leads.sum()))
    sizes, counts = np.unique(np.abs(leads), return_counts=True)
    if len(sizes) == 1:  # McNemar's exact test
        return min(2 * float(scipy.special.bdtr((len(leads) - observed) // 2, len(leads), 0.5)), 1.0)
    # The total's distribution, from its characteristic function. None of it lies past ten deviations.
    widest = min(int(sizes @ counts), math.ceil(10 * math.sqrt(float(sizes**2 @ counts))))
    length = 2 ** (2 * widest + 1).bit_length()
    angles = 2 * np.pi * np.fft.rfftfreq(length)
    spectrum = np.ones_like(angles)
    for size, count in zip(sizes, counts, strict=True):
        spectrum *= np.cos(size * angles) ** count
    tail = np.fft.irfft(spectrum, length)[observed : widest + 1].sum()
    return min(max(round(2 * float(tail), 13), _SMALLEST_P), 1.0)
