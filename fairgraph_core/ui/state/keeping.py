"""Keeping a visitor's runs on disk, where that is allowed."""

from dataclasses import dataclass

from fairgraph_core.errors import FairGraphError
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.ui.state.held import HeldRun


@dataclass
class Keeper:
    """`problem` says why the last run could not be written, if it could not."""

    saves: bool = False
    problem: str = ""

    def keep(self, held: HeldRun, replacing: HeldRun | None = None) -> None:
        """Write a run as it is now. Its file takes the place of that of a scratch run."""
        if not self.saves or held.deleted:
            return
        store = RunStore()
        try:
            if held.key is not None:
                key = store.update(held.key, held.run)
            elif replacing is not None and replacing.key is not None:
                key = store.update(replacing.key, held.run, revised=True) or store.keep(held.run)
            else:
                key = store.keep(held.run)
        except FairGraphError as error:
            self.problem = str(error)
        else:
            held.key, held.deleted, self.problem = key, key is None, ""
