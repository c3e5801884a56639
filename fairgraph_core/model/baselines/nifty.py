"""NIFTY (Agarwal, Lakkaraju and Zitnik, UAI 2021): agreement between two views of the graph.

Layers are spectrally normalised. Both views lose edges and gain noise, and in the second the
sensitive column, which must be the last channel, is flipped.
"""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, instance_norm
from torch.nn.utils.parametrize import register_parametrization

from fairgraph_core.graph.ties import entries
from fairgraph_core.model.baselines.backbone import Backbone, Linears, View
from fairgraph_core.model.training.autograd import Adam, label_losses, tensor
from fairgraph_core.model.training.data import Epochs, TrainingSet
from fairgraph_core.model.training.fused import glorot

_AGREEMENT_NODES = 2048  # Agreement is a mean over nodes, so each epoch takes it on a sample.


def nifty_epochs(data: TrainingSet, model: Backbone) -> Epochs:
    """Minimise (1 − λ)·(label loss on both views) + λ·(their embeddings' disagreement)."""
    siamese = Siamese(data).to(data.device)
    both = nn.ModuleList([model, siamese])
    normalise_spectra(both)
    views = Views(data, model)
    whole, held_out = model.view(views.values, data.inputs.weights), views.sample(views.draw())
    weight, losses = data.protocol.nifty_agreement, label_losses(data)
    optimiser = Adam(both.parameters(), data.protocol)
    while True:
        with torch.no_grad():
            logits = model(whole)
            validation = torch.lerp(losses(logits)[1], siamese(*map(model.embed, held_out)), weight)
        yield validation
        pair = views.draw()
        training = torch.stack([losses(model(view))[0] for view in pair]).mean(0)
        disagreement = siamese(*map(model.embed, views.sample(pair)))
        optimiser.descend(torch.lerp(training, disagreement, weight))


class Views:
    """Draws pairs of altered views of one graph."""

    def __init__(self, data: TrainingSet, model: Backbone) -> None:
        self.data, self.model, self.values = data, model, model.values
        self.generator = np.random.default_rng([data.seed, _AGREEMENT_NODES])
        # Both directions of an edge carry one number, so that they are dropped together.
        upper = sparse.triu(data.inputs.weights + data.inputs.weights.T, format="csr")
        upper.data = np.arange(1, upper.nnz + 1, dtype=np.int32)
        self.pair_count = upper.nnz
        self.numbers = entries(upper + upper.T, *data.inputs.weights.nonzero())

    def draw(self) -> list[View]:
        return [self.model.view(self.attributes(flip), self.adjacency()) for flip in (False, True)]

    def sample(self, views: list[View]) -> list[Tensor]:
        """The first layer's inputs for the same few nodes of each view."""
        count = self.values.shape[1]
        nodes = self.generator.choice(count, min(count, _AGREEMENT_NODES), replace=False)
        chosen = torch.as_tensor(nodes, device=self.data.device)
        return [view.inputs[:, chosen] for view in views]

    def attributes(self, flip: bool) -> Tensor:
        values, share = self.values.clone(), self.data.protocol.nifty_perturbation
        for channel in np.flatnonzero(self.generator.random(len(values) - 1) < share).tolist():
            values[channel] += tensor(self.generator.normal(size=values.shape[1]), self.data.device)
        if flip:
            values[-1] = values[-1].min() + values[-1].max() - values[-1]
        return values

    def adjacency(self) -> sparse.csr_array:
        draws = self.generator.random(self.pair_count + 1, dtype=np.float32)
        kept = self.data.inputs.weights.copy()
        kept.data *= (draws >= self.data.protocol.nifty_perturbation)[self.numbers]
        kept.eliminate_zeros()
        return kept


class Siamese(nn.Module):
    """The projection and prediction heads, through which two embeddings are set side by side."""

    def __init__(self, data: TrainingSet) -> None:
        super().__init__()
        width = data.protocol.hidden
        self.layers = nn.ModuleList(
            Linears(glorot(f"siamese {place}", range(width), width, data)) for place in range(4)
        )

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """Each run's mean cosine distance from one view's prediction to the other's projection."""
        one, other = self.project(first), self.project(second)
        forwards = cosine_similarity(self.predict(one), other.detach())
        backwards = cosine_similarity(self.predict(other), one.detach())
        return 1 - (forwards + backwards).mean(1) / 2

    # With runs in the place of the batch, instance_norm is batch normalisation within each run.
    def project(self, hidden: Tensor) -> Tensor:
        return instance_norm(self.layers[1](instance_norm(self.layers[0](hidden)).relu()))

    def predict(self, projected: Tensor) -> Tensor:
        return self.layers[3](instance_norm(self.layers[2](projected)).relu())


class _UnitSpectralNorm(nn.Module):
    def forward(self, weight: Tensor) -> Tensor:
        return weight / torch.linalg.matrix_norm(weight, ord=2, keepdim=True)


def normalise_spectra(model: nn.Module) -> None:
    """Keep the largest singular value of every run's weights at 1, in every layer."""
    for layer in [each for each in model.modules() if isinstance(each, Linears)]:
        register_parametrization(layer, "weight", _UnitSpectralNorm())
