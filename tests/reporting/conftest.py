from tests.runs import (  # noqa: F401
    graph,
    proxy,
    repaired_run,
    reviewed_run,
    run,
    scored,
    version_1_file,
)
