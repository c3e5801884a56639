"""The manual's recipe on what a search exports. `benchmarks.policies` runs it."""

import re
from pathlib import Path
from unittest.mock import patch

import torch

import fairgraph_core as fg

_MANUAL = Path(__file__).parents[1] / "docs" / "production.md"


class _SymmetricProduct(torch.autograd.Function):
    """Torch's own product sorts the matrix for each gradient, which on Credit takes minutes."""

    @staticmethod
    def forward(context, matrix, values):
        context.matrix = matrix
        return matrix @ values

    @staticmethod
    def backward(context, gradient):
        return None, context.matrix @ gradient


@patch("torch_geometric.nn.conv.gcn_conv.spmm", lambda *of, reduce: _SymmetricProduct.apply(*of))
def by_the_recipe(found: fg.Search, seed: int) -> dict[str, float]:
    """Our gaps and test AUC beside a stock GCN's, on a graph without direction."""
    blocks, names = re.findall(r"```python\n(.*?)```", _MANUAL.read_text("utf-8"), re.DOTALL), {}
    exec(next(each for each in blocks if "def fit(" in each), names)
    torch.manual_seed(seed)
    data, graph = found.best.to_pyg(), found.best.original
    scores = {"ours": found.model.scores(), "stock": names["fit"](data)(data).numpy()}
    everyone, tested = (fg.evaluate(graph, scores, of).table for of in (None, data.test_mask))
    columns = {"gap": everyone["delta_sp"], "test_gap": tested["delta_sp"], "auc": tested["auc"]}
    return {f"{k}_{of}": each[at] for k, each in columns.items() for at, of in enumerate(scores)}
