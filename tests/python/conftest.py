import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """Public data sets too large to commit; see docs/benchmarks.md."""
    if "LDFCORE_DATA" not in os.environ:
        pytest.skip("LDFCORE_DATA does not name a data folder")
    return Path(os.environ["LDFCORE_DATA"])
