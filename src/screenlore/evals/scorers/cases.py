"""One scorer for each kind of case. A missing answer is None, and never passes."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from screenlore.core.answers import CountAnswer, LocateAnswer, ReadAnswer, SegmentAnswer, TextAnswer
from screenlore.core.files import Record
from screenlore.evals import datasets
from screenlore.evals.datasets.values import MAX_SHAPES
from screenlore.evals.samples import BrokenCase, Score
from screenlore.evals.scorers.judge import judge_prompt
from screenlore.evals.scorers.overlap import THRESHOLDS, box_rates, iou, mean_f1, shared_and_joint
from screenlore.evals.scorers.text import label_of, plain, says

_RIGHT, _WRONG = Score(1.0), Score(0.0)
_POINT_HIT = Score(1.0, "point hit", {"point_hits": 1})
_LABEL_HIT = Score(1.0, "label hit: the point missed", {"label_hits": 1})
_MISS = Score(0.0, "missed")
_WRONG_REFUSAL = Score(0.0, "said it is absent", {"wrong_refusals": 1})
_REJECTED, _INVENTED = Score(1.0, "said it is absent"), Score(0.0, "pointed at something")
_PATTERN_SECONDS = 2.0
_NO_RATES = np.zeros((2, len(THRESHOLDS)))


def _worded(case: datasets.WordedCase, answer: TextAnswer | None) -> Score:
    reply, is_name = answer.text if answer else "", isinstance(case, datasets.IdentityCase)
    return _RIGHT if any(says(reply, text, whole_words=is_name) for text in case.right_answers) else _WRONG


def _click(case: datasets.ClickCase, answer: LocateAnswer | None) -> Score:
    if answer is None:
        return _WRONG
    if not answer.matches:
        return _WRONG_REFUSAL
    best = answer.matches[0]
    if case.contains(best.point):
        return _POINT_HIT
    # Models often echo the query as their label, which is no evidence of what they saw.
    label = label_of(best.label)
    return _LABEL_HIT if label and label == label_of(case.label) != label_of(case.question) else _MISS


def _absent(case: datasets.AbsentCase, answer: LocateAnswer | None) -> Score:
    return _WRONG if answer is None else _INVENTED if answer.matches else _REJECTED


def _activity(case: datasets.ActivityCase, answer: TextAnswer | None) -> Score:
    if answer is None or not answer.text.strip():
        return _WRONG
    prompt = judge_prompt(case.question, case.answer or "; ".join(case.facts), answer.text)
    if not case.facts:
        return Score(None, "there is no judge, and the case lists no key facts", for_judge=prompt)
    covered = sum(says(answer.text, fact) for fact in case.facts)
    how = f"{covered} of {len(case.facts)} key facts"
    return Score(covered / len(case.facts), how, {"by_key_facts": 1}, prompt)


def _count(case: datasets.CountCase, answer: CountAnswer | None) -> Score:
    return _WRONG if answer is None else Score(float(answer.count == case.count), f"counted {answer.count}")


def _detect(case: datasets.DetectCase, answer: CountAnswer | None) -> Score:
    if answer is None:
        return _by_rates(_NO_RATES)
    unplaced = [None] * min(max(answer.count - len(answer.matches), 0), MAX_SHAPES)
    return _by_rates(box_rates(case.boxes, [*(match.box for match in answer.matches), *unplaced]))


def _ocr(case: datasets.OcrCase, answer: ReadAnswer | None) -> Score:
    if answer is None:
        return _by_rates(_NO_RATES)
    spans = answer.spans
    if not any(" " in span.text for span in case.spans):  # labelled word by word
        spans = tuple(word for span in spans for word in span.words or (span,))
    true, read = (np.array([plain(span.text) for span in side], object) for side in (case.spans, spans))
    boxes = [span.box for span in case.spans], [span.box for span in spans]
    return _by_rates(box_rates(*boxes, allowed=true[:, None] == read))


def _by_rates(rates: NDArray[np.float64]) -> Score:
    score = mean_f1(rates)
    return Score(score, f"F1 {score:.2f}", {"rates": rates})


def _mask(case: datasets.MaskCase, answer: SegmentAnswer | None) -> Score:
    true = case.load_mask()
    shared, joint = shared_and_joint(true, _alpha(answer, true) >= 0.5)
    score = 0.0 if answer is None else iou(shared, joint)
    return Score(score, f"IoU {score:.2f}", {"shared": shared, "joint": joint})


def _matte(case: datasets.MatteCase, answer: SegmentAnswer | None) -> Score:
    true = case.load_alpha()
    found = _alpha(answer, true)
    mad = 1000 * float(np.abs(found - true).mean(dtype=float))
    return Score(
        0.0 if answer is None else iou(*shared_and_joint(true, found)), f"MAD {mad:.1f}", {"mad": mad}
    )


def _alpha(answer: SegmentAnswer | None, true: NDArray[Any]) -> NDArray[np.float32]:
    if answer is None or answer.alpha is None:
        return np.zeros(true.shape, np.float32)
    if answer.alpha.shape != true.shape:
        raise BrokenCase("The case's mask is not the size of its image. Save it at that size.")
    return answer.alpha


def _pace(case: datasets.PaceCase, answer: TextAnswer | None) -> Score:
    stated = _pace_fields(answer.text if answer else "")
    app, activity, spoken = (str(stated.get(key) or "").strip() for key in ("app", "activity", "spoken"))
    elements = stated["elements"] if isinstance(stated.get("elements"), list) else []
    if not (app or activity or spoken or elements):
        return _WRONG
    expected, said, heard = plain(case.expect_activity), plain(activity), plain(spoken)
    checks = {
        "app": plain(case.expect_app) in plain(app),
        "activity": expected in said or bool(said and said in expected),
        "elements": len(elements) >= case.expect_elements_min,
        "must contain": all(plain(text) in heard for text in case.must_contain),
        "must not contain": not any(plain(text) in heard for text in case.must_not_contain),
        "pattern": not case.must_match or _is_found(case.must_match, spoken),
    }
    failed = [name for name, holds in checks.items() if not holds]
    return Score(0.0, f"failed: {', '.join(failed)}") if failed else _RIGHT


def _is_found(pattern: str, text: str) -> bool:
    try:
        return bool(regex.search(pattern, text, timeout=_PATTERN_SECONDS))
    except TimeoutError:
        raise BrokenCase(
            f"The case's regular expression ran for over {_PATTERN_SECONDS:g} s. Simplify it."
        ) from None


def _pace_fields(text: str) -> Record:
    """A reply that is not JSON, as from the built-in models, is used for every text field."""
    try:
        return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    except (ValueError, RecursionError):
        return dict.fromkeys(("app", "activity", "spoken"), text)


SCORERS: Mapping[str, Callable[[Any, Any], Score]] = {
    "identity": _worded,
    "read": _worded,
    "click": _click,
    "activity": _activity,
    "absent": _absent,
    "count": _count,
    "detect": _detect,
    "ocr": _ocr,
    "mask": _mask,
    "matte": _matte,
    "pace": _pace,
}
