"""Reading people's text files, and writing ours so that a crash leaves the old one or the new one."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import re
import secrets
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from screenlore.core.errors import InputError
from screenlore.core.limits import MAX_SUITE_FILE_BYTES, MAX_SUITE_FILE_LINES, MAX_TEXT_FILE_BYTES

Record: TypeAlias = dict[str, Any]

RUNS_FOLDER = Path("screenlore-runs")  # where results go unless the user says


def unreadable(path: Path, what: str, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"There is no {what} at {path}. Check the path.")
    return InputError(f"Cannot read the {what} at {path}: {error.strerror or error}.")


def unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Free some space, or choose another place."
    )


def too_large(path: Path, what: str, limit: int) -> InputError:
    return InputError(f"{path} is over {limit // 2**20} MiB, the limit for any {what}. Use a smaller file.")


def not_unicode(path: Path, line: int) -> InputError:
    return InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.")


def read_bytes(path: Path, what: str, limit: int) -> bytes:
    """`what` names the file in errors: "flow", say."""
    try:
        with path.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            if size > limit:
                raise too_large(path, what, limit)
            data = stream.read() if size else stream.read(limit + 1)  # a pipe states no size
    except OSError as error:
        raise unreadable(path, what, error) from error
    except ValueError as error:
        raise InputError(f"{str(path)!r} is not a usable path ({error}).") from error
    if len(data) > limit:
        raise too_large(path, what, limit)
    return data


def decoded(data: bytes, errors: str = "strict") -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file."""
    return data.decode(json.detect_encoding(data), errors)


def read_text(path: Path, what: str, limit: int = MAX_TEXT_FILE_BYTES) -> str:
    data = read_bytes(path, what, limit)
    try:
        return decoded(data)
    except UnicodeDecodeError as error:
        raise not_unicode(path, data.count(b"\n", 0, error.start) + 1) from error


def read_lines(path: Path, what: str) -> list[str]:
    """The lines of a file of cases or queries, with their ends."""
    text = read_text(path, what, MAX_SUITE_FILE_BYTES)
    if max(text.count("\n"), text.count("\r")) > MAX_SUITE_FILE_LINES:
        raise InputError(f"{path} has over {MAX_SUITE_FILE_LINES:,} lines. Split it.")
    return re.findall(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+", text)


def file_digest(path: Path) -> str:
    """Empty for a missing file, since recorded replies are scored with no images."""
    try:
        status = path.stat()
        return _hashed(path, status.st_mtime_ns, status.st_size)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise unreadable(path, "file", error) from error


@functools.lru_cache(maxsize=8192)
def _hashed(path: Path, _modified: int, _size: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def private_file(name: str) -> Path:
    """A place for something that only this user may read."""
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    (folder := Path(state, "screenlore", "private")).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / name


def write_atomic(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step, making its folder if need be."""
    with replacing(path) as stream:
        stream.write(content.encode(errors="replace") if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Like `write_atomic`, but as a stream. `path` changes only if the block raises no error."""
    temporary = path.parent / f".{path.name[:48]}.{secrets.token_hex(4)}.tmp"
    try:
        mode = path.stat().st_mode if path.exists() else None
        if mode is not None and not stat.S_ISREG(mode):
            raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("xb") as stream:
                if mode is not None:  # a private file stays private
                    with suppress(OSError):  # some disks have no permissions
                        temporary.chmod(stat.S_IMODE(mode))
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from error


def json_line(record: Record) -> bytes:
    # A lone surrogate, as in a file name that is not UTF-8, becomes the JSON escape that reads back as it.
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def append_line(stream: BinaryIO, line: bytes) -> int:
    """Append to a file that is open as "a+b" with no buffer, and return where the line begins."""
    end = stream.seek(0, os.SEEK_END)
    stream.seek(max(end - 1, 0))
    # Start a new line if a crash cut the last one short.
    unwritten = memoryview(line if stream.read(1) in (b"", b"\n") else b"\n" + line)
    while unwritten:
        unwritten = unwritten[stream.write(unwritten) :]
    return stream.tell() - len(line)


@dataclass(frozen=True)
class Format:
    """A kind of stored file. `migrations[n]` turns a record of version n into one of n + 1."""

    name: str
    version: int
    migrations: Mapping[int, Callable[[Record], Record]] = field(default_factory=dict)

    def upgrade(self, record: Record, where: str) -> Record:
        """Bring a record to the current version. One that states none, as people write them, is version 1."""
        stated = record.get("version", 1)
        if not (whole := re.fullmatch(r"([1-9][0-9]{0,8})(?:\.0)?", str(stated))):
            raise InputError(f"{where}: the version must be a whole number from 1, not {stated!r:.40}.")
        if int(whole[1]) > self.version:
            raise InputError(
                f"{where}: this {self.name} is version {stated}, and this screenlore reads up to "
                f"{self.version}. Upgrade screenlore."
            )
        for version in range(int(whole[1]), self.version):
            record = self.migrations[version](record)
        return {**record, "version": self.version}

    def save(self, path: Path, record: Record) -> None:
        stamped = {"format": self.name, "version": self.version, **record}
        write_atomic(path, json.dumps(stamped, ensure_ascii=False, indent=1) + "\n")

    def load(self, path: Path) -> Record:
        try:
            record = json.loads(read_text(path, self.name))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not a screenlore {self.name}: {error}.") from error
        if not isinstance(record, dict) or record.get("format") != self.name:
            raise InputError(f"{path} is not a screenlore {self.name}.")
        return self.upgrade(record, str(path))
