"""The manual's recipe on what a search exports: `python -m benchmarks.own_training`."""

import re
from pathlib import Path

import pandas as pd
import torch

import fairgraph_core as fg

_MANUAL = Path(__file__).parents[1] / "docs" / "production.md"


def by_the_recipe(found: fg.Search, seed: int) -> dict[str, float]:
    """The gap among everyone, and the AUC on the test nodes: ours, and a stock GCN's."""
    blocks, names = re.findall(r"```python\n(.*?)```", _MANUAL.read_text("utf-8"), re.DOTALL), {}
    exec(next(each for each in blocks if "def fit(" in each), names)
    torch.manual_seed(seed)
    data, graph = found.best.to_pyg(), found.best.original
    scores = {"ours": found.model.scores(), "stock": names["fit"](data)(data).numpy()}
    everyone, tested = (fg.evaluate(graph, scores, of).table for of in (None, data.test_mask))
    columns = {"gap": everyone["delta_sp"], "test_gap": tested["delta_sp"], "auc": tested["auc"]}
    return {f"{k}_{of}": each[at] for k, each in columns.items() for at, of in enumerate(scores)}


if __name__ == "__main__":
    for name in ("lending", "credit"):
        graph = fg.load(name)
        rows = [by_the_recipe(fg.search(graph, fg.Policy(), seed=seed), seed) for seed in range(5)]
        print(name, (100 * pd.DataFrame(rows).mean()).round(1).to_dict(), flush=True)
