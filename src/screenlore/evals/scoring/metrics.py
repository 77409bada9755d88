"""Many marks, summed up."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from screenlore.core.files import Record
from screenlore.evals.decide.statistics import Interval, Scores, Screens, accuracy_interval
from screenlore.evals.scoring.geometry import iou, mean_f1
from screenlore.evals.scoring.scorers import SCORERS
from screenlore.evals.trials import Exam, Mark

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Tally:
    """`correct` is a sum of scores, so partial credit makes it fractional."""

    cases: int
    scored: int
    correct: float
    accuracy: float | None
    interval: Interval | None


class Groups:
    """Which trials belong together. `tables[breakdown][group]` and `totals[name]` are their indices."""

    def __init__(self, exam: Exam) -> None:
        numbers: dict[str, int] = {}
        trials = exam.trials
        self.screens: Screens = np.fromiter(
            (numbers.setdefault(t.screen, len(numbers)) for t in trials), np.intp
        )
        members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        alone = ((tag,) for tags in exam.breakdowns for tag in tags)
        breakdowns = list(dict.fromkeys([*alone, *exam.breakdowns]))
        # The kinds of case have the table called "category", whatever the suite calls its tags.
        names = {tags: " / ".join(tags) for tags in breakdowns} | {("category",): "category tag"}
        for index, trial in enumerate(trials):
            members["category"][trial.category].append(index)
            for tags in breakdowns:
                for group in itertools.product(*map(trial.tagged, tags)):
                    members[names[tags]][" / ".join(group)].append(index)
        rank = {kind: place for place, kind in enumerate(SCORERS)}
        self.tables: dict[str, dict[str, Indices]] = {}
        for name in sorted(members, key=lambda name: (name != "category", name.count("/"))):
            order = sorted(members[name])
            if name == "category":
                order.sort(key=lambda kind: rank.get(kind, len(rank)))
            self.tables[name] = {group: np.array(members[name][group]) for group in order}
        everything = np.arange(len(trials))
        absent = self.tables["category"].get("absent", everything[:0])
        self.totals: dict[str, Indices] = {"present": np.delete(everything, absent), "all": everything}

    def tally(self, scores: Scores, scored: NDArray[np.bool_], members: Indices) -> Tally:
        kept = members[scored[members]]
        correct = round(float(scores[kept].sum()), 9)
        if not len(kept):
            return Tally(len(members), 0, 0, None, None)
        interval = accuracy_interval(scores[kept], self.screens[kept])
        whole = int(correct) if correct.is_integer() else correct
        return Tally(len(members), len(kept), whole, correct / len(kept), interval)


def metrics_of(marks: Sequence[Mark], groups: Groups) -> Record:
    """Those that the exam's categories call for. An error or an unscored case is in none of them."""
    metrics: Record = {}
    for category, members in groups.tables["category"].items():
        scored = [marks[index] for index in members if marks[index].score is not None]
        if scored:
            metrics |= _of_category(category, scored)
    return metrics


def _of_category(category: str, marks: Sequence[Mark]) -> Record:
    measures = [mark.measures for mark in marks if mark.measures]
    counts = Counter(name for measure in measures for name in measure)
    accuracy = sum(mark.score or 0.0 for mark in marks) / len(marks)

    def values(name: str) -> NDArray[Any]:
        return np.array([measure[name] for measure in measures if name in measure])

    match category:
        case "click":
            hits = {name: counts[name] for name in ("point_hits", "label_hits", "wrong_refusals")}
            return hits | {"wrong_refusal_rate": counts["wrong_refusals"] / len(marks)}
        case "absent":
            return {"rejection_rate": accuracy}
        case "activity":
            return {name: counts[name] for name in ("judged", "by_key_facts")}
        case "count":
            return {"exact_counts": accuracy}
        case "detect" | "ocr":
            return {f"{category}_f1": mean_f1(values("rates").mean(axis=0))}
        case "mask":
            return {
                "ciou": iou(float(values("shared").sum()), float(values("joint").sum())),
                "giou": accuracy,
            }
        case "matte":
            return {"mad": float(values("mad").mean())}
    return {f"mean_{name}": float(values(name).mean()) for name in counts}
