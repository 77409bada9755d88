"""Running a batch: what the log lacks is done and logged, and then the results are written from the log."""

from __future__ import annotations

import functools
import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from screenlore.bulk import exports
from screenlore.bulk.items import LOG_NAME, items_of
from screenlore.bulk.ledger import Entry, Ledger, open_ledger, stamp
from screenlore.bulk.order import Order
from screenlore.bulk.worker import Job, Outcome, Worker, failure
from screenlore.core.errors import InputError, ModelError, UnreadableReply
from screenlore.core.files import Format, Record, unreadable, write_atomic
from screenlore.jobs.journal import Journal, open_journal
from screenlore.jobs.running import run_jobs
from screenlore.models.catalog import Catalog
from screenlore.models.fingerprint import fingerprint
from screenlore.models.resuming import Resumption, Sample, is_served, listing_of, resume, split_key
from screenlore.models.specs import ConfigPath, load_catalog
from screenlore.models.spelling import BUILT_IN

BATCH_LOG = Format("batch log", 1)

_GIVE_UP_AFTER = 5  # failures in a row that are no file's fault
_EXAMPLES = 10

_MakeWorker: TypeAlias = Callable[[], Worker]


@dataclass
class Summary:
    """`resumed` of the `total` came from an earlier run. `review` holds the first few that need a look."""

    total: int
    resumed: int
    note: str | None = None
    seconds: float = 0.0
    errors: int = 0
    doubtful: int = 0
    exit_code: int = 0
    review: list[Record] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)

    @property
    def per_second(self) -> float | None:
        return (self.total - self.resumed) / self.seconds if self.total > self.resumed else None

    def to_json(self) -> Record:
        keys = ("total", "resumed", "errors", "doubtful", "review", "note")
        counts = {key: getattr(self, key) for key in keys}
        pace = {
            "seconds": round(self.seconds, 2),
            "per_second": self.per_second and round(self.per_second, 3),
        }
        return {**counts, **pace, **{name: str(path) for name, path in self.files.items()}}


def run_batch(
    order: Order,
    *,
    config: ConfigPath = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    catalog = load_catalog(config)
    with open_ledger(order.folder, items_of(order), _settings(order, catalog)) as ledger:
        if not ledger.total:
            wanted = "recordings" if order.verb == "watch" else "images"
            raise InputError(f"{order.queries or order.folder} has no {wanted} in it. Check the path.")
        _check_out(order.out)
        with open_journal(order.out / LOG_NAME, BATCH_LOG) as log:
            make_worker: _MakeWorker = functools.partial(Worker, order, catalog.config)
            if cluster is None:
                make_worker = functools.cache(make_worker)  # The check and the run share loaded weights.
            resumed = _resume(order, catalog, ledger, log, make_worker, cluster)
            summary, started = Summary(ledger.total, ledger.settled, resumed.note), time.perf_counter()
            if resumed.outage and summary.resumed < summary.total:
                raise ModelError(resumed.outage)
            on_progress(summary.resumed, summary.total)
            finishing = run_jobs(
                make_worker,
                (_job(order, entry, carried=cluster is not None) for entry in ledger.waiting()),
                workers=workers,
                cluster=cluster,
                if_lost=_lost,
            )
            failures = 0
            with closing(finishing):
                for done, (job, outcome) in enumerate(finishing, summary.resumed + 1):
                    ledger.settle(job.entry.key, _store(log, order.out, job.entry, resumed.suffix, outcome))
                    on_progress(done, summary.total)
                    failures = _failures_in_a_row(failures, outcome)
                    if outcome.error:
                        summary.exit_code = max(summary.exit_code, outcome.error.exit_code)
            summary.seconds = time.perf_counter() - started
            _export(order, lambda: _results(order, ledger, log), summary)
    return summary


def _model_name(order: Order, catalog: Catalog) -> str:
    return "builtin" if order.verb == "watch" else order.model or catalog.config.default


def _settings(order: Order, catalog: Catalog) -> str:
    model = _model_name(order, catalog)
    if model in BUILT_IN and order.verb != "cutout" and order.device not in (None, "cpu"):
        raise InputError(f"{model} runs on the CPU alone. Leave out --device, or name an hf: model.")
    return json.dumps(
        [order.verb, fingerprint(model, catalog), order.every, order.mask, order.segmenter, order.text]
    )


def _check_out(out: Path) -> None:
    if (
        out.is_dir()
        and not (out / LOG_NAME).exists()
        and any(not path.name.startswith(".") for path in out.iterdir())
    ):
        raise InputError(
            f"{out} holds other files, which results could replace. Choose a new or empty --out."
        )


def _resume(
    order: Order,
    catalog: Catalog,
    ledger: Ledger,
    log: Journal,
    make_worker: _MakeWorker,
    cluster: str | None,
) -> Resumption:
    """Settle the entries whose results are in the log, and came from the weights that the model has now."""

    def ask(entry: Entry) -> Record:
        jobs = [_job(order, entry, carried=cluster is not None)]
        ((_, outcome),) = run_jobs(make_worker, jobs, cluster=cluster, if_lost=_lost)
        if isinstance(outcome.error, UnreadableReply):
            return {"text": "unreadable"}
        if outcome.error:
            raise ModelError(str(outcome.error))
        return outcome.record

    def samples(suffix: str) -> Iterator[Sample]:
        _settle(ledger, log, order.out, suffix)
        for entry, offset in ledger.shuffled():
            yield log.at(offset)["result"], functools.partial(ask, entry)

    model, resumed = catalog.model(_model_name(order, catalog)), Resumption()
    if is_served(model):
        keys = ((offset, split_key(record["key"])) for offset, record in _finished(log, order.out))
        last_use = {suffix: offset for offset, (key, suffix) in keys if key in ledger}
        logged = sorted(last_use, key=last_use.__getitem__, reverse=True)
        resumed = resume(model.name, "" if cluster else listing_of(model), logged, samples)
    _settle(ledger, log, order.out, resumed.suffix)
    return resumed


def _settle(ledger: Ledger, log: Journal, out: Path, suffix: str) -> None:
    ledger.reset()
    for offset, record in _finished(log, out):
        key, logged_suffix = split_key(record["key"])
        if logged_suffix == suffix:
            ledger.settle(key, offset)


def _finished(log: Journal, out: Path) -> Iterator[tuple[int, Record]]:
    """A failure is tried again, and so is a cut-out that was deleted or that other settings wrote over."""
    for offset, record in log.records():
        result = record["result"]
        if "error" not in result and (
            "cutout" not in result or stamp(out / result["cutout"]) == record["written"]
        ):
            yield offset, record


def _lost(job: Job, why: str) -> Outcome:
    return failure(ModelError(why))


def _job(order: Order, entry: Entry, *, carried: bool) -> Job:
    """A `carried` one holds the file's bytes, for a worker on another machine."""
    path = order.folder / entry.item.file
    try:
        if path.exists() and not path.is_file():
            return Job(entry, InputError(f"{path} is not a file that can be read. Check its permissions."))
        return Job(entry, path.read_bytes() if carried else path)
    except OSError as error:
        return Job(entry, unreadable(path, "file", error))


def _store(log: Journal, out: Path, entry: Entry, suffix: str, outcome: Outcome) -> int:
    asked = {name: value for name, value in vars(entry.item).items() if value is not None}
    record: Record = {"key": entry.key + suffix, "result": {**asked, **outcome.record}}
    if outcome.png is not None:
        write_atomic(path := out / outcome.record["cutout"], outcome.png)
        record["written"] = stamp(path)
    return log.append(record)


def _failures_in_a_row(before: int, outcome: Outcome) -> int:
    """A bad file says nothing of the model, and an unreadable reply shows that it is up."""
    if outcome.error is None or isinstance(outcome.error, UnreadableReply):
        return 0
    if outcome.bad_file:
        return before
    if before + 1 < _GIVE_UP_AFTER:
        return before + 1
    cause = " ".join(str(outcome.error).splitlines())
    raise type(outcome.error)(
        f"{cause}\nStopped after {_GIVE_UP_AFTER} such failures. Run this again to resume."
    )


def _results(order: Order, ledger: Ledger, log: Journal) -> Iterator[Record]:
    for offset in ledger.offsets():
        result = log.at(offset)["result"]
        if order.format != "jsonl" and exports.lacks_box(result):
            result["doubt"] = (
                f"the model gave a point and no box, so the {order.format} labels leave this image out"
            )
        yield result


def _export(order: Order, results: exports.Results, summary: Summary) -> None:
    for result in results():
        summary.errors += "error" in result
        summary.doubtful += bool(result.get("doubt"))
        reason = exports.reason_to_review(result)
        if reason and len(summary.review) < _EXAMPLES:
            summary.review.append({"file": result["file"], "query": result.get("query"), "reason": reason})
    summary.files["results"] = exports.write_jsonl(results, order.out)
    summary.files["review_list"] = exports.write_review(results, order.out)
    if order.format in exports.WRITERS:
        summary.files[order.format] = exports.WRITERS[order.format](results, order.out)
