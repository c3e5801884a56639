"""Everything between a person's row and their decision."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.files import write_atomically
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, CLASSES, UNKNOWN, AttributedGraph, Split
from fairgraph_core.graph.encoding import Encoder
from fairgraph_core.io import Newcomers
from fairgraph_core.metrics.policy import RAW, Policy
from fairgraph_core.mitigation.fitted import Earlier, Fitted
from fairgraph_core.mitigation.methods import Weights
from fairgraph_core.mitigation.newcomers.repair import Repair
from fairgraph_core.model import export, monitoring
from fairgraph_core.model.baselines.context import sensitive_attributes
from fairgraph_core.model.network import Inputs, Network
from fairgraph_core.wording.names import BACKBONES

if TYPE_CHECKING:
    from torch.nn import Module
    from torch_geometric.data import Data


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """A trained model. All of it is fitted, and nothing is worked out from the people it scores.

    Attributes:
        graph: The graph that it was trained on, as it was loaded, with the source's schema.
        result: What debiasing made of that graph, if anything.
        serve: With "raw", people are scored as they come. Otherwise they are repaired first.
        backbone: The network's name.
        encoder: The columns that it reads, with their levels and scales.
        split: The nodes that it was trained, validated and tested on.
        policy: The rule that `monitor` holds it against.
        cutoff: The score from which a person gets a yes. None for classes or a score.

    Examples:
        >>> import fairgraph_core as fg
        >>> graph = fg.social_graph(nodes=200)
        >>> model = fg.train(graph, "mlp")
        >>> model.predict(graph.attributes.head(2).assign(id=["a", "b"])).index.tolist()
        ['a', 'b']
    """

    graph: AttributedGraph
    result: Fitted | None
    serve: str
    backbone: str
    encoder: Encoder
    network: Network
    split: Split
    policy: Policy | None = None
    cutoff: float | None = None

    def __repr__(self) -> str:
        name = BACKBONES.get(self.backbone, self.backbone)
        return f"<Model: {name} on {self.graph.name!r}, {len(self.columns)} columns>"

    @property
    def columns(self) -> list[str]:
        """The attributes that it reads. New people need no others."""
        return self.encoder.attributes

    @property
    def needs_group(self) -> bool:
        """Whether it needs new people's group. If not, that column is never read."""
        return self._repair.needs_group or bool(sensitive_attributes(self.served))

    @property
    def served(self) -> AttributedGraph:
        """Its graph as the network sees it: repaired or not, and less the masked columns."""
        return self._repair.graph

    def scores(self, graph: AttributedGraph | None = None) -> np.ndarray:
        """Each node's score in `served`, or in any graph with its columns. Nothing is repaired."""
        inputs = Inputs.of(graph or self.served, self.encoder, with_groups=self.serve != RAW)
        return self.network.scores(inputs)

    def predict(self, nodes: Any = None, edges: Any = None, *, after: Earlier = ()) -> pd.DataFrame:
        """A score and a decision for each person.

        Args:
            nodes: New people, as a frame or file written as the source was. Without them, the
                people of its own graph are scored.
            edges: Their links, to each other and to the graph's people.
            after: Earlier batches that they may link to, as pairs of nodes and edges.

        Returns:
            A frame by id, in the order given. For a yes or a no, `score` is the chance of a yes
            and `decision` is true for one. For classes, they are the likeliest class and its
            chance, with a column for each. For a score, both are the prediction. Nodes of a kind
            that has no groups or labels are left out. `attrs["notices"]` says what was filled in
            or has drifted.
        """
        if nodes is None:
            if edges is not None:
                raise FairGraphError("There are edges but no people. Give the new people first.")
            return self._decided(self.served, 0)
        new, own = self._repair.read(nodes, edges, after, strict=True)
        if not self.needs_group:
            new = replace(new, groups=new.groups.where(np.zeros(len(new.ids), dtype=bool)))
        grown = self._repair.admit(new)
        decided = self._decided(grown, grown.node_count - own)
        decided.attrs["notices"] = list(grown.notices)
        return decided

    def monitor(
        self,
        nodes: Any,
        edges: Any = None,
        by: str | None = None,
        *,
        policy: Policy | None = None,
        after: Earlier = (),
    ) -> monitoring.Monitoring:
        """Hold the decisions for new people against the policy, batch by batch.

        Args:
            nodes, edges, after: As for `predict`. The people need their group. Labels are used
                where there are any.
            by: The column that names each person's batch, such as a month. A batch is scored with
                the people and links up to then.
            policy: In place of the model's own. Without either, parity within 3 points.

        Returns:
            The `table` of batches, a `headline`, and everyone's `decisions`.
        """
        self.graph.check_task("Monitoring")
        new, own = self._repair.read(nodes, edges, after, strict=True, with_group=True)

        def decide(so_far: Newcomers) -> pd.DataFrame:
            return self._decided(self._repair.admit(so_far), self.graph.node_count)

        policy = policy or self.policy or Policy()
        return monitoring.monitor(self.graph, self.columns, decide, new, own, by, policy)

    def to_pyg(self) -> Module:
        """The network as stock torch-geometric layers, which give the same scores.

        Call it as `module(data.x, data.edge_index)` on `data = model.data()`, with
        `data.edge_weight` as well if the edges have weights.
        """
        from fairgraph_core.model import stock

        return stock.build(self._for_stock_layers())

    def data(self, nodes: Any = None, edges: Any = None) -> Data:
        """The inputs of `to_pyg`: the model's own graph, followed by any new people."""
        if nodes is None:
            return self.served.to_pyg()
        return self._repair.admit(self._repair.read(nodes, edges, strict=True)[0]).to_pyg()

    def export(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write `model.pt` and `model.py`, which score rows with only torch and torch-geometric."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        files = {Path(folder) / name: content for name, content in self.files().items()}
        if taken := [path for path in files if path.exists()]:
            raise FairGraphError(f"'{taken[0]}' exists, and is left alone. Choose another folder.")
        for path, content in files.items():
            with write_atomically(path) as stream:
                stream.write(content)
        return list(files)

    def files(self) -> dict[str, bytes]:
        """What `export` writes."""
        return export.stock_files(self._for_stock_layers())

    def to_parts(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """All but its graph and result, as a description fit for JSON and a table of numbers."""
        network, numbers = export.network_to_parts(self.network)
        about = {name: getattr(self, name) for name in ("serve", "backbone", "cutoff")}
        about |= {"encoder": self.encoder.to_json(), "split": self.split.to_text()}
        return about | {"network": network, "policy": self.policy and asdict(self.policy)}, numbers

    @classmethod
    def from_parts(
        cls,
        about: Mapping[str, Any],
        numbers: pd.DataFrame,
        graph: AttributedGraph,
        result: Fitted | None,
    ) -> Model:
        return cls(
            graph=graph,
            result=result,
            encoder=Encoder.from_json(about["encoder"]),
            network=export.network_from_parts(about["network"], numbers),
            split=Split.from_text(about["split"]),
            policy=about["policy"] and Policy(**about["policy"]),
            **{name: about[name] for name in ("serve", "backbone", "cutoff")},
        )

    @cached_property
    def _repair(self) -> Fitted:
        """What new people pass through. Where they are scored as they come, it only masks."""
        if self.result is not None and self.serve != RAW:
            return replace(self.result, graph=self._read_from(self.result.graph))
        return Fitted(
            original=self.graph, graph=self._read_from(self.graph), method=Weights(tilt=0), seed=0,
            keep=(), mask=(), repair=Repair(tuple(self.graph.group_names)),
        )  # fmt: skip

    def _read_from(self, graph: AttributedGraph) -> AttributedGraph:
        return replace(graph, attributes=graph.attributes[self.columns], encoder=self.encoder)

    def _for_stock_layers(self) -> dict[str, Any]:
        return export.for_stock_layers(self.network, self.encoder, self.served, self.cutoff)

    def _decided(self, graph: AttributedGraph, first: int) -> pd.DataFrame:
        rows = first + np.flatnonzero(is_scored(graph)[first:])
        scores = self.scores(graph)[rows]
        columns: dict[str, Any] = {"score": scores, "decision": scores}
        if graph.task == BINARY:
            columns["decision"] = scores >= self.cutoff
        elif graph.task == CLASSES:
            names = graph.class_names
            columns = {
                "score": scores.max(axis=1),
                "decision": np.array(names)[scores.argmax(axis=1)],
            }
            columns |= {f"score_{name}": each for name, each in zip(names, scores.T, strict=True)}
        return pd.DataFrame(columns, graph.ids[rows])


def is_scored(graph: AttributedGraph) -> np.ndarray:
    """Which nodes are of a kind in which some have a group or a label."""
    kinds = graph.kind_codes
    return graph.is_person | np.isin(kinds, np.unique(kinds[graph.label_codes != UNKNOWN]))
