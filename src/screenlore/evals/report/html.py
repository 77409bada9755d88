"""A run's results as the plain records from which its HTML report is made."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from screenlore.core.errors import InputError
from screenlore.core.files import Record
from screenlore.evals.report.cases import CaseResult, ScoredCase
from screenlore.evals.report.decision import licence_of, rule_in_words
from screenlore.evals.report.tables import (
    accuracy_table,
    breakdown_tables,
    columns_of,
    cost_table,
    detail_table,
)
from screenlore.evals.results import Comparison, Evaluation
from screenlore.evals.samples import Preview, Sample
from screenlore.evals.stats.wording import cases_on_screens, p_text
from screenlore.reports.comparison import Dot, render_comparison
from screenlore.reports.page import data_uri

_MAX_REPLY_CHARS = 4_000
_MAX_SHAPES = 300
_MAX_PICTURES, _MAX_PICTURE_BYTES = 2_000, 64 * 2**20


def render_report(result: Evaluation | Comparison, cases: Iterable[ScoredCase]) -> str:
    columns, suite = columns_of(result), result.suite
    models, accuracy = [column.result for column in columns], accuracy_table(result)
    deciding = next(row for row in accuracy.rows if row.decides)
    dots = [
        Dot(column.letter, column.place, column.second_way, latency, tally.accuracy, tally.interval)
        for column, cell in zip(columns, deciding.cells, strict=True)
        if (tally := cell.tally) and tally.accuracy is not None and tally.interval
        if (latency := column.result.figures["latency_p50_ms"].number)
    ]
    gallery = _Gallery(suite["screens"])
    context: Record = {
        "suite": suite,
        "size": cases_on_screens(suite["cases"], suite["screens"]),
        "columns": columns,
        "licences": [licence_of(model) for model in models],
        "notes": result.notes,
        "accuracy": accuracy,
        "deciding": deciding,
        "details": detail_table(models),
        "costs": cost_table(models),
        "breakdowns": breakdown_tables(result),
        "categories": list(models[0].by["category"]),
        "rules": list(models[0].by.get("rule", ())),
        "comparison": None,
    }
    if isinstance(result, Comparison):
        pairs = [pair | {"p": p_text(pair["p_value"])} for pair in result.pairs]
        context |= {"comparison": result, "pairs": pairs, "rule": rule_in_words(result)}
    return render_comparison(context, dots, (_case(case, gallery) for case in cases), gallery.pictures)


class _Gallery:
    """One picture for each screen, smaller where there are many, up to the page's size limit."""

    def __init__(self, screens: int) -> None:
        self.pictures: list[str] = []
        self._width = 1920 if screens <= 60 else 1280 if screens <= 400 else 800
        self._known: dict[str, tuple[int | None, Sequence[int] | None]] = {}
        self._bytes_left = _MAX_PICTURE_BYTES

    def find(self, sample: Sample, shown: Preview) -> tuple[int | None, Sequence[int] | None]:
        """The picture's number, and the screen's size."""
        if sample.screen not in self._known:
            if not shown.load_picture or self._bytes_left <= 0 or len(self._known) >= _MAX_PICTURES:
                return None, shown.size
            try:
                picture = shown.load_picture()
            except InputError:
                self._known[sample.screen] = None, shown.size
            else:
                self._known[sample.screen] = len(self.pictures), picture.size
                self.pictures.append(data_uri(picture, max_width=self._width))
                self._bytes_left -= len(self.pictures[-1])
        return self._known[sample.screen]


def _case(case: ScoredCase, gallery: _Gallery) -> Record:
    sample, shown, results = case
    picture, size = gallery.find(sample, shown)
    return {
        "id": sample.id,
        "category": sample.category,
        "rule": next(iter(sample.tagged("rule")), None),
        "question": shown.question,
        "expected": shown.expected[:_MAX_REPLY_CHARS],
        "picture": picture,
        "size": size,
        "targets": shown.targets[:_MAX_SHAPES],
        "replies": list(map(_reply, results)),
    }


def _reply(result: CaseResult) -> Record:
    matches, spans = result.listed("matches")[:_MAX_SHAPES], result.listed("spans")[:_MAX_SHAPES]
    raw = result.reply.get("raw") or ""
    if len(raw) > _MAX_REPLY_CHARS:
        raw = f"{raw[: _MAX_REPLY_CHARS // 2]}\n[… the rest is in the log …]\n{raw[-_MAX_REPLY_CHARS // 2 :]}"
    optional = {
        "how": result.how,
        "raw": raw,
        "points": [match["point"] for match in matches],
        "boxes": [thing["box"] for thing in (*matches, *spans) if thing.get("box")],
        "ms": round(1000 * (result.reply.get("seconds") or 0)),
        "link": result.reply.get("link"),
    }
    stated = {key: value for key, value in optional.items() if value}
    return {"status": result.status, "score": result.score.value, **stated}
