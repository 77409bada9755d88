"""A short turn of benchmarks/fuzzing, which runs each parser for minutes."""

from itertools import islice

import pytest

from benchmarks.fuzzing import TARGETS, suites
from benchmarks.fuzzing.engine import Parser, fuzz


def faults(parser, inputs):
    return [found for found in islice(fuzz(parser), inputs) if found[1] not in (None, "slow")]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused_and_never_a_crash(name, tmp_path):
    with TARGETS[name](tmp_path) as parser:
        assert faults(parser, 5 if name in suites.TARGETS else 60) == []


def test_a_careless_parser_is_found_out(tmp_path):
    assert faults(Parser(lambda path: int(path.read_bytes()), ["12"], tmp_path / "input"), 20)
