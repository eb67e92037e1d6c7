import pytest

from made_up import varied_rows, write_results


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    return write_results(tmp_path_factory.mktemp("results"), varied_rows())
