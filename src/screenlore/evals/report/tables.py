"""The results as tables of text, a column for each model, for every output to lay out in its own way."""

from __future__ import annotations

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from screenlore.evals.results import Comparison, Evaluation
from screenlore.evals.runner.costs import Figure
from screenlore.evals.scorers.metrics import Tally
from screenlore.evals.stats.wording import size_text

_LONGEST_UNFOLDED = 16
_FOUR_CATEGORIES = {"identity", "read", "click", "activity"}


@dataclass(frozen=True)
class Column:
    """`letter` stands for the model where its name is too long, and `place` picks its colour."""

    letter: str
    place: int
    result: Evaluation
    second_way: bool = False


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    tally: Tally | None = None


@dataclass(frozen=True)
class Row:
    label: str
    cells: list[Cell]
    decides: bool = False


@dataclass(frozen=True)
class Table:
    """A `folded` table is left out of the terminal, and collapsed in the report."""

    title: str
    rows: list[Row]
    folded: bool = False


def _share(value: float) -> str:
    return f"{value:.1%}"


def _milliseconds(value: float) -> str:
    return f"{value / 1000:,.1f} s" if value >= 1000 else f"{value:.{0 if value >= 10 else 1}f} ms"


_METRICS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "point_hits": ("Clicks: point hits", "{:,}".format),
    "label_hits": ("Clicks: label hits", "{:,}".format),
    "rejection_rate": ("Absent targets rejected", _share),
    "wrong_refusal_rate": ("Present targets refused", _share),
    "exact_counts": ("Exact counts", _share),
    "detect_f1": ("Detection: mean F1", _share),
    "ocr_f1": ("OCR: mean F1", _share),
    "ciou": ("Masks: cIoU", _share),
    "giou": ("Masks: gIoU", _share),
    "mad": ("Mattes: MAD", "{:.1f}".format),
}
_FIGURES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "latency_p50_ms": ("Latency, p50", _milliseconds),
    "latency_p95_ms": ("Latency, p95", _milliseconds),
    "first_token_ms": ("First token", _milliseconds),
    "tokens_per_second": ("Tokens a second", "{:,.1f}".format),
    "disk_gib": ("Size on disk", size_text),
    "bits": ("Bits a weight", "{:g}".format),
    "gib_at_4_bits": ("Size at 4 bits", size_text),
    "memory_gib": ("Peak memory", size_text),
    "price_per_1000": ("Price of 1,000 cases", "{:,.4g}".format),
    "formula": ("Formula score", "{:.3g}".format),
    "device": ("Device", str),
    "runtime": ("Runtime", str),
}


def columns_of(result: Evaluation | Comparison) -> list[Column]:
    """Each model, and then any that were also scored without the tree."""
    models = result.models if isinstance(result, Comparison) else [result]
    letters = string.ascii_uppercase
    first = [Column(letters[n % 26] + str(n // 26 or ""), n, model) for n, model in enumerate(models)]
    second = (
        Column(f"{column.letter}′", column.place, treeless, second_way=True)
        for column in first
        if (treeless := column.result.without_tree)
    )
    return [*first, *second]


def accuracy_table(result: Evaluation | Comparison) -> Table:
    models = [column.result for column in columns_of(result)]
    categories = list(models[0].by["category"])
    names = {name: name.capitalize() for name in categories} | {"ocr": "OCR"}
    if any(model.metrics.get("by_key_facts") for model in models):
        names["activity"] = "Activity, by key facts"
    rows = [_tally_row(names[name], [model.by["category"][name] for model in models]) for name in categories]
    labels = {"all": "Total"}
    if "absent" in categories and len(categories) > 1:
        four = set(categories) == {*_FOUR_CATEGORIES, "absent"}
        labels = {"present": "Total of the four" if four else "Total less absent", "all": "Total with absent"}
    for name, label in labels.items():
        decides = name == models[0].total or len(labels) == 1
        rows.append(_tally_row(label, [model.totals[name] for model in models], decides))
    # One category would only repeat the total.
    return Table("Accuracy", rows if len(categories) > 1 else rows[1:])


def breakdown_tables(result: Evaluation | Comparison) -> list[Table]:
    models, tables = [column.result for column in columns_of(result)], []
    for name, groups in models[0].by.items():
        if name != "category":
            rows = [_tally_row(group, [model.by[name][group] for model in models]) for group in groups]
            official = name in ("target", "rule") or result.suite["layout"] != "screenlore"
            tables.append(Table(f"By {name}", rows, folded=not official or len(rows) > _LONGEST_UNFOLDED))
    return sorted(tables, key=lambda table: table.folded)


def detail_table(models: Sequence[Evaluation]) -> Table:
    rows = []
    for name in dict.fromkeys(name for model in models for name in model.metrics):
        label, show = _METRICS.get(name) or (name.replace("_", " ").capitalize(), "{:,.1f}".format)
        values = [model.metrics.get(name) for model in models]
        if name not in ("wrong_refusals", "judged", "by_key_facts"):
            rows.append(Row(label, [Cell("–" if value is None else show(value)) for value in values]))
    for name, label in (
        ("unreadable", "Unreadable replies"),
        ("unsupported", "Cannot serve, so wrong"),
        ("unscored", "Unscored"),
        ("errors", "Errors"),
    ):
        counts = [getattr(model, name) for model in models]
        if any(counts) or name in ("unreadable", "errors"):
            rows.append(Row(label, [Cell(f"{count:,}") for count in counts]))
    return Table("In detail", rows)


def cost_table(models: Sequence[Evaluation]) -> Table:
    def cell(figure: Figure, show: Callable[[Any], str]) -> Cell:
        if figure.value is None:
            return Cell("", "unknown")
        return Cell(show(figure.value), "" if show is str and figure.basis == "measured" else figure.basis)

    rows = [
        Row(label, [cell(model.figures[name], show) for model in models])
        for name, (label, show) in _FIGURES.items()
    ]
    return Table("Cost", rows)


def _tally_row(label: str, tallies: Sequence[Tally], decides: bool = False) -> Row:
    return Row(label, list(map(_tally_cell, tallies)), decides)


def _tally_cell(tally: Tally) -> Cell:
    if tally.accuracy is None or tally.interval is None:
        return Cell("–", "none scored", tally)
    correct = f"{tally.correct:,.1f}".removesuffix(".0")
    low, high = (f"{100 * end:.0f}" for end in tally.interval)
    return Cell(_share(tally.accuracy), f"{correct}/{tally.scored:,} ({low}–{high})", tally)
