"""Parameter sets and slice headers (H.264, 7.3) of progressive video. Anything rarer is Unreadable."""

from __future__ import annotations

from dataclasses import dataclass

from screenlore.video.h264.bits import Bits, Unreadable, escaped, unescaped, with_field

SLICE, IDR, SEQUENCE_SET, PICTURE_SET = 1, 5, 7, 8
P, B, INTRA = 0, 1, 2

_PROFILES_WITH_CHROMA_FORMAT = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)
_LONGEST_HEADER = 200  # bytes


def kind_of(unit: bytes) -> int:
    return unit[0] & 31


@dataclass(frozen=True)
class SequenceSet:
    id: int
    has_chroma: bool
    number_bits: int
    order_bits: int  # 0 where frames show in the order that they are coded
    references: int

    @classmethod
    def read(cls, unit: bytes) -> SequenceSet:
        bits = Bits(unescaped(unit[1:]))
        profile, _, set_id = bits.fixed(8), bits.fixed(16), bits.unsigned()
        chroma_format = 1
        if profile in _PROFILES_WITH_CHROMA_FORMAT:
            chroma_format = bits.unsigned()
            _refuse(chroma_format == 3 and bits.flag(), "separate colour planes")
            _ = bits.unsigned(), bits.unsigned(), bits.flag()
            if bits.flag():
                _pass_scaling_lists(bits, 12 if chroma_format == 3 else 8)
        number_bits, order_type = bits.unsigned() + 4, bits.unsigned()
        order_bits = bits.unsigned() + 4 if order_type == 0 else 0
        _refuse(order_type not in (0, 2) or max(number_bits, order_bits) > 16, "this picture order")
        references, _ = bits.unsigned(), bits.flag()
        _width, _height = bits.unsigned(), bits.unsigned()
        _refuse(not bits.flag(), "interlacing")
        return cls(set_id, chroma_format != 0, number_bits, order_bits, max(references, 1))


def _pass_scaling_lists(bits: Bits, count: int) -> None:
    for index in range(count):
        if bits.flag():
            scale = 8
            for _ in range(16 if index < 6 else 64):
                if not (scale := (scale + bits.signed()) % 256):
                    break


@dataclass(frozen=True)
class PictureSet:
    id: int
    sequence_id: int
    is_arithmetic: bool
    has_bottom_order: bool
    list_lengths: tuple[int, int]
    weights_p: bool
    weights_b: bool

    @classmethod
    def read(cls, unit: bytes) -> PictureSet:
        bits = Bits(unescaped(unit[1:]))
        set_id, sequence_id, cabac, bottom = bits.unsigned(), bits.unsigned(), bits.flag(), bits.flag()
        _refuse(bits.unsigned() > 0, "slice groups")
        lengths = bits.unsigned() + 1, bits.unsigned() + 1
        weights_p, weights_b = bits.flag(), bits.fixed(2) == 1
        _ = bits.signed(), bits.signed(), bits.signed(), bits.fixed(2)
        _refuse(bits.flag(), "redundant slices")
        return cls(set_id, sequence_id, cabac, bottom, lengths, weights_p, weights_b)


class Slice:
    """One slice of a frame, read as far as its frame number and its place in the order of showing."""

    def __init__(self, unit: bytes, sets: dict[int, tuple[PictureSet, SequenceSet]]) -> None:
        self.is_idr, self.is_reference = kind_of(unit) == IDR, unit[0] >> 5 != 0
        self._unit = unit
        bits = self._bits = Bits(unescaped(unit[:_LONGEST_HEADER]))
        _, _first_macroblock, self._kind = bits.fixed(8), bits.unsigned(), bits.unsigned() % 5
        found = sets.get(bits.unsigned())
        if found is None or self._kind > INTRA:
            raise Unreadable("an unknown parameter set or kind of slice")
        self._picture, self.sequence = found
        self._number_position = bits.position
        self.number = bits.fixed(self.sequence.number_bits)
        if self.is_idr:
            bits.unsigned()
        self._order_position = bits.position
        self.order = bits.fixed(self.sequence.order_bits)

    def renumbered(self, number: int, order: int) -> bytes:
        payload = with_field(unescaped(self._unit), self._number_position, self.sequence.number_bits, number)
        return escaped(with_field(payload, self._order_position, self.sequence.order_bits, order))

    def content(self) -> bytes:
        """The slice without its counters, so that equal slices compare equal at any position."""
        unit = self.renumbered(0, 0)
        # An arithmetic code's last bit is its stop bit or padding, which x264 fills with noise.
        return unit[:-1] + bytes([unit[-1] | 1]) if self._picture.is_arithmetic else unit

    def read_releases(self) -> list[int]:
        """The distance, in frames, to each reference that this slice frees. Call it only once."""
        bits = self._bits
        _refuse(bool(self.sequence.order_bits and self._picture.has_bottom_order and bits.signed()), "fields")
        if self._kind == B:
            bits.flag()
        lengths = self._list_lengths()
        for _ in lengths:
            self._pass_reordering()
        if lengths and (self._picture.weights_b if self._kind == B else self._picture.weights_p):
            self._pass_weights(sum(lengths))
        distances: list[int] = []
        if self.is_idr:
            _refuse(bool(bits.fixed(2) & 1), "long-term references")
        elif self.is_reference and bits.flag():
            while operation := bits.unsigned():
                _refuse(operation != 1, "long-term references")
                distances.append(bits.unsigned() + 1)
        return distances

    def _list_lengths(self) -> list[int]:
        count = {P: 1, B: 2, INTRA: 0}[self._kind]
        if count and self._bits.flag():
            return [self._bits.unsigned() + 1 for _ in range(count)]
        return list(self._picture.list_lengths[:count])

    def _pass_reordering(self) -> None:
        if self._bits.flag():
            while self._bits.unsigned() != 3:
                self._bits.unsigned()

    def _pass_weights(self, references: int) -> None:
        bits = self._bits
        counts = (2, 4) if self.sequence.has_chroma else (2,)
        for _ in counts:
            bits.unsigned()
        for count in counts * references:
            for _ in range(count if bits.flag() else 0):
                bits.signed()


def _refuse(condition: bool, feature: str) -> None:
    if condition:
        raise Unreadable(f"the stream uses {feature}")
