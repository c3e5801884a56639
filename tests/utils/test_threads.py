import numba
import pytest

from fairgraph_core._utils.threads import kernel, map_threads, split_range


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


@pytest.mark.parametrize("damage", ["cut short", "garbled", "unreadable"])
def test_a_kernel_runs_whatever_became_of_its_cache(damage, tmp_path, monkeypatch):
    def double(number):
        return 2 * number

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(double)(2) == 4
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    if damage == "unreadable":
        index.mkdir()
    else:
        index.write_bytes(b"" if damage == "cut short" else b"not a pickle")
    assert kernel(double)(3) == 6
