"""A model as plain values: for a saved run, and for those who have only torch-geometric."""

from __future__ import annotations

import io
from collections.abc import Mapping
from importlib import resources
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import AttributedGraph
from fairgraph_core.graph.encoding import Channel, Encoder, is_category
from fairgraph_core.model.network import Layers, Network

WEIGHTS_FILE, CODE_FILE = "model.pt", "model.py"


def network_to_parts(network: Network) -> tuple[dict[str, Any], pd.DataFrame]:
    """A description that JSON can hold, and a table of numbers."""
    members = [
        _described(each) | {"shapes": [[name, list(at.shape)] for name, at in each.arrays.items()]}
        for each in _built_in(network)
    ]
    arrays = [array.ravel() for each in _built_in(network) for array in each.arrays.values()]
    return _blend(network) | {"members": members}, pd.DataFrame({"number": np.concatenate(arrays)})


def network_from_parts(about: Mapping[str, Any], table: pd.DataFrame) -> Network:
    sizes = [np.prod(shape) for each in about["members"] for _, shape in each["shapes"]]
    numbers = iter(np.split(table["number"].to_numpy(), np.cumsum(sizes)[:-1]))
    members = tuple(
        Layers(
            each["backbone"],
            each["hops"],
            {name: next(numbers).reshape(shape) for name, shape in each["shapes"]},
            each["scale"],
        )
        for each in about["members"]
    )
    return Network(members, tuple(about["factors"]), about["offset"], about["task"])


def for_stock_layers(
    network: Network, encoder: Encoder, graph: AttributedGraph, cutoff: float | None
) -> dict[str, Any]:
    """What `stock.build` and `stock.encode` take."""
    import torch

    members = [
        _described(each) | {"arrays": {name: torch.tensor(at) for name, at in each.arrays.items()}}
        for each in _built_in(network)
    ]
    return _blend(network) | {
        "members": members,
        "weighted": bool((graph.weights.data != 1).any()),
        "channels": [_reading(each, graph.attributes[each.attribute]) for each in encoder.channels],
        "classes": graph.class_names,
        "cutoff": cutoff,
    }


def stock_files(saved: Mapping[str, Any]) -> dict[str, bytes]:
    import torch

    torch.save(dict(saved), weights := io.BytesIO())
    code = resources.files(__package__).joinpath("stock.py").read_bytes()
    return {WEIGHTS_FILE: weights.getvalue(), CODE_FILE: code}


def _built_in(network: Network) -> list[Layers]:
    if (layers := network.layers) is None:
        raise FairGraphError(
            "This model's network is your own code, which FairGraph cannot write out. Use "
            "predict while you have it, or train a built-in backbone such as 'gcn'."
        )
    return layers


def _blend(network: Network) -> dict[str, Any]:
    return {"task": network.task, "factors": list(network.factors), "offset": network.offset}


def _described(layers: Layers) -> dict[str, Any]:
    return {"backbone": layers.backbone, "hops": layers.hops, "scale": layers.scale}


def _reading(channel: Channel, column: pd.Series) -> dict[str, Any]:
    """How a cell becomes a channel's value: (number − mean) / spread."""
    scale, levels, missing = channel.scale, None, channel.scale.fill
    if is_category(column):
        names = column.cat.categories
        samples = pd.Series(pd.Categorical([*names, None], names))
        *numbers, missing = np.nan_to_num(channel.read(samples), nan=scale.fill).tolist()
        levels = dict(zip(names, numbers, strict=True))
    return {
        "column": channel.attribute,
        "levels": levels,
        "is_date": column.dtype.kind == "M",
        "missing": float(missing),
        "mean": float(scale.centre * scale.unit),
        "spread": float(scale.spread * scale.unit),
    }
