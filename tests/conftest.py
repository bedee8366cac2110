"""KINCC_ONE_IN=N runs a fixed Nth of the tests, and skips the others."""

import os
import zlib

import pytest


def pytest_collection_modifyitems(items):
    one_in = int(os.environ.get("KINCC_ONE_IN", "1"))
    for item in items:
        if zlib.crc32(item.nodeid.encode()) % one_in:
            item.add_marker(pytest.mark.skip(reason=f"KINCC_ONE_IN={one_in} leaves it out"))
