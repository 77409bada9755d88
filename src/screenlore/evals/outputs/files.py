"""The files that a run leaves beside its log. All derive from the log, and each run writes them afresh."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from screenlore.core.files import write_atomic
from screenlore.evals.outputs.cases import answered_cases
from screenlore.evals.outputs.decision import render_decision
from screenlore.evals.outputs.report import render_report
from screenlore.evals.outputs.spreadsheets import write_summary, writing_cases
from screenlore.evals.outputs.tables import columns_of
from screenlore.evals.results import Comparison, Evaluation
from screenlore.evals.running.log import RunLog
from screenlore.evals.running.sitting import Sitting

REPORT_NAME = "report.html"
DECISION_NAME = "DECISION.md"
# Not cases.csv, which in a suite's own folder would be taken for its cases, or replace them.
SHEET_NAMES = ("scores.csv", "summary.csv")


def write_outputs(
    folder: Path, result: Evaluation | Comparison, sittings: Sequence[Sitting], log: RunLog
) -> None:
    if isinstance(result, Comparison):
        write_atomic(folder / DECISION_NAME, render_decision(result))
    scores, summary = (folder / name for name in SHEET_NAMES)
    write_summary(summary, [column.result for column in columns_of(result)])
    cases = writing_cases(scores, answered_cases(sittings, log))
    write_atomic(folder / REPORT_NAME, render_report(result, cases))
