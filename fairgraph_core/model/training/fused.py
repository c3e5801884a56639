"""GCN, GraphSAGE, GIN and an MLP, fused so that all folds train in one pass.

They compute what the stock layers in `model/stock.py` do. Arrays are runs × channels × nodes.
The first layer's aggregation of the constant input is done once, and the second one's after the
projection to a single logit, so an epoch costs two sparse products of one column per run.

The gradients are written out, so that torch is needed only on a GPU. With its import and autograd,
the demo's search would take twice as long. The tests check them against the stock layers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from zlib import crc32

import numpy as np
from scipy import sparse

from fairgraph_core._utils.arrays import with_entries
from fairgraph_core._utils.devices import CPU, Array, array_module, floats_on
from fairgraph_core._utils.linear_algebra import batched_product
from fairgraph_core._utils.progress import Progress
from fairgraph_core._utils.threads import map_threads, serial_blas
from fairgraph_core.graph.propagation import sum_scale
from fairgraph_core.model.network import OPERATORS, Layers, Network
from fairgraph_core.model.training.aggregation import Aggregation, Product
from fairgraph_core.model.training.data import Epochs, TrainingSet, best_weights

FUSED = (*OPERATORS, "mlp")

# On a processor, about this many hidden units are made at a time. Blocks stay in the cache and
# reuse their memory, where one large array would be paged in afresh at every step.
_BLOCK_UNITS = 250_000


@serial_blas
@np.errstate(under="ignore")
def train_fused(data: TrainingSet, backbone: str, progress: Progress | None) -> list[Network]:
    """Train all runs in one pass."""
    model = FusedModel(data, backbone)
    best = best_weights(model.epochs(), lambda: model.named, data.protocol, progress)
    return as_networks(data, backbone, best)


class FusedModel:
    """One backbone, with a row of `parameters` for each run, and `named` views of each layer's."""

    def __init__(self, data: TrainingSet, backbone: str) -> None:
        self._data, self._xp = data, array_module(data.device)
        initial = initial_parameters(data, backbone)
        on_device = partial(floats_on, data.device)
        rows = [each.reshape(len(each), -1) for each in initial.values()]
        self.parameters, self.named, start = on_device(np.hstack(rows)), {}, 0
        for name, each in initial.items():
            end = start + each[0].size
            self.named[name], start = self.parameters[:, start:end].reshape(each.shape), end
        self._hidden_layers = layer_names(backbone)[:-1]

        values, weights = on_device(data.inputs.channels.values.T), data.inputs.weights
        inputs, self._aggregation = prepared(backbone, values, weights, data, data.labelled)
        units = len(data.folds.starts) * data.protocol.hidden
        size = max(_BLOCK_UNITS // units, 256) if data.device == CPU else inputs.shape[1]
        self._blocks = [slice(start, start + size) for start in range(0, inputs.shape[1], size)]
        self._inputs = [inputs[:, nodes] for nodes in self._blocks]
        if data.device == CPU:
            self._inputs = [on_device(each) for each in self._inputs]  # Each in rows of its own.
        self._zeros, self._ones = on_device(np.zeros(size)), on_device(np.ones(size))

    def epochs(self) -> Epochs:
        """Adam on each run's training loss, with the defaults that torch gives it."""
        folds, protocol, parameters = self._data.folds, self._data.protocol, self.parameters
        targets, training, validation = (
            floats_on(self._data.device, each)
            for each in (self._data.targets, folds.training[:, None], folds.validation)
        )
        mean, square = self._xp.zeros_like(parameters), self._xp.zeros_like(parameters)
        for step in count(1):
            logits, activations = self.forward()
            losses, predictions = self._judge(logits, targets)
            yield self._xp.einsum("rn,rn->r", losses, validation)
            by_logit = (predictions - targets) * training * (1 if folds.truths is None else 2)
            gradient = self._backward(by_logit, activations) + protocol.weight_decay * parameters
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            spread = (square / (1 - 0.999**step)) ** 0.5 + 1e-8
            parameters -= protocol.learning_rate / (1 - 0.9**step) * mean / spread

    def forward(self) -> tuple[Array, list[list[Array]]]:
        """The logits of the labelled nodes, and each block's input to each layer."""
        xp, named = self._xp, self.named

        def embed(inputs: Array) -> tuple[Array, list[Array]]:
            activations = [inputs]
            for layer in self._hidden_layers:
                units = named[f"{layer}.weight"] @ activations[-1]
                units += named[f"{layer}.bias"]
                activations.append(xp.maximum(units, self._zeros[: units.shape[2]], out=units))
            return named["last.weight"] @ activations[-1], activations

        blocks, activations = zip(*map_threads(embed, self._inputs), strict=True)
        outputs, width = xp.concatenate(blocks, axis=2), named["last.bias"].shape[1]
        logits = outputs[:, :width]
        if self._aggregation is not None:
            logits = _through(self._aggregation.forwards, logits)
        if outputs.shape[1] > width:  # GraphSAGE's weights on the node itself.
            logits = logits + outputs[:, width:]
        return logits + named["last.bias"], list(activations)

    def _backward(self, by_logit: Array, activations: list[list[Array]]) -> Array:
        """The gradient by the parameters, laid out as they are."""
        xp, named, by_output = self._xp, self.named, by_logit
        if self._aggregation is not None:
            by_output = _through(self._aggregation.backwards, by_logit)
        if named["last.weight"].shape[1] > by_logit.shape[1]:
            by_output = xp.concatenate([by_output, by_logit], axis=1)

        def of_block(block: int) -> Array:
            nodes, inputs = self._blocks[block], activations[block]
            gradient, above = by_output[:, :, nodes], named["last.weight"]
            found = [gradient @ inputs[-1].mT, by_logit[:, :, nodes].sum(axis=2)]
            for depth, layer in reversed(list(enumerate(self._hidden_layers))):
                gradient = batched_product(above.mT, gradient)
                gradient *= inputs[depth + 1] > 0
                by_bias = gradient @ self._ones[: gradient.shape[2]]
                found = [gradient @ inputs[depth].mT, by_bias, *found]
                above = named[f"{layer}.weight"]
            return xp.concatenate([each.reshape(len(each), -1) for each in found], axis=1)

        return sum(map_threads(of_block, range(len(self._blocks))))

    def _judge(self, logits: Array, targets: Array) -> tuple[Array, Array]:
        """Each node's squared error or cross-entropy, and the score or chances that it is given."""
        xp, folds = self._xp, self._data.folds
        if folds.truths is not None:
            return (logits - targets)[:, 0] ** 2, logits
        if folds.classes:
            highest = xp.amax(logits, axis=1, keepdims=True)
            total = highest + xp.log(xp.exp(logits - highest).sum(axis=1, keepdims=True))
        else:
            size = xp.abs(logits)
            total = (logits + size) / 2 + xp.log(1 + xp.exp(-size))
        return total[:, 0] - xp.einsum("rcn,rcn->rn", logits, targets), xp.exp(logits - total)


def prepared(
    backbone: str,
    values: Array,
    weights: sparse.csr_array,
    data: TrainingSet,
    read: np.ndarray | None = None,
) -> tuple[Array, Aggregation | None]:
    """The first layer's input, from channels × nodes, and the second layer's aggregation.

    If only some nodes' logits will be `read`, the others' are left wrong.
    """
    if backbone not in OPERATORS:
        return values, None
    operator = OPERATORS[backbone](weights)
    aggregation = Aggregation(operator, data.device)
    inputs = aggregation.forwards(values)
    if backbone == "sage":
        inputs = array_module(data.device).concatenate([inputs, values])
    if read is not None and not read.all():
        kept = with_entries(weights, np.repeat(read, np.diff(weights.indptr)))
        aggregation = Aggregation(replace(operator, weights=kept), data.device)
    return inputs, aggregation if data.protocol.layers == 2 else None


def layer_names(backbone: str) -> list[str]:
    return ["first", "inner", "last"] if backbone == "gin" else ["first", "last"]


def initial_parameters(data: TrainingSet, backbone: str) -> dict[str, np.ndarray]:
    """Each layer's weight and bias, as runs × outputs × inputs."""
    channels, hidden = data.inputs.channels.names, data.protocol.hidden
    own = [("own", channel) for channel in channels if backbone == "sage"]
    logits, root_weights = data.folds.classes or 1, bool(own) and data.protocol.layers == 2
    weights = {"first": glorot("first", [*channels, *own], hidden, data)}
    if "inner" in layer_names(backbone):
        weights["inner"] = glorot("inner", range(hidden), hidden, data)
    weights["last"] = glorot("head", range(hidden), (1 + root_weights) * logits, data)
    parameters: dict[str, np.ndarray] = {}
    for layer, weight in weights.items():
        bias = np.zeros((len(weight), logits if layer == "last" else hidden, 1), dtype=np.float32)
        parameters |= {f"{layer}.weight": weight, f"{layer}.bias": bias}
    return parameters


def glorot(name: str, inputs: Sequence[object], outputs: int, data: TrainingSet) -> np.ndarray:
    """Glorot's initial weights of a layer, for each run.

    Each input's weights are drawn from a stream of its own name, so a graph that has lost an
    attribute starts from the same weights on the others.
    """
    starts = list(data.folds.starts)
    streams = (
        np.random.default_rng([data.seed, crc32(ascii((name, each)).encode())]) for each in inputs
    )
    drawn = [stream.uniform(-1, 1, (max(starts) + 1, outputs)) for stream in streams]
    weight = np.stack(drawn, axis=2)[starts] * np.sqrt(6 / (len(inputs) + outputs))
    return weight.astype(np.float32)


def as_networks(
    data: TrainingSet, backbone: str, parameters: Mapping[str, np.ndarray]
) -> list[Network]:
    """Each run's network, from arrays that are laid out as the initial ones are."""
    hops, networks = data.protocol.layers, []
    scale = sum_scale(data.inputs.weights) if backbone == "gin" else None
    for run in range(len(data.folds.starts)):
        arrays = {
            name: each[run].flatten() if name.endswith("bias") else each[run].copy()
            for name, each in parameters.items()
        }
        if backbone == "sage":
            arrays["first.weight"], arrays["first.own"] = np.hsplit(arrays["first.weight"], 2)
        if backbone == "sage" and hops == 2:
            arrays["last.weight"], arrays["last.own"] = np.vsplit(arrays["last.weight"], 2)
        networks.append(data.network(run, Layers(backbone, hops, arrays, scale)))
    return networks


def _through(product: Product, values: Array) -> Array:
    return product(values.reshape(-1, values.shape[2])).reshape(values.shape)
