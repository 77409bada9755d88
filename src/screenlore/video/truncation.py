"""Whether a file is shorter than its own header says. FFmpeg reads such a file without complaint."""

from __future__ import annotations

import os
from pathlib import Path
from typing import BinaryIO

_MATROSKA = b"\x1a\x45\xdf\xa3"
_SEGMENT, _CLUSTER = 0x18538067, 0x1F43B675
_MOST_PARTS = 1_000_000


def is_cut_short(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        head = stream.read(12).ljust(12)
        if head.startswith(b"GIF8"):
            stream.seek(max(size - 16, 0))
            return b"\x00;" not in stream.read()  # the end of the last block, and the trailer
        if head.startswith(b"RIFF"):
            return size < 8 + int.from_bytes(head[4:8], "little") < 2**32
        if head.startswith(_MATROSKA):
            return _matroska_end(stream, size) > size
        return head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide", b"free") and _mp4_end(stream, size) > size


def _mp4_end(stream: BinaryIO, size: int) -> int:
    position = 0
    for _ in range(_MOST_PARTS):
        stream.seek(position)
        header = stream.read(16)
        if len(header) < 8 or not header[4:8].isalnum():
            break
        length = int.from_bytes(header[:4])
        if length == 1:  # the true length follows, in 64 bits
            length = int.from_bytes(header[8:].ljust(8, b"\xff"))
        if length < 8:  # "to the end of the file"
            break
        position += length
        if position >= size:
            break
    return position


def _matroska_end(stream: BinaryIO, size: int) -> int:
    position = 0
    for _ in range(_MOST_PARTS):
        stream.seek(position)
        (name, _), (length, width) = _number(stream), _number(stream)
        if not name or not width:
            break
        length -= 1 << 7 * width  # less its marker bit
        # A recorder that cannot seek leaves these two lengths open, so their children are walked instead.
        is_open = length == (1 << 7 * width) - 1 and name in (_SEGMENT, _CLUSTER)
        position = stream.tell() + (0 if is_open else length)
        if position >= size or (name == _SEGMENT and not is_open):
            break
    return position


def _number(stream: BinaryIO) -> tuple[int, int]:
    """An EBML number with its marker bit, and its width in bytes; (0, 0) where there is none."""
    first = stream.read(1)
    if not first or not first[0]:
        return 0, 0
    width = 9 - first[0].bit_length()
    return int.from_bytes((first + stream.read(width - 1)).ljust(width, b"\0")), width
