"""Which nodes a model trains on, which pick its epoch, and which test it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.matching import as_array, chosen_nodes

PARTS = ("train", "validation", "test")
_SPELLINGS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "validate", "valid", "val", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """Three sets of nodes that do not overlap, each given as a boolean mask or as ids.

    A mask that is a Series is matched to people by its index.

    Args:
        train: The nodes whose labels are learnt from.
        validation: Those that pick the epoch. Without any, a fifth of the training nodes do.
        test: Those that the model is measured on.

    Examples:
        >>> Split(train=["a", "b"], test=[False, False, True]).on(pd.Index(list("abc"))).train
        array([ True,  True, False])
    """

    train: Any = ()
    validation: Any = ()
    test: Any = ()

    @classmethod
    def from_column(cls, column: Any) -> Split:
        """From one "train", "validation" or "test" for each node. A blank is in no part.

        A Series is matched to people by its index.
        """
        words = pd.Series(column).astype("str").str.strip().str.casefold().replace("", None)
        parts = words.map(_SPELLINGS)
        if len(strange := words[words.notna() & parts.isna()].unique()):
            raise FairGraphError(
                f"The split holds {quote_all(strange, 3)}. Mark each node 'train', 'validation' "
                "or 'test', or leave it blank."
            )
        masks = [parts == part for part in PARTS]
        if not isinstance(column, pd.Series):
            return cls(*(mask.to_numpy() for mask in masks))
        return cls(*masks)

    def to_column(self) -> pd.Series:
        """For a split of masks, what `from_column` takes."""
        codes = np.select([self.train, self.validation, self.test], [0, 1, 2], -1)
        return pd.Series(pd.Categorical.from_codes(codes, PARTS), name="split")

    def to_text(self) -> str:
        """For a split of masks, one digit for each node."""
        return (self.to_column().cat.codes.to_numpy() + ord("1")).tobytes().decode()

    @classmethod
    def from_text(cls, text: str) -> Split:
        digits = np.frombuffer(text.encode(), dtype="S1")
        return cls(digits == b"1", digits == b"2", digits == b"3")

    def among(self, nodes: np.ndarray) -> Split:
        """For a split of masks, the same split of some of the nodes."""
        return Split(self.train[nodes], self.validation[nodes], self.test[nodes])

    def __repr__(self) -> str:
        given = {part: as_array(getattr(self, part)) for part in PARTS}
        sizes = (
            f"{each.sum() if each.dtype == bool else each.size:,} {part}"
            for part, each in given.items()
        )
        return f"<Split: {', '.join(sizes)}>"

    def on(self, ids: pd.Index) -> Split:
        """The same split as masks over the nodes with these ids."""
        chosen = chosen_nodes({part: getattr(self, part) for part in PARTS}, ids)
        masks = [np.bincount(nodes, minlength=len(ids)) > 0 for nodes in chosen.values()]
        if (twice := np.sum(masks, axis=0) > 1).any():
            raise FairGraphError(
                f"{twice.sum():,} of the nodes are in more than one part of the split, such as "
                f"{quote_all(ids[twice], 3)}. Put each node in one part at most."
            )
        return Split(*masks)
