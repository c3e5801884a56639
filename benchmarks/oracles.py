"""Our kernels timed beside the plain implementations that the tests check them against."""

from collections.abc import Iterator

import numpy as np
import ot
import torch
from scipy.stats import wasserstein_distance
from torch_geometric.nn import GCN

import fairgraph_core as fg
from benchmarks.timing import fastest
from fairgraph_core._utils.threads import serial_blas
from fairgraph_core.bias.distance import wasserstein
from fairgraph_core.bias.groups import measured_groups
from fairgraph_core.graph.encoding import Encoder, encode, encode_for_training
from fairgraph_core.mitigation.candidates import Pairs, counterparts
from fairgraph_core.mitigation.edits.objective import Objective
from fairgraph_core.model.folds import make_folds
from fairgraph_core.model.network import Inputs
from fairgraph_core.model.training.data import TrainingSet
from fairgraph_core.model.training.fused import FusedModel
from tests.mitigation.dense_oracle import dense_loss

Race = tuple[str, str, float, float]
"""The work, what it runs against, our seconds and theirs."""


def races() -> Iterator[Race]:
    for name in ("recidivism", "credit"):
        yield f"Five-fold GCN epoch, {name}", "stock PyG on `edge_index`", *_gcn(fg.load(name))
    yield "EDITS epoch, ucsd34", "the dense oracle", *_edits(fg.load("ucsd34"))

    credit = fg.load("credit")
    values = encode(credit.attributes).values
    first, second = (values[credit.group_codes == code].T.copy() for code in (0, 1))
    ours = fastest(lambda: wasserstein(first, second), 9)
    others = {
        "SciPy": lambda: list(map(wasserstein_distance, first, second)),
        "POT": lambda: ot.wasserstein_1d(first.T, second.T),
    }
    for other, work in others.items():
        yield "W₁ of every attribute, credit", other, ours, fastest(work, 9)


@serial_blas
def _gcn(graph: fg.AttributedGraph) -> tuple[float, float]:
    protocol = fg.TrainingProtocol()
    folds = make_folds(graph.label_codes, graph.group_codes, protocol, 0)
    task = TrainingSet(Inputs.of(graph, Encoder.fit(graph.attributes)), folds, protocol, 0, "cpu")
    epochs = FusedModel(task, "gcn").epochs()

    data = graph.to_pyg()
    model = GCN(data.num_features, 16, num_layers=2, out_channels=1)
    optimiser = torch.optim.Adam(model.parameters())

    def stock_epoch() -> None:
        for _ in range(protocol.folds):
            optimiser.zero_grad()
            scores = model(data.x, data.edge_index)[:, 0]
            torch.nn.functional.binary_cross_entropy_with_logits(scores, data.y.float()).backward()
            optimiser.step()

    return fastest(lambda: next(epochs), 20), fastest(stock_epoch, 2)


@serial_blas
def _edits(graph: fg.AttributedGraph) -> tuple[float, float]:
    """Loss and gradients. Both sides spread every channel of the training encoding."""
    settings, groups = fg.Edits(critic_nodes=graph.node_count), measured_groups(graph, 10)
    channels = encode_for_training(graph.attributes)
    pairs = Pairs.of(graph, counterparts(channels.values, groups, settings.candidates))
    steering = np.ones(len(channels.names), dtype=bool)
    objective = Objective(channels, steering, groups, pairs, settings, 0, "cpu")
    (batch,) = objective.batches()
    theta = torch.ones(graph.attributes.shape[1], requires_grad=True)
    critics = [torch.tensor(each, requires_grad=True) for each in objective.critics.parameters]
    dense = torch.tensor(graph.adjacency.toarray(), requires_grad=True)
    values, first_group = torch.tensor(channels.values), torch.tensor(graph.group_codes == 0)

    def dense_epoch() -> None:
        dense_loss(
            values, theta[channels.owners], dense, first_group, critics, settings.clip,
            settings.alpha, settings.hops,
        ).backward()  # fmt: skip

    def our_epoch() -> None:
        spread = objective.spread(objective.original)
        spread.by_pair(objective(theta.detach().numpy(), spread, batch).by_hop)

    return fastest(our_epoch, 9), fastest(dense_epoch, 3)
