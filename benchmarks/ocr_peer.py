"""The peer of the builtin model: RapidOCR with its own settings, and fuzzy matching on what it reads."""

import os

from rapidfuzz import fuzz, process, utils

from screenlore.core.answers import LocateAnswer, Match, ReadAnswer, Span
from screenlore.core.geometry import Box
from screenlore.core.requests import Read

LEAST_RATIO = 80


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
        texts = [span.text for span in spans]
        best = process.extractOne(
            request.query, texts, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=LEAST_RATIO
        )
        span = best and spans[best[2]]
        return LocateAnswer((Match(span.box.center, span.box, span.text),) if span else ())

    def _read(self, picture):
        result = self._engine(picture.to_pil())
        if result.txts is None:
            return ()
        return tuple(
            Span(text, Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()))
            for text, corners in zip(result.txts, result.boxes, strict=True)
        )
