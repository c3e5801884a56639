import pytest

from fairgraph_core._utils.progress import report
from fairgraph_core.errors import FairGraphError
from fairgraph_core.ui.state import jobs
from fairgraph_core.ui.state.jobs import Job, Lane


def submitted(lane, work):
    job = Job("Working")
    lane.submit(job, work)
    return job


def test_jobs_wait_their_turn_and_know_their_place(gate):
    lane, order = Lane(workers=1), []
    first = submitted(lane, gate)
    waiting = [submitted(lane, lambda _, name=name: order.append(name)) for name in "abc"]
    assert [lane.jobs_ahead(job) for job in (first, *waiting)] == [0, 1, 2, 3]

    waiting[1].cancel()
    assert lane.jobs_ahead(waiting[2]) == 2
    gate.opened.set()
    assert waiting[2].wait(30)
    assert order == ["a", "c"]
    assert [job.state for job in waiting] == ["done", "cancelled", "done"]


def test_cancelling_frees_the_lane(gate):
    lane = Lane(workers=1)
    held, after = submitted(lane, gate), submitted(lane, lambda _: None)
    assert gate.entered.wait(30)
    held.cancel()
    assert after.wait(30)
    assert (held.state, after.state) == ("cancelled", "done")


def test_a_committed_job_cannot_be_cancelled():
    job = Job("Saving")

    def work(_):
        job.commit()
        job.cancel()

    job.run(work)
    assert job.state == "done"


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (FairGraphError("Choose another column."), "Choose another column."),
        (MemoryError(), "ran out of memory"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "ran out of memory"),
        (KeyError("a private value"), jobs.UNEXPECTED),
    ],
)
def test_a_failure_becomes_a_message(error, shown):
    def work(_):
        raise error

    job = Job("Failing")
    job.run(work)
    assert job.state == "failed"
    assert shown in job.error
    assert "private" not in job.error


def test_live_figures_are_kept_up_to_a_bound():
    job = Job("Training")
    job.run(lambda progress: [report(progress, 0.5, "Epoch", loss=n) for n in range(5000)])
    assert len(job.points) < 5000
    assert job.points[-1] == {"loss": 4999}


def test_a_full_queue_refuses_more(gate):
    lane = Lane(workers=1)
    with pytest.raises(FairGraphError, match="busy"):
        for _ in range(1000):
            submitted(lane, gate)
    lane.cancel_all()
    assert submitted(lane, lambda _: None).wait(30)
