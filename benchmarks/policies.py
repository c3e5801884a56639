"""What a search delivers on nodes that it never saw: `python -m benchmarks.policies [CASE ...]`.

Each case is a GCN under a limit of 3 points, as a mean over five splits.
"""

import sys

import pandas as pd

import fairgraph_core as fg
from benchmarks.results import load

CASES = [
    *("credit sp debiased", "credit sp applied", "credit sp raw"),
    *("recidivism sp debiased", "recidivism sp raw"),
    *("structure sp debiased", "structure sp raw", "attributes eo debiased"),
    *("german sp debiased", "lending sp debiased", "lending sp raw"),
    *("nba sp debiased", "lazega sp debiased"),
]
_DIALS = {"structure": "structural_bias", "attributes": "attribute_bias"}


def searched(case: str, seed: int) -> dict[str, object]:
    name, measure, serve = case.split()
    graph = fg.social_graph(6000, **{_DIALS[name]: 1.0}) if name in _DIALS else load(name)
    found = fg.search(graph, fg.Policy(measure, 0.03, serve), seed=seed)
    before, after = found.comparison.table.query("backbone == 'gcn'").to_dict("records")
    return {
        "case": case,
        "seed": seed,
        "gap_before": before[f"delta_{measure}"],
        "gap": after[f"delta_{measure}"],
        "auc_lost": before["auc"] - after["auc"],
        "verdict": found.verdict,
        "chosen": " ".join(found.table.query("chosen").iloc[0][["name", "settings"]]),
    }


def run(cases: list[str], seeds: int = 5) -> pd.DataFrame:
    rows = []
    for case in cases:
        for seed in range(seeds):
            rows.append(searched(case, seed))
            print(
                *(f"{v:.4f}" if isinstance(v, float) else v for v in rows[-1].values()), flush=True
            )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    table = run(sys.argv[1:] or CASES)
    print(
        (100 * table.groupby("case", sort=False)[["gap_before", "gap", "auc_lost"]].mean()).round(1)
    )
