import pytest

from fairgraph_core import FairGraphError
from fairgraph_core._utils.files import write_atomically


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
