from threading import get_ident

import numba
import pytest

from fairgraph_core._utils.progress import report
from fairgraph_core._utils.threads import kernel, map_reporting, map_threads, split_range


def test_nested_work_comes_back_whole_and_in_order():
    found = map_threads(lambda row: map_threads(lambda n: row * n, range(30)), range(30))
    assert found == [[row * n for n in range(30)] for row in range(30)]


@pytest.mark.parametrize("failing", [0, 1, 99])
def test_a_failure_in_any_thread_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda n: sum(range(20_000)) / (n - failing), range(100))


def test_long_pieces_report_in_order_on_the_callers_thread():
    def count(to, progress):
        for done in range(to):
            report(progress, done / to, "counting")
        return to

    told = []
    found = map_reporting(count, [300, 5, 40], lambda at: told.append((at.fraction, get_ident())))
    fractions, threads = zip(*told, strict=True)
    assert found == [300, 5, 40] and set(threads) == {get_ident()}
    assert list(fractions) == sorted(fractions) and 0.3 < fractions[-1] <= 1


@pytest.mark.parametrize(("divisors", "progress"), [([1, 1], lambda _: 1 / 0), ([1, 0], None)])
def test_endless_pieces_stop_when_the_callback_or_another_piece_raises(divisors, progress):
    def endless(divisor, own):
        while True:
            report(own, 0 / divisor, "going on")

    with pytest.raises(ZeroDivisionError):
        map_reporting(endless, divisors, progress)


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
