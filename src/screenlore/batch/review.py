"""Which results a person should look at."""

from __future__ import annotations

from screenlore.core.answers import Answer, CountAnswer, LocateAnswer, Match, ReadAnswer, SegmentAnswer

_SURE = 0.75
_SURE_OF_TEXT = 0.8
_SPECK, _NEARLY_ALL = 0.001, 0.97  # of the image
_MOSTLY_EDGE = 0.5


def review_reason(answer: Answer) -> str | None:
    match answer:
        case LocateAnswer(ambiguous=True):
            return f"{len(answer.matches)} things fit equally well"
        case LocateAnswer(matches=()):
            close = [match for match in answer.nearest if (match.score or 0) >= _SURE]
            return f"absent, but {close[0]} came close" if close else None
        case CountAnswer() if answer.count != len(answer.matches):
            return f"it counted {answer.count} and pointed at {len(answer.matches)}"
        case LocateAnswer() | CountAnswer():
            return _weakest(answer.matches)
        case ReadAnswer(spans):
            unsure = [span for span in spans if span.score is not None and span.score < _SURE_OF_TEXT]
            if len(unsure) > len(spans) / 10:
                return f"{len(unsure)} of {len(spans)} spans are unsure, such as {unsure[0].text!r}"
            return None if spans else "it holds no text"
        case SegmentAnswer():
            return _about_cutout(answer)
    return None


def _weakest(matches: tuple[Match, ...]) -> str | None:
    weak = [(match.score, str(match)) for match in matches if match.score is not None and match.score < _SURE]
    return f"{min(weak)[1]} scores only {min(weak)[0]:.2f}" if weak else None


def _about_cutout(answer: SegmentAnswer) -> str | None:
    if answer.alpha is None:
        return "nothing was cut out"
    covered = float((answer.alpha > 0).mean())
    if not _SPECK < covered < _NEARLY_ALL:
        return f"the cut-out covers {covered:.1%} of the image"
    if float((answer.alpha == 1).mean()) < (1 - _MOSTLY_EDGE) * covered:
        return "most of the cut-out is see-through"
    return _weakest(answer.matches)
