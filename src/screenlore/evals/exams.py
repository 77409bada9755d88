"""From a path to the trials in it."""

from __future__ import annotations

from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.evals.scoring.case_trial import CaseTrial
from screenlore.evals.suites import open_suite
from screenlore.evals.tasks.spelling import names_tasks
from screenlore.evals.trials import Exam


def open_exam(path: Path, *, limit: int | None, allow_outside: bool, yes: bool = False) -> Exam:
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be one case at least, not {limit}.")
    if names_tasks(path):
        from screenlore.evals.tasks.exam import task_exam

        return task_exam(path, limit=limit, allow_outside=allow_outside, yes=yes)
    suite = open_suite(path, allow_outside=allow_outside)
    cases, notes = suite.cases[:limit], list(suite.notes)
    if len(cases) < len(suite.cases):
        notes.append(f"Only the first {len(cases):,} of the suite's {len(suite.cases):,} cases were run.")
    for origin, words in (("draft", "drafts by rule, not yet reviewed"), ("model", "model-labelled")):
        if count := sum(case.origin == origin for case in cases):
            notes.append(f"{count:,} of the {len(cases):,} cases are {words}.")
    images = [case.shot.image for case in cases if getattr(case, "has_image", True)]
    return Exam(
        suite.name,
        path,
        suite.layout,
        suite.digest,
        list(map(CaseTrial, cases)),
        suite.breakdowns,
        tuple(notes),
        with_trees=sum(bool(case.shot.tree or getattr(case, "ocr_text", "")) for case in cases),
        from_trees=sum(case.from_tree for case in cases),
        lacks_images=images[0] if images and not any(map(Path.exists, images)) else None,
    )
