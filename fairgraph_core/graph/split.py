"""Which nodes a model trains on, which pick its epoch, and which test it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError

PARTS = ("train", "validation", "test")


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """Three sets of nodes that do not overlap, each given as a boolean mask or as ids.

    >>> Split(train=["a", "b"], test=[False, False, True]).on(pd.Index(list("abc"))).train
    array([ True,  True, False])
    """

    train: Any = ()
    validation: Any = ()
    test: Any = ()

    def on(self, ids: pd.Index) -> Split:
        """The same split as masks over the nodes with these ids."""
        masks = [chosen_nodes(getattr(self, part), ids, part) for part in PARTS]
        if (twice := np.sum(masks, axis=0) > 1).any():
            raise FairGraphError(
                f"{twice.sum():,} of the nodes are in more than one part of the split, such as "
                f"{quote_all(ids[twice], 3)}. Put each node in one part at most."
            )
        return Split(*masks)


def chosen_nodes(nodes: Any, ids: pd.Index, name: str) -> np.ndarray:
    """A boolean mask or some ids, as a mask over `ids`."""
    given = np.asarray(nodes)
    if given.dtype == bool:
        if given.shape != ids.shape:
            raise FairGraphError(
                f"The mask for '{name}' has shape {given.shape}, but there are {len(ids):,} nodes. "
                "Give one true or false for each node, or give ids."
            )
        return given.copy()
    wanted = pd.Index(given.reshape(-1)).astype("str")
    if len(strangers := wanted.difference(ids)):
        raise FairGraphError(
            f"'{name}' names {quote_all(strangers, 3)}, which the graph has no node for. Give the "
            "graph's own ids, or a boolean mask."
        )
    return ids.isin(wanted)
