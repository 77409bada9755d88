"""Running a batch: what the log lacks is done and logged, and then the results are written from the log."""

from __future__ import annotations

import functools
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from screenlore.batch import exports
from screenlore.batch.items import LOG_NAME, items_of
from screenlore.batch.manifest import Entry, Manifest, open_manifest, stamp
from screenlore.batch.spec import BatchSpec
from screenlore.batch.worker import BatchWorker, ItemResult, Job, failure
from screenlore.core.errors import InputError, ModelError, UnreadableReply
from screenlore.core.files import Format, Record, unreadable, write_atomic
from screenlore.jobs.log import GaveUp, JobLog, open_job_log
from screenlore.jobs.pool import Pool
from screenlore.jobs.resuming import Probe, Resumption
from screenlore.models.catalog import Catalog
from screenlore.models.fingerprint import fingerprint, is_served, listing_of
from screenlore.models.loading import ConfigPath, load_catalog
from screenlore.models.spec import BUILT_IN

BATCH_LOG = Format("batch log", 1)

_GIVE_UP_AFTER = 5  # failures in a row that no single file caused
_EXAMPLES = 10


@dataclass
class Summary:
    """`resumed` of the `total` came from an earlier run. `review` holds the first few doubtful results."""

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
    spec: BatchSpec,
    *,
    config: ConfigPath = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    catalog = load_catalog(config)
    with open_manifest(spec.folder, items_of(spec), _settings(spec, catalog)) as manifest:
        if not manifest.total:
            wanted = "recordings" if spec.verb == "watch" else "images"
            raise InputError(f"{spec.queries or spec.folder} has no {wanted} in it. Check the path.")
        _check_out(spec.out)
        with open_job_log(spec.out / LOG_NAME, BATCH_LOG, functools.partial(_is_final, spec.out)) as log:
            make_worker = functools.partial(BatchWorker, spec, catalog.config)
            # In this process, the check of the log and the run share loaded weights.
            pool = Pool(make_worker if cluster else functools.cache(make_worker), workers, cluster, _lost)
            resumed = _resume(spec, catalog, manifest, log, pool)
            waiting = sum(log.lacks(entry.key + resumed.suffix) for entry in manifest)
            summary, started = (
                Summary(manifest.total, manifest.total - waiting, resumed.note),
                time.perf_counter(),
            )
            if resumed.outage and waiting:
                raise ModelError(resumed.outage)
            on_progress(summary.resumed, summary.total)
            for done, outcome in enumerate(
                _fill(spec, manifest, log, pool, resumed.suffix), summary.resumed + 1
            ):
                on_progress(done, summary.total)
                if outcome.error:
                    summary.exit_code = max(summary.exit_code, outcome.error.exit_code)
            summary.seconds = time.perf_counter() - started
            _export(spec, lambda: _results(spec, manifest, log, resumed.suffix), summary)
    return summary


def _model_name(spec: BatchSpec, catalog: Catalog) -> str:
    return "builtin" if spec.verb == "watch" else spec.model or catalog.config.default


def _settings(spec: BatchSpec, catalog: Catalog) -> str:
    model = _model_name(spec, catalog)
    if model in BUILT_IN and spec.verb != "cutout" and spec.device not in (None, "cpu"):
        raise InputError(f"{model} runs on the CPU alone. Leave out --device, or name an hf: model.")
    return json.dumps(
        [spec.verb, fingerprint(model, catalog), spec.every, spec.mask, spec.segmenter, spec.text]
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
    spec: BatchSpec, catalog: Catalog, manifest: Manifest, log: JobLog, pool: Pool[Job, ItemResult]
) -> Resumption:
    """Which results in the log came from the weights that the model has now."""
    model = catalog.model(_model_name(spec, catalog))
    if not is_served(model):
        return Resumption()

    def ask(place: int) -> Record:
        outcome = pool.run_one(_job(spec, manifest[place], with_bytes=pool.cluster is not None))
        if isinstance(outcome.error, UnreadableReply):
            return {"text": "unreadable"}
        if outcome.error:
            raise ModelError(str(outcome.error))
        return outcome.record

    def probe(place: int, record: Record) -> Probe:
        return record["result"], functools.partial(ask, place)

    keys = (entry.key for entry in manifest)
    return log.resume(model.name, "" if pool.cluster else listing_of(model), keys, probe)


def _fill(
    spec: BatchSpec, manifest: Manifest, log: JobLog, pool: Pool[Job, ItemResult], suffix: str
) -> Iterator[ItemResult]:
    waiting = (entry for entry in manifest if log.lacks(entry.key + suffix))
    jobs = (_job(spec, entry, with_bytes=pool.cluster is not None) for entry in waiting)
    try:
        for outcome in log.fill(
            pool, jobs, functools.partial(_store, spec.out, suffix), _is_outage, _GIVE_UP_AFTER
        ):
            yield outcome
    except GaveUp:
        assert outcome.error
        cause = " ".join(str(outcome.error).splitlines())
        raise type(outcome.error)(
            f"{cause}\nStopped after {_GIVE_UP_AFTER} such failures. Run this again to resume."
        ) from None


def _is_final(out: Path, record: Record) -> bool:
    """A failure is retried, and so is a cut-out whose file has been deleted or overwritten."""
    result = record["result"]
    return "error" not in result and (
        "cutout" not in result or stamp(out / result["cutout"]) == record["written"]
    )


def _lost(job: Job, why: str) -> ItemResult:
    return failure(ModelError(why))


def _job(spec: BatchSpec, entry: Entry, *, with_bytes: bool) -> Job:
    """With `with_bytes`, the job holds the file's bytes, for a worker on another machine."""
    path = spec.folder / entry.item.file
    try:
        if path.exists() and not path.is_file():
            return Job(entry, InputError(f"{path} is not a file that can be read. Check its permissions."))
        return Job(entry, path.read_bytes() if with_bytes else path)
    except OSError as error:
        return Job(entry, unreadable(path, "file", error))


def _store(out: Path, suffix: str, job: Job, outcome: ItemResult) -> Record:
    """Write the cut-out, if there is one, and give the record for the log."""
    asked = {name: value for name, value in vars(job.entry.item).items() if value is not None}
    record: Record = {"key": job.entry.key + suffix, "result": {**asked, **outcome.record}}
    if outcome.png is not None:
        write_atomic(path := out / outcome.record["cutout"], outcome.png)
        record["written"] = stamp(path)
    return record


def _is_outage(outcome: ItemResult) -> bool | None:
    """None for a bad file, which says nothing of the model. An unreadable reply shows that it is up."""
    if outcome.error is None or isinstance(outcome.error, UnreadableReply):
        return False
    return None if outcome.bad_file else True


def _results(spec: BatchSpec, manifest: Manifest, log: JobLog, suffix: str) -> Iterator[Record]:
    for entry in manifest:
        result = log[entry.key + suffix]["result"]
        if spec.format != "jsonl" and exports.lacks_box(result):
            result["doubt"] = (
                f"the model gave a point and no box, so the {spec.format} labels leave this image out"
            )
        yield result


def _export(spec: BatchSpec, results: exports.Results, summary: Summary) -> None:
    for result in results():
        summary.errors += "error" in result
        summary.doubtful += bool(result.get("doubt"))
        reason = exports.reason_to_review(result)
        if reason and len(summary.review) < _EXAMPLES:
            summary.review.append({"file": result["file"], "query": result.get("query"), "reason": reason})
    summary.files["results"] = exports.write_jsonl(results, spec.out)
    summary.files["review_list"] = exports.write_review(results, spec.out)
    if spec.format in exports.WRITERS:
        summary.files[spec.format] = exports.WRITERS[spec.format](results, spec.out)
