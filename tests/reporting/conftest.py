import pytest

from tests.runs import (  # noqa: F401
    graph,
    proxy,
    repaired_run,
    reviewed_run,
    scored,
    version_1_file,
)
from tests.runs import run as unexplained_run  # noqa: F401


@pytest.fixture(scope="session")
def run(unexplained_run):  # noqa: F811
    """Explained once, so that no report has to do it again."""
    return unexplained_run.explained()
