"""Enough of the arithmetic decoder (H.264, 9.3) to tell a slice in which every macroblock is skipped."""

from __future__ import annotations

from functools import lru_cache

from screenlore.video.h264.bits import Bits

# Table 9-44: the range of the less likely symbol, by state and then by quarter of the current range.
_UNLIKELY_RANGE = bytes.fromhex(
    "80b0d0f0 80a7c5e3 809ebbd8 7b96b2cd 748ea9c3 6f87a0b9 698098af 647a90a6 5f74899e 5a6e8296 55687b8e"
    "51637587 4d5e6f80 4959697a 45556474 42505f6e 3e4c5a68 3b485663 3845515e 35414d59 333e4955 303b4550"
    "2e38424c 2b353f48 29323b45 27303841 252d363e 232b333b 21293038 20272e35 1e252b32 1d232930 1b21272d"
    "1a1f252b 181e2329 171c2127 161b2025 151a1e23 14181d21 13171b1f 12161a1e 1115191c 1014171b 0f131619"
    "0e121518 0e111417 0d101316 0c0f1215 0c0e1114 0b0e1013 0b0d0f12 0a0c0f11 0a0c0e10 090b0d0f 090b0c0e"
    "080a0c0e 08090b0d 07090b0c 07090a0c 07080a0b 0608090b 0607090a 06070809"
)
# Table 9-45: the state that follows the less likely symbol.
_AFTER_UNLIKELY = bytes.fromhex(
    "00000102 02040405 06070809 090b0b0c 0d0d0f0f 10101212 13131515 16161718"
    "18191a1a 1b1b1c1d 1d1e1e1e 1f202021 21212222 23232324 24242525 252626"
)
# Tables 9-13 and 9-14: slope and offset of mb_skip_flag's first context, by cabac_init_idc.
_P_CONTEXT = ((23, 33), (22, 25), (29, 16))
_B_CONTEXT = ((18, 64), (26, 34), (20, 40))
_LAST_STATE = 62


@lru_cache(maxsize=1024)
def skips_all(data: bytes, macroblocks: int, is_b: bool, table: int, quantiser: int) -> bool:
    """While nothing but skips has been read, every flag is coded in that one context."""
    slope, base = (_B_CONTEXT if is_b else _P_CONTEXT)[table]
    start = min(max((slope * min(max(quantiser, 0), 51) >> 4) + base, 1), 126)
    state, skip_is_likely = (start - 64, True) if start >= 64 else (63 - start, False)
    bits = Bits(data + b"\0\0")
    span, offset = 510, bits.fixed(9)
    for remaining in range(macroblocks - 1, -1, -1):
        unlikely_span = _UNLIKELY_RANGE[4 * state + (span >> 6 & 3)]
        span -= unlikely_span
        if (offset < span) != skip_is_likely:
            return False
        if skip_is_likely:
            state += state < _LAST_STATE
        else:
            offset, span = offset - span, unlikely_span
            state, skip_is_likely = _AFTER_UNLIKELY[state], state == 0
        while span < 256:
            span, offset = span << 1, offset << 1 | bits.fixed(1)
        span -= 2
        if offset >= span:  # end_of_slice_flag
            return remaining == 0
        if span < 256:
            span, offset = span << 1, offset << 1 | bits.fixed(1)
    return False
