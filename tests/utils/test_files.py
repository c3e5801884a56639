import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from fairgraph_core import FairGraphError
from fairgraph_core._utils.files import locked, write_atomically


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), FairGraphError)],
)
def test_a_failed_write_leaves_only_the_earlier_file(tmp_path, fault, raised):
    target = tmp_path / "file"
    target.write_bytes(b"earlier")
    with pytest.raises(raised), write_atomically(target) as stream:
        stream.write(b"half")
        raise fault
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_bytes() == b"earlier"


def test_a_lock_whose_file_is_removed_still_keeps_others_out(tmp_path):
    inside, most = [], []

    def enter(_):
        with locked(tmp_path / "lock"):
            inside.append(None)
            time.sleep(0.0005)
            most.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(enter, range(600)))
    assert max(most) == 1
