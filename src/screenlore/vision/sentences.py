"""What a phrase means, as a vector, by a small sentence encoder. It knows English alone."""

from __future__ import annotations

import re
import threading
import unicodedata
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from screenlore.vision.networks import Network, on_all_cores

WIDTH = 384
_NETWORK = Network("screenlore", "vision/weights/sentences.onnx")
_MOST_TOKENS, _LONGEST_WORD, _BATCH, _MOST_REMEMBERED = 32, 40, 32, 8192
_remembered: OrderedDict[tuple[int, ...], NDArray[np.float32]] = OrderedDict()
_lock = threading.Lock()


def embed(phrases: Sequence[str]) -> NDArray[np.float32]:
    """A row of length 1 for each phrase, or of zeros where it has no word in Latin letters."""
    keys = [tokens_of(phrase) for phrase in phrases]
    with _lock:
        vectors = {key: _remembered[key] for key in keys if key in _remembered}
    vectors[()] = np.zeros(WIDTH, np.float32)
    # Phrases of one length share a batch, so that none needs padding.
    by_length = defaultdict(list)
    for key in dict.fromkeys(keys):
        if key not in vectors:
            by_length[len(key)].append(key)
    batches = [same[at : at + _BATCH] for same in by_length.values() for at in range(0, len(same), _BATCH)]
    for batch, rows in zip(batches, on_all_cores(_encode, batches), strict=True):
        vectors.update(zip(batch, rows, strict=True))
    with _lock:
        _remembered.update(vectors)
        while len(_remembered) > _MOST_REMEMBERED:
            _remembered.popitem(last=False)
    return np.array([vectors[key] for key in keys], np.float32).reshape(-1, WIDTH)


def tokens_of(phrase: str) -> tuple[int, ...]:
    """BERT's WordPiece tokens of the words and numbers, without case, accents or punctuation."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", phrase.lower()))
    words = re.findall("[a-z0-9]+", plain)[:_MOST_TOKENS]
    return tuple(token for word in words for token in _pieces(word[:_LONGEST_WORD]))[:_MOST_TOKENS]


def _pieces(word: str) -> list[int]:
    """The longest pieces first. Each letter and digit is a piece, so every word can be spelt."""
    vocabulary, pieces, prefix = _vocabulary(), [], ""
    while word:
        end = next(end for end in range(len(word), 0, -1) if prefix + word[:end] in vocabulary)
        pieces.append(vocabulary[prefix + word[:end]])
        word, prefix = word[end:], "##"
    return pieces


@cache
def _vocabulary() -> dict[str, int]:
    return {piece: index for index, piece in enumerate(_NETWORK.metadata("vocabulary").split())}


def _encode(batch: list[tuple[int, ...]]) -> NDArray[np.float32]:
    start, end = _vocabulary()["[CLS]"], _vocabulary()["[SEP]"]
    return _NETWORK.run(np.array([(start, *tokens, end) for tokens in batch], np.int64))
