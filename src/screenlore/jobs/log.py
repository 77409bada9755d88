"""A run that can be resumed: each result is logged under a key, and only what the log lacks is done."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from screenlore.core.errors import InputError
from screenlore.core.files import Format, Record
from screenlore.jobs.journal import Journal, open_journal
from screenlore.jobs.pool import Job, Pool, Result
from screenlore.jobs.resuming import Probe, Resumption, resume, split_key


class GaveUp(Exception):
    """Too many jobs in a row met an outage. The last result that was yielded describes it."""


class JobLog:
    """Each record has a `key`. A job is redone unless `is_final` holds for its key's last record.

    The index lives in a temporary database, to keep memory flat.
    """

    def __init__(
        self, journal: Journal, index: sqlite3.Connection, is_final: Callable[[Record], bool]
    ) -> None:
        self.folder = journal.path.parent
        self._journal, self._index = journal, index
        index.executescript(
            "CREATE TABLE logged (stem, suffix, offset, is_final, PRIMARY KEY (stem, suffix)) WITHOUT ROWID;"
            "CREATE TABLE wanted (stem PRIMARY KEY, place) WITHOUT ROWID;"
        )
        for offset, record in journal.records():
            self._note(record["key"], offset, is_final=is_final(record))

    def lacks(self, key: str) -> bool:
        query = "SELECT 1 FROM logged WHERE stem = ? AND suffix = ? AND is_final"
        return not self._index.execute(query, split_key(key)).fetchone()

    def __getitem__(self, key: str) -> Record:
        query = "SELECT offset FROM logged WHERE stem = ? AND suffix = ?"
        return self._journal.at(*self._index.execute(query, split_key(key)).fetchone())

    def resume(
        self, name: str, listing: str, keys: Iterable[str], probe: Callable[[int, Record], Probe | None]
    ) -> Resumption:
        """Find the records of a served model's current weights. `probe` gets a key's index and record."""
        self._index.execute("DELETE FROM wanted")
        self._index.executemany("INSERT OR IGNORE INTO wanted (place, stem) VALUES (?, ?)", enumerate(keys))
        done = "FROM logged JOIN wanted USING (stem) WHERE is_final"

        def probes(suffix: str) -> Iterator[Probe]:
            # Keys are hashes, so their order spreads the probes over the run.
            query = f"SELECT place, offset {done} AND suffix = ? ORDER BY stem"
            rows = cursors.enter_context(closing(self._index.execute(query, (suffix,))))
            return filter(None, (probe(place, self._journal.at(offset)) for place, offset in rows))

        latest_first = self._index.execute(f"SELECT suffix {done} GROUP BY suffix ORDER BY max(offset) DESC")
        with ExitStack() as cursors:
            return resume(name, listing, [suffix for (suffix,) in latest_first], probes)

    def fill(
        self,
        pool: Pool[Job, Result],
        jobs: Iterable[Job],
        record_of: Callable[[Job, Result], Record],
        is_outage: Callable[[Result], bool | None],
        max_outages: int,
    ) -> Iterator[Result]:
        """Run `jobs`, and yield each result once it is logged. `is_outage` gives None if it cannot tell."""
        outages = 0
        with closing(pool.run(jobs)) as finishing:
            for job, result in finishing:
                record = record_of(job, result)
                self._note(record["key"], self._journal.append(record), is_final=True)
                yield result
                if (is_down := is_outage(result)) is not None:
                    outages = outages + 1 if is_down else 0
                if outages == max_outages:
                    raise GaveUp

    def _note(self, key: str, offset: int, *, is_final: bool) -> None:
        self._index.execute("REPLACE INTO logged VALUES (?, ?, ?, ?)", (*split_key(key), offset, is_final))


@contextmanager
def open_job_log(path: Path, format: Format, is_final: Callable[[Record], bool]) -> Iterator[JobLog]:
    with open_journal(path, format) as journal, temporary_database() as index:
        yield JobLog(journal, index, is_final)


@contextmanager
def temporary_database() -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect("")) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise InputError(
            f"Cannot keep the list of jobs in the temporary folder: {error}. Free some space, or set TMPDIR."
        ) from error
