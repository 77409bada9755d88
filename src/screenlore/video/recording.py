"""A recording in a file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import av

from screenlore.core.errors import InputError
from screenlore.core.files import unreadable
from screenlore.core.frames import Frame
from screenlore.video.decoding import FILE_FORMATS, Decoder
from screenlore.video.truncation import is_cut_short


class Recording:
    """Iterating gives all that can be read, and then raises InputError if there should be more."""

    def __init__(self, path: Path, *, skip: bool = True) -> None:
        self._path = path
        try:
            if not path.is_fifo():
                path.open("rb").close()
        except OSError as error:
            raise unreadable(path, "recording", error) from error
        options = {"format_whitelist": FILE_FORMATS, "protocol_whitelist": "file"}
        try:
            self._container = av.open(f"file:{path}", container_options=options, metadata_errors="replace")
        except av.FFmpegError as error:
            raise self._holds_nothing() from error
        try:
            self.decoder = Decoder(self._container, str(path), skip=skip)
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[Frame]:
        yield from self.decoder
        decoder, path = self.decoder, self._path
        if not decoder.decoded:
            raise self._holds_nothing()
        if is_cut_short(path):
            of_all = f" of {decoder.duration:.1f}" if (decoder.duration or 0) > decoder.time + 0.2 else ""
            raise InputError(
                f"{path} is truncated: it stops at {decoder.time:.1f}{of_all} s.\n"
                "Copy or record it again to get the rest."
            )
        if decoder.damaged_at is not None:
            raise InputError(
                f"{path} is damaged at {decoder.damaged_at:.1f} s, and events were read from the rest.\n"
                "Copy or record it again."
            )
        if decoder.packets == 1 and self._container.format.name.endswith("_pipe"):
            raise InputError(f"{path} is a still image, with no video. Use screenlore read or find on it.")

    def _holds_nothing(self) -> InputError:
        if is_cut_short(self._path):
            return InputError(
                f"{self._path} is truncated, and has no video left to read. Copy or record it again."
            )
        return InputError(
            f"{self._path} has no video that can be read. Give an MP4, MOV, MKV, WebM or GIF recording."
        )
