"""The results as plain text."""

from __future__ import annotations

import io
import shutil
import textwrap

from rich import table as rich_table
from rich.console import Console
from rich.text import Text

from screenlore.evals.report.tables import (
    Cell,
    Column,
    Table,
    accuracy_table,
    breakdown_tables,
    columns_of,
    cost_table,
    detail_table,
)
from screenlore.evals.results import Comparison, Evaluation
from screenlore.evals.stats.wording import cases_on_screens

_MOST_WEAKNESSES = 4
_ONLY_IN_THE_REPORT = frozenset(
    {"Clicks: point hits", "Clicks: label hits", "Absent targets rejected", "Latency, p95", "Bits a weight"}
    | {"Size at 4 bits", "Formula score", "Device", "Runtime"}
)


def render_text(result: Evaluation | Comparison) -> str:
    columns, suite = columns_of(result), result.suite
    models = [column.result for column in columns]
    lines = [f"{suite['name']}: {cases_on_screens(suite['cases'], suite['screens'])}"]
    for column in columns:
        lines.append(f"  {column.letter:2} {column.result.model} ({column.result.way})")
        if (wording := column.result.about["wording"]) and not column.second_way:
            lines.append(_wrapped("     Prompts: ", wording))
    breakdowns = [table for table in breakdown_tables(result) if not table.folded]
    accuracy = Table("Accuracy (95% interval)", accuracy_table(result).rows)
    # The report has the rest, so that the verdict is on the same screenful as the scores.
    brief = [table for table in breakdowns if table.title != "By rule"]
    rows = [*detail_table(models).rows, *cost_table(models).rows]
    rows = [row for row in rows if row.label not in _ONLY_IN_THE_REPORT]
    rest = Table("In detail", [row for row in rows if {cell.text for cell in row.cells} - {"", "0"}])
    lines += ["", _laid_out([accuracy, *brief, rest], [column.letter for column in columns]), ""]
    lines += [
        _wrapped(f"{each.letter} fails most on: ", worst) for each in columns if (worst := _worst(each))
    ]
    lines += [_wrapped("Note: ", note) for note in result.notes]
    if reused := sum(model.about["reused"] for model in models):
        lines.append(f"Note: {reused:,} of the replies came from the log of an earlier run.")
    if isinstance(result, Comparison):
        if lines[-1]:
            lines.append("")
        lines += [_wrapped("Verdict:  ", result.reason), _wrapped("Evidence: ", result.evidence)]
        if result.locked:
            lines.append(f"Locked:   {result.winner} is now the default in {result.locked}")
        lines.append(f"Decision: {result.decision}")
    return "\n".join([*lines, f"Report:   {result.report}"])


def _worst(column: Column) -> str:
    """The kinds of drafted case on which the model lost most."""
    losses = {
        name: tally
        for name, tally in column.result.by.get("rule", {}).items()
        if tally.correct < tally.scored
    }
    worst = sorted(losses, key=lambda name: losses[name].correct - losses[name].scored)[:_MOST_WEAKNESSES]
    return ", ".join(f"{name} ({losses[name].correct:g}/{losses[name].scored})" for name in worst)


def _wrapped(label: str, text: str) -> str:
    layout = textwrap.TextWrapper(min(_width(), 120), label, " " * len(label))
    layout.break_long_words = layout.break_on_hyphens = False
    return layout.fill(text)


def _width() -> int:
    return max(shutil.get_terminal_size((160, 24)).columns, 60)


def _laid_out(tables: list[Table], letters: list[str]) -> str:
    grid = rich_table.Table.grid(padding=(0, 3))
    for _ in range(len(letters) + 1):
        grid.add_column(overflow="fold", max_width=34)
    for table in tables:
        if table.rows:
            grid.add_row(Text(table.title), *letters)
            for row in table.rows:
                grid.add_row(Text(f"{'*' if row.decides else ' '} {row.label}"), *map(_text, row.cells))
            grid.add_row("")
    Console(file=(sink := io.StringIO()), width=_width(), color_system=None).print(grid)
    return "\n".join(line.rstrip() for line in sink.getvalue().splitlines()).rstrip()


def _text(cell: Cell) -> Text:
    if cell.tally:
        return Text(f"{cell.text:>6}  {cell.detail}")
    return Text(f"{cell.text} ({cell.detail})" if cell.text and cell.detail else cell.text or cell.detail)
