"""What is at a point, and what a query finds, in words for the page."""

from __future__ import annotations

from screenlore.automation.safety.views import View
from screenlore.core.answers import Match
from screenlore.core.files import Record
from screenlore.core.geometry import Point
from screenlore.core.requests import Locate
from screenlore.query.answering import locate


def about(view: View, point: Point) -> Record:
    """The name is empty for something that would be recorded as a crop."""
    if not (element := view.listing.at(point)):
        return {}
    named = view.listing.named(element)
    states = sorted(element.states - {"focused", "checkable", "scrollable"})
    return {"kind": element.kind, "states": states, "name": named.name if named else ""}


def found_by(query: str, view: View) -> Record:
    """What a step would act on, or why it would not."""
    answer, _ = locate(Locate(view.picture, query, exact=True), view.scene)
    shown, status = answer.matches, "found"
    if answer.ambiguous:
        status, why = (
            "ambiguous",
            f'{len(shown)} things fit. Say which, as in "first {query}" or "{query} right of …".',
        )
    elif not answer:
        loose, _ = locate(Locate(view.picture, query), view.scene)
        shown, status = (loose.matches or answer.nearest or loose.nearest)[:3], "absent"
        labels = ", ".join(f'"{match.label}"' for match in shown)
        why = "Nothing in view has that whole name." + (f" Nearest: {labels}." if shown else "")
    else:
        status, why = _verdict(shown[0])
    return {"status": status, "why": why, "matches": [match.to_json() for match in shown]}


def _verdict(match: Match) -> tuple[str, str]:
    what = " ".join(filter(None, [match.kind, f'"{match.label}"' if match.label else ""]))
    if match.covered_by:
        return "blocked", f"Finds the {what}, which is covered by {match.covered_by}."
    if "disabled" in match.states:
        return "blocked", f"Finds the {what}, which is disabled."
    return "found", f"Finds the {what}."
