"""The results as CSV, with a byte-order mark so that Excel reads them as UTF-8."""

from __future__ import annotations

import codecs
import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from screenlore.core.files import Record, replacing
from screenlore.core.spreadsheets import inert_cell
from screenlore.evals.results import Evaluation
from screenlore.evals.running.log import RunLog
from screenlore.evals.running.sitting import Sitting

_MAX_CELL_CHARS = 4_000


def write_cases(path: Path, sittings: Sequence[Sitting], log: RunLog) -> None:
    def rows() -> Iterator[list[object]]:
        for index, trial in enumerate(sittings[0].exam.trials):
            shown = trial.exhibit()
            case = [trial.id, trial.category, trial.screen, shown.question, shown.expected]
            for sitting in sittings:
                reply, mark = log.reply(sitting.keys[index]), sitting.marks[index]
                matches = matches_in(reply)
                x, y = matches[0]["point"] if matches else (None, None)
                outcome = [sitting.statuses[index], mark.score, mark.how, x, y, reply.get("seconds")]
                yield [*case, sitting.contestant.name, sitting.way, *outcome, reply.get("raw")]

    _write(path, "id category screen question expected model way status score how x y seconds reply", rows())


def write_summary(path: Path, models: Sequence[Evaluation]) -> None:
    def rows() -> Iterator[list[object]]:
        for model in models:
            who = [model.model, model.way]
            for name, table in {"total": model.totals, **model.by}.items():
                for group, tally in table.items():
                    low, high = tally.interval or (None, None)
                    yield [
                        *who,
                        name,
                        group,
                        tally.accuracy,
                        low,
                        high,
                        tally.correct,
                        tally.scored,
                        "measured",
                    ]
            counts = {
                name: getattr(model, name) for name in ("unreadable", "unsupported", "unscored", "errors")
            }
            for name, value in (model.metrics | counts).items():
                yield [*who, "metric", name, value, *[None] * 4, "measured"]
            for name, figure in model.figures.items():
                yield [*who, "cost", name, figure.value, *[None] * 4, figure.basis]

    _write(path, "model way table row value low high correct scored basis", rows())


def matches_in(reply: Record) -> list[Record]:
    """The things that a reply points at or outlines."""
    answer = reply.get("answer")
    return answer.get("matches", []) if isinstance(answer, dict) else []


def _write(path: Path, header: str, rows: Iterable[list[object]]) -> None:
    with replacing(path) as stream:
        writer = csv.writer(codecs.getwriter("utf-8-sig")(stream, errors="replace"))
        writer.writerow(header.split())
        for row in rows:
            writer.writerow([inert_cell(c[:_MAX_CELL_CHARS]) if isinstance(c, str) else c for c in row])
