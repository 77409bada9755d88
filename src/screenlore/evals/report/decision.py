"""DECISION.md: what was decided, by which rule, and on what evidence."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version

from screenlore.evals.report.tables import (
    Column,
    Table,
    accuracy_table,
    columns_of,
    cost_table,
    detail_table,
)
from screenlore.evals.results import Comparison, Evaluation
from screenlore.evals.stats.wording import cases_on_screens

_TIE_BREAKERS = {
    "family": "the preferred family",
    "size": "the smaller bundle",
    "conversion": "the easier conversion",
}


def rule_in_words(result: Comparison) -> str:
    rule = result.settings
    words = _TIE_BREAKERS | {"family": f"{_TIE_BREAKERS['family']} ({rule['prefer'] or 'none stated'})"}
    order = ", then ".join(words[breaker] for breaker in rule["order"])
    total = "all cases" if rule["total"] == "all" else "all but the absent cases"
    inside = f"Inside that, {order}." if order else "There are no tie-breakers."
    return f"A lead of {rule['margin']:g} points or more on {total} wins. {inside}"


def licence_of(model: Evaluation) -> str:
    known = [*filter(None, [model.about["declared"].get("licence")]), *model.about["restrictions"]]
    if set(model.about["ids"]) <= {"auto", "builtin", "tree"} and model.about["ids"] and not known:
        return "part of screenlore"
    return "; ".join(known) or "no restriction is known here; read its model card"


def render_decision(result: Comparison) -> str:
    return "\n".join(_lines(result)) + "\n"


def _lines(result: Comparison) -> Iterator[str]:
    suite, columns = result.suite, columns_of(result)
    yield f"# Decision: {_text(result.winner or 'no winner')}\n"
    yield f"{_text(result.reason)}\n\n{_text(result.evidence)}\n"
    yield f"- Date: {datetime.now(UTC):%Y-%m-%d}, with screenlore {version('screenlore')}"
    size = cases_on_screens(suite["cases"], suite["screens"])
    yield f"- Suite: {_text(suite['name'])} ({suite['layout']} layout), {size}"
    yield f"- Suite hash: `{suite['hash']}`"
    yield f"- Rule: {_text(rule_in_words(result))}"
    yield f"- Judge: {_text(suite['judge'] or 'none')}"
    yield f"- Conclusive: {'yes' if result.conclusive else 'no'}"
    yield f"- Locked as the default: {f'yes, in {_text(result.locked.name)}' if result.locked else 'no'}"
    if result.notes:
        yield "\n## Notes\n"
        yield from (f"- {_text(note)}" for note in result.notes)
    yield "\n## Models\n"
    for column in columns:
        yield from _model(column)
    models = [column.result for column in columns]
    for table in (accuracy_table(result), detail_table(models), cost_table(models)):
        yield from _table(table, columns)


def _model(column: Column) -> Iterator[str]:
    model, about = column.result, column.result.about
    yield f"- **{column.letter}**: {_text(model.model)}, {model.way}"
    if column.second_way:
        return
    facts = {
        "Made of": ", ".join(about["ids"]) if about["ids"] != [model.model] else "",
        "Dialect": about["dialect"],
        "Prompts": about["wording"],
        "Settings": _pairs(about["settings"]) or "the defaults",
        "Declared": _pairs(about["declared"]),
        "Licence": licence_of(model),
        "Fingerprint": about["fingerprint"],
    }
    yield from (f"  - {name}: {_text(fact)}" for name, fact in facts.items() if fact)


def _pairs(record: dict[str, object]) -> str:
    return ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in record.items())


def _table(table: Table, columns: Sequence[Column]) -> Iterator[str]:
    yield f"\n## {table.title}\n"
    if table.title == "Accuracy":
        yield "With the cases passed and scored, and the 95% interval. The total in bold decides.\n"
    yield f"| | {' | '.join(column.letter for column in columns)} |\n|{'---|' * (len(columns) + 1)}"
    for row in table.rows:
        label = f"**{row.label}**" if row.decides else _text(row.label)
        cells = (_text(", ".join(filter(None, (cell.text, cell.detail)))) for cell in row.cells)
        yield f"| {label} | {' | '.join(cells)} |"


def _text(text: str) -> str:
    """Names come from users and servers, and must not become Markdown or HTML."""
    return re.sub(
        r"[\\`*\[\]|~]|<(?=\S)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split())
    )
