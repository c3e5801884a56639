"""The `fairgraph` command, with jobs that last as long as a test needs, on any machine."""

import os
import time
from pathlib import Path

from fairgraph_core._utils.progress import Step
from fairgraph_core.cli import main
from fairgraph_core.ui.state.jobs import JobOwner

DELAY_VARIABLE = "JOB_DELAY_SECONDS"
HOLD_FILE = "hold-training"  # In the working folder. While it exists, training waits halfway.


def pace_jobs():
    start = JobOwner.start

    def start_paced(owner, slot, title, work, done, *, trains=True, **options):
        def paced(progress):
            def report(step):
                progress(step)
                while trains and step.fraction >= 0.5 and Path(HOLD_FILE).exists():
                    time.sleep(0.02)
                    progress(Step(step.fraction, step.message))  # Raises once it is cancelled.

            time.sleep(float(os.environ.get(DELAY_VARIABLE, 0)))
            return work(report)

        return start(owner, slot, title, paced, done, trains=trains, **options)

    JobOwner.start = start_paced


if __name__ == "__main__":
    pace_jobs()
    main()
