"""Doing one item. A worker writes nothing, so that it can run on another machine."""

from __future__ import annotations

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from screenlore.batch.manifest import Entry
from screenlore.batch.spec import BatchSpec
from screenlore.core.answers import Answer, CountAnswer, LocateAnswer, Match, ReadAnswer, SegmentAnswer
from screenlore.core.errors import InputError, MissingExtra, ScreenloreError, Unsupported
from screenlore.core.files import Record
from screenlore.core.images import Picture, load_image
from screenlore.models.catalog import Catalog
from screenlore.models.config import Config
from screenlore.verbs.cutout import cutout
from screenlore.verbs.images import count, find, read

_SURE = 0.75
_SURE_OF_TEXT = 0.8
_SPECK, _NEARLY_ALL = 0.001, 0.97  # of the image
_MOSTLY_EDGE = 0.5


@dataclass(frozen=True)
class Job:
    """`source` is the file, its bytes where the worker is elsewhere, or why it cannot be had."""

    entry: Entry
    source: Path | bytes | InputError


@dataclass(frozen=True)
class ItemResult:
    """`record` holds the verb's JSON, or an error. `bad_file` says that the error is this file's alone."""

    record: Record
    png: bytes | None = None
    error: ScreenloreError | None = None
    bad_file: bool = False


def failure(error: ScreenloreError, *, bad_file: bool = False, so_far: Record | None = None) -> ItemResult:
    # Copy the error, since the original's traceback keeps an image in memory.
    return ItemResult({**(so_far or {}), "error": error.to_json()}, None, type(error)(str(error)), bad_file)


class BatchWorker:
    def __init__(self, spec: BatchSpec, config: Config) -> None:
        self._spec = spec
        self._model = Catalog(config, spec.device).model(spec.model or config.default)

    def __call__(self, job: Job) -> ItemResult:
        try:
            return self._do(job)
        except ScreenloreError:
            raise
        except Exception as error:
            # Without this, the file would stop every run that reached it.
            remedy = f"This is a bug in screenlore. Run {self._spec.verb} on this file with --debug."
            return failure(ScreenloreError(f"{type(error).__name__}: {error}\n{remedy}"))

    def _do(self, job: Job) -> ItemResult:
        if isinstance(job.source, InputError):
            return failure(job.source, bad_file=True)
        if self._spec.verb == "watch":
            return self._watch(job.source, job.entry.item.file)
        try:
            picture = load_image(job.source, name=job.entry.item.file)
        except InputError as error:
            return failure(error, bad_file=True)
        try:
            return self._do_image(job.entry, picture)
        except ScreenloreError as error:
            # With one query for all files, a request that is unsupported for one is unsupported for all.
            if isinstance(error, MissingExtra) or (isinstance(error, Unsupported) and not self._spec.queries):
                raise
            return failure(
                error, bad_file=bool(self._spec.queries) and isinstance(error, InputError | Unsupported)
            )

    def _do_image(self, entry: Entry, picture: Picture) -> ItemResult:
        spec, item, size = self._spec, entry.item, {"size": list(picture.size)}
        if spec.verb != "cutout":
            answer = self._answer(picture, item.query or "")
            return ItemResult({**size, **answer.to_json(), "doubt": review_reason(answer)})
        cut = cutout(
            picture,
            item.query,
            box=item.box,
            point=item.point,
            mask=spec.mask,
            model=self._model,
            segmenter=spec.segmenter,
            device=spec.device,
        )
        record = {**size, **cut.to_json(), "doubt": review_reason(cut.answer)}
        return (
            ItemResult({**record, "cutout": f"{entry.stem}.png"}, cut.to_png()) if cut else ItemResult(record)
        )

    def _answer(self, picture: Picture, query: str) -> Answer:
        if self._spec.verb == "find":
            return find(picture, query, every=self._spec.every, model=self._model)
        if self._spec.verb == "count":
            return count(picture, query, model=self._model)
        return read(picture, model=self._model)

    def _watch(self, source: Path | bytes, file: str) -> ItemResult:
        from screenlore.verbs.watch import watch

        events: list[Record] = []
        with ExitStack() as cleanup:
            if isinstance(source, bytes):
                path = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / Path(file).name
                path.write_bytes(source)
                source = path
            try:
                for event in cleanup.enter_context(watch(source.absolute(), text=self._spec.text)):
                    events.append(event.to_json())
            except InputError as error:
                return failure(error, bad_file=True, so_far={"events": events})
        return ItemResult({"events": events})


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
