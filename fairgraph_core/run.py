"""A run that can be saved, opened and reported."""

import os
from pathlib import Path
from typing import Self

from fairgraph_core._utils.files import write_atomically
from fairgraph_core.review.record import Record
from fairgraph_core.review.saving import container, packing


class Run(Record):
    """Everything that a reviewer needs. `Record` has its attributes, decisions and checks.

    Args:
        graph: The original graph.
        result: What `debias` made of it, or None for scores that were only evaluated.
        comparison: What `compare` or `evaluate` gave, if anything.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200, attribute_bias=1.0)
        >>> run = Run(graph, fg.debias(graph)).decide("trait 1", "keep", "The law requires it.")
        >>> signed = run.rerun().sign("A. Reviewer")
        >>> Run.open(signed.to_bytes()).status, signed.decide("trait 1", "mask").status
        ('approved', 'void')
    """

    def to_bytes(self) -> bytes:
        """The content of a `.fairgraph` file. It holds the people's data."""
        return packing.to_bytes(self)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a `.fairgraph` file. An earlier file stays whole until the new one is."""
        with write_atomically(path) as stream:
            stream.write(self.to_bytes())
        return Path(path)

    @classmethod
    def open(cls, source: str | os.PathLike[str] | bytes) -> Self:
        """Read a saved run from a path or from its bytes. Nothing is computed again."""
        with container.open_container(source) as saved:
            return cls(**packing.unpack(saved))

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """The report as one HTML page, which is also written to `path` if there is one.

        It holds no ids, no person's row and no figure on fewer than five people.
        """
        from fairgraph_core.reporting.report import render_report

        page = render_report(self)
        if path is not None:
            with write_atomically(path) as stream:
                stream.write(page.encode(errors="replace"))
        return page
