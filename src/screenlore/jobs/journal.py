"""An append-only file of JSON lines: a header, and then one record for each piece of finished work."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from screenlore.core.errors import InputError
from screenlore.core.files import Format, Record, unreadable, unwritable, write_atomic
from screenlore.core.locks import locked

# A killed process loses nothing that was appended. This bounds what a power cut can take.
_SYNC_SECONDS = 1.0


class JournalReader:
    """Reads while another process appends. Records come in the current version, whichever they were in."""

    def __init__(self, path: Path, format: Format, stream: BinaryIO) -> None:
        self.path = path
        self._format = format
        self._stream = stream
        header = _parsed(stream.readline())
        if header is None or header.get("format") != format.name:
            raise InputError(f"{path} is not a screenlore {format.name}. Choose another place.")
        self.header = format.upgrade(header, str(path))
        self._first = stream.tell()

    def __iter__(self) -> Iterator[Record]:
        return (record for _, record in self.with_offsets())

    def with_offsets(self) -> Iterator[tuple[int, Record]]:
        """Each record, after the place where `at` finds it. A torn line is work that was never finished."""
        offset = self._first
        while line := self._line_at(offset):
            if (record := _parsed(line)) is not None:
                yield offset, self._upgraded(record)
            offset += len(line)

    def at(self, offset: int) -> Record:
        return self._upgraded(json.loads(self._line_at(offset)))

    def _line_at(self, offset: int) -> bytes:
        self._stream.seek(offset)
        return self._stream.readline()

    def _upgraded(self, record: Record) -> Record:
        # Each line states its own version, as a later release may append to an earlier one's file.
        upgraded = self._format.upgrade(record, str(self.path))
        del upgraded["version"]
        return upgraded


class Journal(JournalReader):
    """The one writer. Use it from one thread."""

    def __init__(self, path: Path, format: Format, stream: BinaryIO, sink: BinaryIO) -> None:
        super().__init__(path, format, stream)
        self._sink = sink
        self._synced = time.monotonic()
        self._end = stream.seek(-1, os.SEEK_END) + 1
        self._torn = stream.read(1) != b"\n"

    def append(self, record: Record) -> int:
        """Add a record, and return the place where `at` finds it."""
        line = json_line({**record, "version": self._format.version})
        unwritten = memoryview(b"\n" + line if self._torn else line)
        self._torn = True
        try:
            while unwritten:
                written = self._sink.write(unwritten)
                self._end += written
                unwritten = unwritten[written:]
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._sink.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise unwritable(self.path, error) from error
        self._torn = False
        return self._end - len(line)


@contextmanager
def read_journal(path: Path, format: Format) -> Iterator[JournalReader]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise unreadable(path, format.name, error) from error
    with stream:
        yield JournalReader(path, format, stream)


@contextmanager
def open_journal(path: Path, format: Format, header: Record) -> Iterator[Journal]:
    """Lock the journal and take it up where it ended. `header` is stored only if the file is new."""
    with locked(path):
        if not path.exists() or not path.stat().st_size:
            write_atomic(path, json_line({"format": format.name, "version": format.version, **header}))
        try:
            sink = path.open("ab", buffering=0)
        except OSError as error:
            raise unwritable(path, error) from error
        with sink, path.open("rb") as stream:
            try:
                yield Journal(path, format, stream, sink)
            finally:
                with suppress(OSError):
                    os.fsync(sink.fileno())


def json_line(record: Record) -> bytes:
    # A lone surrogate, as in a file name that is not UTF-8, becomes the JSON escape that reads back as it.
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _parsed(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
