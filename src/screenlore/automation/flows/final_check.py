"""The check that ends a saved flow: something that was false before the task, and is true after it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from screenlore.automation.observer import read_spans
from screenlore.automation.safety.views import View
from screenlore.automation.secrets import Secrets
from screenlore.core.answers import Span
from screenlore.core.roles import CONTROL_ROLES, FIELD_ROLES
from screenlore.query.text import find_text

_FEWEST_LETTERS = 4
_MOST_WORDS = 12
_MISREAD = 88  # least similarity, of 100, between two readings of one text
_TIME = re.compile(r"\d:\d\d")
_SERIAL = re.compile(r"\d{3}")
_MESSAGE_ROLES = ("alert", "status")


class FinalCheck:
    """Call `saw` with each screen that came before the action that completed the task."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._screens: list[Sequence[Span]] = []
        self._texts: set[str] = set()

    def saw(self, view: View) -> None:
        self._screens.append(spans := read_spans(view.picture))
        # The tree also knows the text that OCR missed, as under a backdrop.
        listed = (*view.tree_nodes, *(each.node for each in view.tree.covered))
        self._texts |= {span.text for span in spans} | {node.name for node in listed if node.name}

    def appeared(self, end: View, flashed: Sequence[str], typed: str) -> str | None:
        """The likeliest message among the texts that no earlier screen had."""
        spans, nodes = read_spans(end.picture), (*end.tree_nodes, *end.pixel_nodes)

        def lies_in(span: Span, roles: Sequence[str] | frozenset[str]) -> bool:
            return any(node.role in roles and node.box.contains(span.box.center) for node in nodes)

        # A field shows what was typed whether or not the form was accepted.
        shown = [span for span in spans if not lies_in(span, FIELD_ROLES)]
        announced = [span.text for span in shown if lies_in(span, _MESSAGE_ROLES)]
        shown.sort(
            key=lambda span: (
                lies_in(span, CONTROL_ROLES - {"link"}),
                not any(word in typed.split() for word in re.findall(r"\w{3,}", span.text)),
                -len(span.text.split()),
            )
        )
        for text in (*announced, *flashed, *(span.text for span in shown)):
            for wording in self._wordings(text, typed):
                if not self._was_seen(wording) and (text in flashed or find_text(spans, wording)):
                    return wording
        return None

    def vanished(self, end: View) -> str | None:
        """A text of the first screen that has now gone, provided that most of that screen has stayed."""
        first, spans = self._screens[0], read_spans(end.picture)
        now = {span.text for span in spans} | {node.name for node in end.tree_nodes}
        gone = [span.text for span in first if not (find_text(spans, span.text) or _is_among(span.text, now))]
        if 2 * len(gone) > len(first):
            return None
        return next((text for text in gone if self._is_usable(text) and not _TIME.search(text)), None)

    def _wordings(self, text: str, typed: str) -> Iterator[str]:
        """Ways to quote `text`. Times and new serial numbers vary, so wordings without them come first."""
        words = text.split()[:_MOST_WORDS]
        runs: list[list[str]] = [[]]
        for word in words:
            bare = word.strip(".,:;!#\"'()")
            if _TIME.search(word) or (
                _SERIAL.search(word) and bare not in typed and not self._was_seen(bare)
            ):
                runs.append([])
            else:
                runs[-1].append(word)
        wordings = [" ".join(run) for run in sorted(runs, key=lambda run: -len(" ".join(run)))]
        whole = [] if _TIME.search(text) else [" ".join(words)]
        return filter(self._is_usable, dict.fromkeys([*wordings, *whole]))

    def _is_usable(self, text: str) -> bool:
        is_wordy = sum(map(str.isalpha, text)) >= _FEWEST_LETTERS
        return is_wordy and self._secrets.scrub_seen(text) == text and "•" not in text

    def _was_seen(self, text: str) -> bool:
        return _is_among(text, self._texts) or any(find_text(spans, text) for spans in self._screens)


def _is_among(text: str, others: set[str]) -> bool:
    """Whether one of `others` holds `text`, allowing for OCR errors but not for other digits."""
    numbers = set(re.findall(r"\d+", text))
    return any(
        (fuzz.partial_ratio if len(other) > len(text) else fuzz.ratio)(text.casefold(), other.casefold())
        >= _MISREAD
        and numbers <= set(re.findall(r"\d+", other))
        for other in others
    )
