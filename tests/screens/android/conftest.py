from contextlib import closing

import pytest

from screenlore.screens.android import open_android
from tests.support.phone import Phone, adb_server


@pytest.fixture
def phone():
    return Phone()


@pytest.fixture
def screen(phone):
    with adb_server(pixel=phone), closing(open_android(None)) as opened:
        yield opened
