"""Damaging good input at random. What reaches new lines of screenlore is kept, and damaged further."""

import random
import re
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from screenlore import ScreenloreError

SAMPLES = Path(__file__).parents[2] / "tests" / "samples"
SLOW_SECONDS = 2
_SPLINTERS = [
    *"()[]{},;:='\"\\/ \t\r\n-+.~$%#&*!|?@`<>²٣é😀\0\x85\ufeff\u2028",
    *("null", "true", "[]", "{}", "[[1]]", '""', "-1", "0", "1e15", "1e999", "NaN", "9" * 30, "9" * 5000),
    *('"\\ud800"', '"\\u0000"', '"\\0"', "%00", "&#0;", "&#55357;", "<node>", "[" * 2000, "x" * 5000),
    *("${", "${name}", "&a ", "*a", "- ", "---\n", "{image: a.pdf}", '"category"', "[9,9,1,1]", "[1e9,1e9]"),
    *('".."', '"/"', f'"{"x/" * 3000}"', "~nobody/", "file:", "file://a/", "http://[", "cdp:", "android"),
]
_VALUE = re.compile(rb'\[[^\[\]]*\]|"[^"\n]*"|[\w./-]+')


class Parser(NamedTuple):
    """`read` is given `path`, which holds a damaged copy of one of the `samples`."""

    read: Callable[[Path], object]
    samples: Sequence[str | bytes]
    path: Path


def damaged(corpus, chance):
    data = chance.choice(corpus)
    for _ in range(chance.choice([1, 1, 2, 4])):
        start, other = chance.randrange(len(data) + 1), chance.choice(corpus)
        end = start + chance.choice([0, 1, 1, 2, 4, 16, len(data)])
        if chance.random() < 0.5 and (value := _VALUE.search(data, start)):
            start, end = value.span()
        piece = other[(at := chance.randrange(len(other) + 1)) : at + chance.randrange(30)]
        splinter = chance.choice(_SPLINTERS).encode()
        noise = chance.randbytes(min(end - start, 16))
        data = data[:start] + chance.choice([b"", *[splinter] * 3, piece, piece * 99, noise]) + data[end:]
    return data[:100_000]


def fuzz(parser, seed=0):
    """Without end: each input, with what went wrong. A result, or one of our own errors, is None."""
    corpus = [sample.encode() if isinstance(sample, str) else sample for sample in parser.samples]
    chance, reached = random.Random(seed), set()

    def trace(frame, event, _):
        if "/screenlore/" in frame.f_code.co_filename:
            reached.add((frame.f_code, frame.f_lasti))
            return trace
        return None

    while True:
        parser.path.write_bytes(data := damaged(corpus, chance))
        known, started, fault = len(reached), time.process_time(), None
        sys.settrace(trace)
        try:
            parser.read(parser.path)
        except ScreenloreError:
            pass
        except Exception as error:
            fault = f"{type(error).__name__} at {traceback.extract_tb(error.__traceback__)[-1]}"
        finally:
            sys.settrace(None)
        corpus += [data] * (len(reached) > known and len(data) < 4000)
        yield data, fault or ("slow" if time.process_time() - started > SLOW_SECONDS else None)
