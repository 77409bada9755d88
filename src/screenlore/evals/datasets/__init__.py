"""Suites of cases: ours, and public benchmarks read in place."""

from screenlore.evals.datasets.cases import (
    AbsentCase,
    ActivityCase,
    Case,
    ClickCase,
    CountCase,
    DetectCase,
    IdentityCase,
    MaskCase,
    MatteCase,
    OcrCase,
    PaceCase,
    ReadCase,
    WordedCase,
)
from screenlore.evals.datasets.editing import SuiteEditor
from screenlore.evals.datasets.opening import open_suite
from screenlore.evals.datasets.records import case_record
from screenlore.evals.datasets.shots import Shot
from screenlore.evals.datasets.suite import Suite

__all__ = [
    "AbsentCase",
    "ActivityCase",
    "Case",
    "ClickCase",
    "CountCase",
    "DetectCase",
    "IdentityCase",
    "MaskCase",
    "MatteCase",
    "OcrCase",
    "PaceCase",
    "ReadCase",
    "Shot",
    "Suite",
    "SuiteEditor",
    "WordedCase",
    "case_record",
    "open_suite",
]
