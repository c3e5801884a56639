"""The manual's recipe on what we export: `python -m benchmarks.own_training`.

`benchmarks.policies` runs it on what searches export.
"""

import re
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import torch

import fairgraph_core as fg
from fairgraph_core.model.folds import set_aside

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
def by_the_recipe(model: fg.Model, seed: int) -> dict[str, float]:
    """Our gaps and test AUC beside a stock GCN's, on a graph without direction."""
    blocks, names = re.findall(r"```python\n(.*?)```", _MANUAL.read_text("utf-8"), re.DOTALL), {}
    exec(next(each for each in blocks if "def fit(" in each), names)
    torch.manual_seed(seed)
    data, graph = model.result.to_pyg(), model.graph
    scores = {"ours": model.scores(), "stock": names["fit"](data)(data).numpy()}
    everyone, tested = (fg.evaluate(graph, scores, of).table for of in (None, data.test_mask))
    columns = {"gap": everyone["delta_sp"], "test_gap": tested["delta_sp"], "auc": tested["auc"]}
    return {f"{k}_{of}": each[at] for k, each in columns.items() for at, of in enumerate(scores)}


if __name__ == "__main__":
    graph = fg.load("lending")
    for method in ("weights", "transport"):
        rows = []
        for seed in range(5):
            result = fg.debias(graph, method, split=set_aside(graph, seed), seed=seed)
            rows.append(by_the_recipe(fg.train(result, seed=seed), seed))
        print(method, (100 * pd.DataFrame(rows).mean()).round(1).to_dict(), flush=True)
