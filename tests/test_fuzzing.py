"""A short turn of benchmarks/fuzz.py, which runs each reader for minutes."""

import pytest

from benchmarks.fuzz import READERS, fuzz


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("reader", READERS)
def test_damaged_input_is_read_or_refused_and_never_a_crash(reader, tmp_path):
    assert [
        found for found in fuzz(reader, tmp_path / "input", range(60)) if found[1] not in (None, "slow")
    ] == []
