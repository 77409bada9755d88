"""An append-only file of JSON lines: a header, and then one record for each piece of finished work."""

from __future__ import annotations

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from screenlore.core.errors import InputError
from screenlore.core.files import Format, Record, append_line, json_line, unwritable, write_atomic
from screenlore.core.locks import locked

# A killed process loses nothing that was appended. This bounds what a power cut can take.
_SYNC_SECONDS = 1.0
_CRC_KEY = b', "crc": '
_TEMPORARY_FILES = f".*.{'[0-9a-f]' * 8}.tmp"  # what `replacing` leaves when it is killed


class Journal:
    """Use from one thread. Records are upgraded to the current version as they are read."""

    def __init__(self, path: Path, format: Format, stream: BinaryIO, sink: BinaryIO) -> None:
        self.path = path
        self._format, self._stream, self._sink = format, stream, sink
        header = _parsed(stream.readline(2**16))
        if header is None or header.get("format") != format.name:
            raise InputError(f"{path} is not a screenlore {format.name}. Choose another place.")
        format.upgrade(header, str(path))
        self._first = stream.tell()
        self._synced = time.monotonic()

    def records(self) -> Iterator[tuple[int, Record]]:
        """Yield each record with its offset. A torn or altered line is skipped, so its work is redone."""
        offset = self._first
        while line := self._line_at(offset):
            body, _, checksum = line.rstrip().rpartition(_CRC_KEY)
            if checksum == b"%d}" % zlib.crc32(body) and (record := _parsed(line)):
                yield offset, self._upgraded(record)
            offset += len(line)

    def at(self, offset: int) -> Record:
        return self._upgraded(json.loads(self._line_at(offset)))

    def append(self, record: Record) -> int:
        """Add a record, and return its offset for `at`."""
        body = json_line({**record, "version": self._format.version}).removesuffix(b"}\n")
        line = b"%s%s%d}\n" % (body, _CRC_KEY, zlib.crc32(body))
        try:
            offset = append_line(self._sink, line)
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._sink.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise unwritable(self.path, error) from error
        return offset

    def _line_at(self, offset: int) -> bytes:
        self._stream.seek(offset)
        return self._stream.readline()

    def _upgraded(self, record: Record) -> Record:
        # Each line states its own version, as a later release may append to an earlier one's file.
        del record["crc"]
        upgraded = self._format.upgrade(record, str(self.path))
        del upgraded["version"]
        return upgraded


@contextmanager
def open_journal(path: Path, format: Format) -> Iterator[Journal]:
    """Open a journal to append to it. Its lock also keeps other runs out of the files beside it."""
    with locked(path):
        try:
            if not path.exists() or not path.stat().st_size:
                write_atomic(path, json_line({"format": format.name, "version": format.version}))
            sink = path.open("a+b", buffering=0)
            for leftover in path.parent.glob(_TEMPORARY_FILES):
                leftover.unlink(missing_ok=True)
        except OSError as error:
            raise unwritable(path, error) from error
        with sink, path.open("rb") as stream:
            try:
                yield Journal(path, format, stream, sink)
            finally:
                with suppress(OSError):
                    os.fsync(sink.fileno())


def _parsed(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
