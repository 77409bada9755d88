"""The results as CSV, with a byte-order mark so that Excel reads them as UTF-8."""

from __future__ import annotations

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from screenlore.core.files import replacing
from screenlore.core.spreadsheets import inert_cell
from screenlore.evals.report.cases import ScoredCase
from screenlore.evals.results import Evaluation

_MAX_CELL_CHARS = 4_000


def writing_cases(path: Path, cases: Iterable[ScoredCase]) -> Iterator[ScoredCase]:
    """Passes each case on as it is written, so that the report needs no second reading of the log."""
    with _sheet(
        path, "id category screen question expected model way status score how x y seconds reply"
    ) as add:
        for case in cases:
            sample, shown, results = case
            asked = (sample.id, sample.category, sample.screen, shown.question, shown.expected)
            for result in results:
                model_run, status, score, reply = result
                x, y = next((match["point"] for match in result.listed("matches")), (None, None))
                scored = (model_run.candidate.name, model_run.way, status, score.value, result.how)
                add(*asked, *scored, x, y, reply.get("seconds"), reply.get("raw"))
            yield case


def write_summary(path: Path, models: Sequence[Evaluation]) -> None:
    with _sheet(path, "model way table row value basis low high correct scored") as add:
        for model in models:
            who = (model.model, model.way)
            for name, table in [("total", model.totals), *model.by.items()]:
                for group, tally in table.items():
                    interval = tally.interval or (None, None)
                    add(*who, name, group, tally.accuracy, "measured", *interval, tally.correct, tally.scored)
            counts = {key: getattr(model, key) for key in ("unreadable", "unsupported", "unscored", "errors")}
            for name, value in (model.metrics | counts).items():
                add(*who, "metric", name, value, "measured", *[None] * 4)
            for name, figure in model.figures.items():
                add(*who, "cost", name, figure.value, figure.basis, *[None] * 4)


@contextmanager
def _sheet(path: Path, header: str) -> Iterator[Callable[..., None]]:
    def add(*cells: object) -> None:
        writer.writerow([inert_cell(c[:_MAX_CELL_CHARS]) if isinstance(c, str) else c for c in cells])

    with replacing(path) as stream:
        writer = csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace"))
        add(*header.split())
        yield add
