"""The peer of the builtin model: RapidOCR with its own settings, and fuzzy matching on what it reads."""

import os
import re
from itertools import combinations_with_replacement

from rapidfuzz import fuzz, process, utils

from screenlore.core.answers import LocateAnswer, Match, ReadAnswer, Span
from screenlore.core.geometry import Box
from screenlore.core.requests import Read

LEAST_RATIO, LEAST_RATIO_OF_RUN = 80, 90


def _best(query, spans, least):
    texts = [span.text for span in spans]
    best = process.extractOne(
        query, texts, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=least
    )
    return best and spans[best[2]]


def _runs(spans):
    """Every run of words in each line, placed by its share of the line's characters."""
    runs = []
    for span in spans:
        pitch = span.box.width / max(len(span.text), 1)
        for first, last in combinations_with_replacement(re.finditer(r"\S+", span.text), 2):
            box = span.box._replace(
                x1=span.box.x1 + first.start() * pitch, x2=span.box.x1 + last.end() * pitch
            )
            runs.append(Span(span.text[first.start() : last.end()], box))
    return runs


class StockOcr:
    name = "rapidocr"

    def __init__(self):
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        from rapidocr import RapidOCR

        self._engine = RapidOCR(params={"Global.log_level": "error"})

    def answer(self, request):
        spans = request.image.derived(self.name, lambda: self._read(request.image))
        if isinstance(request, Read):
            return ReadAnswer(spans)
        # The detector often takes a whole menu bar for one line, so a run of words that fits well counts.
        span = _best(request.query, spans, LEAST_RATIO) or _best(
            request.query, _runs(spans), LEAST_RATIO_OF_RUN
        )
        return LocateAnswer((Match(span.box.center, span.box, span.text),) if span else ())

    def _read(self, picture):
        result = self._engine(picture.to_pil())
        if result.txts is None:
            return ()
        return tuple(
            Span(text, Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()))
            for text, corners in zip(result.txts, result.boxes, strict=True)
        )
