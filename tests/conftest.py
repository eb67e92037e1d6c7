import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The benchmarks' own data, which is not ours to commit."""
    folder = os.environ.get("MATCHBOX_SHARED")
    if not folder:
        pytest.skip("set MATCHBOX_SHARED to a folder with mathsticks-release/ and arxivmath/")
    return Path(folder).resolve()
