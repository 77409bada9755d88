"""Suites of cases: ours, and public benchmarks read in place."""

from screenlore.evals.suites.cases import (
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
from screenlore.evals.suites.editing import SuiteEditor
from screenlore.evals.suites.opening import open_suite
from screenlore.evals.suites.records import case_record
from screenlore.evals.suites.shots import Shot
from screenlore.evals.suites.suite import Suite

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
