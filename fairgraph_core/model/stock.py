"""A FairGraph model as stock layers. This file needs only torch and torch-geometric.

Beside a `model.pt` that FairGraph wrote, it is used like this:

    from model import encode, load

    module, saved = load("model.pt")
    x = encode(saved, rows)           # one dict for each node, from column name to value
    scores = module(x, edge_index)    # with edge_weight as well, if saved["weighted"]
    decisions = scores >= saved["cutoff"]

List an edge without direction both ways, and list each pair once.
"""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, GraphConv, SAGEConv, Sequential, SimpleConv

Step = tuple[Any, str]

_PARTS = {
    nn.Linear: {"weight": "weight", "bias": "bias"},
    GCNConv: {"weight": "lin.weight", "bias": "bias"},
    SAGEConv: {"weight": "lin_l.weight", "bias": "lin_l.bias", "own": "lin_r.weight"},
    GraphConv: {"weight": "lin_rel.weight", "bias": "lin_rel.bias", "own": "lin_root.weight"},
    GATConv: {
        **{"weight": "lin.weight", "bias": "bias", "source": "att_src", "target": "att_dst"},
        **{"edge": "att_edge", "edge_weight": "lin_edge.weight"},
    },
}
# GraphSAGE and GAT take each edge's share of all that its target takes in.
_SHARES: list[Step] = [
    (partial(torch.select, dim=0, index=1), "edge_index -> targets"),
    (torch.bincount, "targets, edge_weight -> strengths"),
    (torch.take, "strengths, targets -> strengths"),
    (torch.div, "edge_weight, strengths -> shares"),
    (torch.log, "shares -> log_shares"),
]
_SECONDS_A_DAY = 86_400


def load(path: Any) -> tuple[nn.Module, dict[str, Any]]:
    """The module, and all that the file holds."""
    saved = torch.load(path, weights_only=True)
    return build(saved), saved


def encode(saved: Mapping[str, Any], rows: Iterable[Mapping[str, Any]]) -> Tensor:
    """The module's `x`, scaled as in training. A missing value is None, NaN or an empty text."""
    values = [[_scaled(row[each["column"]], each) for each in saved["channels"]] for row in rows]
    return torch.tensor(values, dtype=torch.float32)


def build(saved: Mapping[str, Any]) -> nn.Module:
    """Each member in turn, the weighted sum of their logits, and then the score."""
    steps: list[Step] = []
    for member, factor in zip(saved["members"], saved["factors"], strict=True):
        arrays = member["arrays"]
        sizes = (*arrays["first.weight"].shape[::-1], len(arrays["last.weight"]))
        own, weights = member_steps(
            member["backbone"], sizes, member["hops"], saved["weighted"], member["scale"]
        )
        for name, weight in weights.items():
            weight.data = arrays[name].clone()
        if steps:
            steps += [*own, (partial(torch.add, alpha=factor), "logits, h -> logits")]
        else:
            steps += [*own, (partial(torch.mul, other=factor), "h -> logits")]
    steps.append((partial(torch.add, other=saved["offset"]), "logits -> logits"))
    last: dict[str, list[nn.Module]]
    last = {"binary": [nn.Flatten(0), nn.Sigmoid()], "classes": [nn.Softmax(1)]}
    steps += [(each, "logits -> logits") for each in last.get(saved["task"], [nn.Flatten(0)])]
    return chain(steps, saved["weighted"]).eval().requires_grad_(False)


def member_steps(
    backbone: str, sizes: tuple[int, ...], hops: int, weighted: bool, scale: float | None
) -> tuple[list[Step], dict[str, nn.Parameter]]:
    """New layers from `x` to the logits `h`, for (inputs, hidden, outputs), and their weights."""
    inputs, hidden, outputs = sizes
    layers = {"first": _layer(backbone, inputs, hidden, weighted, scale, "x")}
    if backbone == "gin":
        layers["inner"] = _layer("mlp", hidden, hidden, weighted, scale, "h")
    layers["last"] = _layer(backbone if hops == 2 else "mlp", hidden, outputs, weighted, scale, "h")
    weights: dict[str, nn.Parameter] = {}
    for name, steps in layers.items():
        module = steps[-1][0]
        own = dict(module.named_parameters())
        weights |= {f"{name}.{k}": own[at] for k, at in _PARTS[type(module)].items() if at in own}
    chained = [step for steps in layers.values() for step in (*steps, (nn.ReLU(), "h -> h"))]
    return _SHARES * (weighted and backbone in ("sage", "gat")) + chained[:-1], weights


def chain(steps: list[Step], weighted: bool) -> nn.Module:
    return Sequential("x, edge_index" + ", edge_weight" * weighted, steps)


def _layer(
    backbone: str, inputs: int, outputs: int, weighted: bool, scale: float | None, source: str
) -> list[Step]:
    def call(weights: str) -> str:
        return f"{source}, edge_index{f', {weights}' * weighted} -> h"

    if backbone == "gcn":
        return [(GCNConv(inputs, outputs), call("edge_weight"))]
    if backbone == "sage":
        return [((GraphConv if weighted else SAGEConv)(inputs, outputs), call("shares"))]
    if backbone == "gat":
        return [(GATConv(inputs, outputs, edge_dim=1 if weighted else None), call("log_shares"))]
    if backbone == "gin":
        summed = SimpleConv(combine_root="sum"), call("edge_weight")
        scaled = partial(torch.mul, other=scale or 1.0), "h -> h"
        return [summed, scaled, (nn.Linear(inputs, outputs), "h -> h")]
    return [(nn.Linear(inputs, outputs), f"{source} -> h")]


def _scaled(value: Any, channel: Mapping[str, Any]) -> float:
    if value is None or value != value or value == "":
        number = channel["missing"]
    elif channel["levels"] is not None:
        texts = (str(value), str(value).removesuffix(".0"))
        if (level := next((each for each in texts if each in channel["levels"]), None)) is None:
            raise ValueError(f"'{channel['column']}' has no level '{value}' in this model.")
        number = channel["levels"][level]
    elif channel["is_date"]:
        when = datetime.fromisoformat(str(value))
        number = when.replace(tzinfo=when.tzinfo or UTC).timestamp() / _SECONDS_A_DAY
    else:
        number = float(value)
    return (number - channel["mean"]) / channel["spread"]
