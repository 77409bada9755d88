"""The bit-level codes of ITU-T H.264."""

from __future__ import annotations

import re

_NEEDS_ESCAPE = re.compile(rb"\x00\x00(?=[\x00-\x03])")


class Unreadable(ValueError):
    """The stream is damaged here, or uses a feature that we do not follow."""


def unescaped(unit: bytes) -> bytes:
    return unit.replace(b"\x00\x00\x03", b"\x00\x00")


def escaped(payload: bytes) -> bytes:
    return _NEEDS_ESCAPE.sub(b"\x00\x00\x03", payload) + (b"\x03" if payload.endswith(b"\x00") else b"")


class Bits:
    def __init__(self, payload: bytes) -> None:
        self._digits = bin(int.from_bytes(b"\x01" + payload))[3:]
        self.position = 0

    def fixed(self, width: int) -> int:
        end = self.position + width
        if end > len(self._digits):
            raise Unreadable("a header ends early")
        digits, self.position = self._digits[self.position : end], end
        return int(digits or "0", 2)

    def flag(self) -> bool:
        return bool(self.fixed(1))

    def unsigned(self) -> int:
        """An Exp-Golomb code."""
        zeros = self._digits.find("1", self.position) - self.position
        if not 0 <= zeros <= 32:
            raise Unreadable("a number is out of range")
        self.position += zeros
        return self.fixed(zeros + 1) - 1

    def signed(self) -> int:
        code = self.unsigned()
        return (code + 1) // 2 if code % 2 else -(code // 2)


def with_field(payload: bytes, position: int, width: int, value: int) -> bytes:
    """`payload` with the `width` bits at `position` set to the low bits of `value`."""
    length = (position + width + 7) // 8
    shift = 8 * length - position - width
    mask = (1 << width) - 1
    head = int.from_bytes(payload[:length]) & ~(mask << shift) | (value & mask) << shift
    return head.to_bytes(length) + payload[length:]
