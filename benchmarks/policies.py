"""What a search delivers: `python -m benchmarks.policies [CASE ...]`.

Each case is a GCN under a limit of 3 points, or of four-fifths at 30% approval, over five splits.
`figure` is the verdict's. `held_out` and the AUC are of the test nodes.
"""

import sys

import pandas as pd

import fairgraph_core as fg
from benchmarks.own_training import by_the_recipe
from benchmarks.results import load

CASES = [
    *("credit sp debiased", "recidivism sp debiased", "german sp debiased", "lending sp debiased"),
    *("structure sp debiased", "attributes eo debiased", "lending ratio debiased"),
    *("credit sp raw", "structure sp raw", "credit eo raw", "lending ratio raw"),
    "lending sp raw",
    *("recidivism sp raw", "nba sp debiased", "lazega sp debiased"),
]
_ALSO_BY_THE_RECIPE = ("credit sp raw", "lending sp raw")
_DIALS = {"structure": "structural_bias", "attributes": "attribute_bias"}


def measured(found: fg.Search) -> dict[str, object]:
    before, after = (
        found.comparison.judgement(each, "gcn") for each in ("Original", found.variant)
    )
    aucs = found.comparison.table.query("backbone == 'gcn'")["auc"]
    return {
        "before": before.figure,
        "figure": after.figure,
        "held_out": after.held_out,
        "auc_lost": aucs.iloc[0] - aucs.iloc[1],
        "verdict": found.verdict,
        "chosen": " ".join(found.table.query("chosen").iloc[0][["name", "settings"]]),
    }


def run(cases: list[str], seeds: int = 5) -> pd.DataFrame:
    rows = []
    for case in cases:
        name, measure, serve = case.split()
        graph = fg.social_graph(6000, **{_DIALS[name]: 1.0}) if name in _DIALS else load(name)
        policy = fg.Policy(measure, serve=serve, share=0.3 if measure == "ratio" else None)
        for seed in range(seeds):
            found = fg.search(graph, policy, seed=seed)
            stock = by_the_recipe(found.model, seed) if case in _ALSO_BY_THE_RECIPE else {}
            rows.append({"case": case, "seed": seed, **measured(found), **stock})
            print(
                *(f"{v:.4f}" if isinstance(v, float) else v for v in rows[-1].values()), flush=True
            )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    table = run(sys.argv[1:] or CASES)
    means = table.groupby("case", sort=False).mean(numeric_only=True).drop(columns="seed")
    print((100 * means).round(1).join(pd.crosstab(table["case"], table["verdict"])).to_string())
