"""The files that a run leaves beside its log. All derive from the log, and each run writes them afresh."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from screenlore.core.files import write_atomic
from screenlore.evals.report.cases import scored_cases
from screenlore.evals.report.csv_files import write_summary, writing_cases
from screenlore.evals.report.decision import render_decision
from screenlore.evals.report.html import render_report
from screenlore.evals.report.tables import columns_of
from screenlore.evals.results import Comparison, Evaluation
from screenlore.evals.runner.log import EvalLog
from screenlore.evals.runner.run import ModelRun

REPORT_NAME = "report.html"
DECISION_NAME = "DECISION.md"
# Not "cases.csv": in a suite's own folder, that would be read as its cases or overwrite them.
SHEET_NAMES = ("scores.csv", "summary.csv")


def write_outputs(
    folder: Path, result: Evaluation | Comparison, model_runs: Sequence[ModelRun], log: EvalLog
) -> None:
    if isinstance(result, Comparison):
        write_atomic(folder / DECISION_NAME, render_decision(result))
    scores, summary = (folder / name for name in SHEET_NAMES)
    write_summary(summary, [column.result for column in columns_of(result)])
    cases = writing_cases(scores, scored_cases(model_runs, log))
    write_atomic(folder / REPORT_NAME, render_report(result, cases))
