import pytest

from fairgraph_core._utils.threads import map_threads, split_range


def test_nested_work_comes_back_whole_and_in_order():
    found = map_threads(lambda row: map_threads(lambda n: row * n, range(30)), range(30))
    assert found == [[row * n for n in range(30)] for row in range(30)]


@pytest.mark.parametrize("failing", [0, 1, 99])
def test_a_failure_in_any_thread_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda n: sum(range(20_000)) / (n - failing), range(100))


@pytest.mark.parametrize("count", [0, 1, 3, 1001])
def test_the_slices_cover_the_range_once(count):
    parts = split_range(lambda part: list(range(count))[part], count, 10**6)
    assert [each for part in parts for each in part] == list(range(count))
