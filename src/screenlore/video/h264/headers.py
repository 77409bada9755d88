"""Parameter sets and slice headers (H.264, 7.3) of progressive video. Anything rarer is Unreadable."""

from __future__ import annotations

from dataclasses import dataclass

from screenlore.video.h264.bits import Bits, Unreadable, unescaped
from screenlore.video.h264.cabac import skips_all

SLICE, IDR, SEQUENCE_SET, PICTURE_SET = 1, 5, 7, 8
P, B, INTRA = 0, 1, 2

_PROFILES_WITH_CHROMA_FORMAT = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)
_LONGEST_STILL_SLICE = 1024  # bytes; a still 8K frame takes about 900


@dataclass(frozen=True)
class SequenceSet:
    id: int
    has_chroma: bool
    number_bits: int
    order_bits: int  # 0 where frames show in the order that they are coded
    references: int
    macroblocks: int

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
        macroblocks = (bits.unsigned() + 1) * (bits.unsigned() + 1)
        _refuse(not bits.flag(), "interlacing")
        return cls(set_id, chroma_format != 0, number_bits, order_bits, max(references, 1), macroblocks)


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
    cabac: bool
    has_bottom_order: bool
    list_lengths: tuple[int, int]
    weights_p: bool
    weights_b: bool
    quantiser: int
    has_filter_control: bool

    @classmethod
    def read(cls, unit: bytes) -> PictureSet:
        bits = Bits(unescaped(unit[1:]))
        set_id, sequence_id, cabac, bottom = bits.unsigned(), bits.unsigned(), bits.flag(), bits.flag()
        _refuse(bits.unsigned() > 0, "slice groups")
        lengths = bits.unsigned() + 1, bits.unsigned() + 1
        weights_p, weights_b, quantiser = bits.flag(), bits.fixed(2) == 1, 26 + bits.signed()
        _ = bits.signed(), bits.signed()
        filter_control, _ = bits.flag(), bits.flag()
        _refuse(bits.flag(), "redundant slices")
        return cls(
            set_id, sequence_id, cabac, bottom, lengths, weights_p, weights_b, quantiser, filter_control
        )


class Slice:
    """`first_choices` holds, for each reference list, how many frames back its head was moved to, if it was.

    `releases` is how far back the references lie that it frees, or None where the oldest goes by itself.
    """

    def __init__(self, unit: bytes, sets: dict[int, tuple[PictureSet, SequenceSet]]) -> None:
        self.is_idr, self.is_reference = unit[0] & 31 == IDR, unit[0] >> 5 != 0
        self._whole = len(unit) <= _LONGEST_STILL_SLICE
        self._payload = unescaped(unit[:_LONGEST_STILL_SLICE])
        bits = self._bits = Bits(self._payload)
        _, self.first_macroblock, self.kind = bits.fixed(8), bits.unsigned(), bits.unsigned() % 5
        found = sets.get(bits.unsigned())
        if found is None or self.kind > INTRA:
            raise Unreadable("an unknown parameter set or kind of slice")
        self._picture, self.sequence = found
        self.number_position = bits.position
        self.number = bits.fixed(self.sequence.number_bits)
        if self.is_idr:
            bits.unsigned()
        self.order_position = bits.position
        self.order = bits.fixed(self.sequence.order_bits)

    def read_references(self) -> None:
        """The rest of the header. It is read apart, so that a slice that we cannot follow is still renumbered."""
        bits = self._bits
        _refuse(bool(self.sequence.order_bits and self._picture.has_bottom_order and bits.signed()), "fields")
        self._copies = self.kind == P or (self.kind == B and bits.flag())  # spatial prediction moves nothing
        lengths = self._list_lengths()
        self.first_choices = [self._first_choice() for _ in lengths]
        if lengths and (self._picture.weights_b if self.kind == B else self._picture.weights_p):
            self._read_weights(lengths)
        self.releases = self._releases() if self.is_reference else None

    def _list_lengths(self) -> list[int]:
        count = {P: 1, B: 2, INTRA: 0}[self.kind]
        if count and self._bits.flag():
            return [self._bits.unsigned() + 1 for _ in range(count)]
        return list(self._picture.list_lengths[:count])

    def _first_choice(self) -> int | None:
        steps = []
        if self._bits.flag():
            while (operation := self._bits.unsigned()) != 3:
                _refuse(operation > 1, "long-term references")
                steps.append((self._bits.unsigned() + 1) * (-1 if operation else 1))
        return steps[0] % (1 << self.sequence.number_bits) if steps else None

    def _read_weights(self, lengths: list[int]) -> None:
        bits = self._bits
        values = (2, 4) if self.sequence.has_chroma else (2,)
        for _ in values:
            bits.unsigned()
        for index in (index for length in lengths for index in range(length)):
            for count in values:
                if bits.flag():
                    self._copies = self._copies and index > 0  # a fade, coded as a weight
                    for _ in range(count):
                        bits.signed()

    def _releases(self) -> list[int] | None:
        bits = self._bits
        if self.is_idr:
            _refuse(bool(bits.fixed(2) & 1), "long-term references")
        if self.is_idr or not bits.flag():
            return None
        distances = []
        while operation := bits.unsigned():
            _refuse(operation != 1, "long-term references")
            distances.append(bits.unsigned() + 1)
        return distances

    def is_still(self, macroblocks: int) -> bool:
        """Whether it only copies the heads of its reference lists, unmoved and unweighted. Call it once."""
        if not (self._copies and self._whole):
            return False
        bits, picture = self._bits, self._picture
        table = bits.unsigned() if picture.cabac else 0
        quantiser = picture.quantiser + bits.signed()
        if picture.has_filter_control and bits.unsigned() != 1:
            _ = bits.signed(), bits.signed()
        if not picture.cabac:
            return bits.unsigned() == macroblocks and bits.at_stop_bit()
        data = self._payload[(bits.position + 7) // 8 :]
        return table <= 2 and skips_all(data, macroblocks, self.kind == B, table, quantiser)


def _refuse(condition: bool, feature: str) -> None:
    if condition:
        raise Unreadable(f"the stream uses {feature}")
