"""How often "met" is wrong: `python -m benchmarks.verdicts [GRAPHS]`.

Each graph is searched once. The model that was checked then scores fresh people from the same
generator, enough of them to give its true gap.
"""

import sys

import numpy as np
import pandas as pd
import torch

import fairgraph_core as fg
from fairgraph_core.evaluation.folds import from_splits
from fairgraph_core.evaluation.models.trainer import train
from fairgraph_core.evaluation.models.training import Exercise
from fairgraph_core.graph.encoding import Encoder
from fairgraph_core.mitigation.debias import refit

_NODES, _FRESH_NODES = 3000, 60_000


def one_graph(seed: int, protocol: fg.TrainingProtocol) -> dict[str, object]:
    rng = np.random.default_rng(seed)
    dials = {
        "attribute_bias": rng.choice([0, 0.1, 0.3, 1.0]),
        "structural_bias": rng.choice([0, 0.3, 1.0]),
        "label_lean": rng.uniform(0.05, 0.5),
    }
    graph, policy = (
        fg.social_graph(_NODES, seed=seed, **dials),
        fg.Policy("sp", rng.uniform(0.07, 0.16)),
    )
    found = fg.search(graph, policy, seed=seed, protocol=protocol)

    split, old = found.best.split, ~found.best.split.test
    fitted = refit(found.best, graph.subgraph(old), split.among(old))
    folds = from_splits([split], graph.label_codes, protocol, seed).part([0], np.flatnonzero(old))
    encoder = Encoder.fit(fitted.graph.attributes)

    def exercise(people: fg.AttributedGraph) -> Exercise:
        settings = folds.weighted([fitted.sample_weights]), protocol, seed, torch.device("cpu")
        return Exercise(
            encoder.encode(people.attributes), people.adjacency, people.group_codes, *settings
        )

    predict = train(exercise(fitted.graph), "gcn", None)
    checked = found.comparison.scores[found.variant, "gcn"]
    np.testing.assert_allclose(predict(exercise(graph))[0][split.test], checked, atol=1e-5)
    fresh = fg.social_graph(_FRESH_NODES, seed=10**6 + seed, **dials)
    gap = fg.evaluate(fresh, predict(exercise(fresh))[0]).table.loc[0, "delta_sp"]
    wrong = found.verdict == "met" and gap > policy.limit
    judged = found.comparison.judgement(found.variant, "gcn")
    return {
        "verdict": found.verdict, "limit": policy.limit, "true_gap": gap, "wrong": wrong,
        "bound": judged.high, "inflation": judged.inflation,
    }  # fmt: skip


def run(graphs: int, protocol: fg.TrainingProtocol) -> pd.DataFrame:
    return pd.DataFrame([one_graph(seed, protocol) for seed in range(graphs)])


if __name__ == "__main__":
    table = run(int(sys.argv[1]) if sys.argv[1:] else 100, fg.TrainingProtocol())
    within = table.assign(truly_within=table["true_gap"] <= table["limit"])
    print(pd.crosstab(within["verdict"], within["truly_within"], margins=True))
    beyond = (table["true_gap"] > table["bound"]).sum()
    print(f"The true gap was above its one-sided 95% bound on {beyond} of {len(table)} graphs.")
    print("Inflation:", table["inflation"].quantile([0, 0.5, 1]).round(1).tolist())
