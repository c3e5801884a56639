import io
import json

import numpy as np
import pandas as pd
import pytest

from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from tests.processes import printed_by

GROUPS = np.repeat([0, 1], 200)
LABELS = np.concatenate([np.arange(200) < 140, np.arange(200) < 80])
PERFECT = np.where(LABELS, 0.6, 0.1) + np.random.default_rng(0).uniform(0, 0.3, 400)


def test_a_perfect_model_has_the_base_rate_gap(scored):
    comparison = scored(LABELS, GROUPS, PERFECT)
    assert comparison.base_rates == {"a": 0.7, "b": 0.4}
    assert comparison.base_rate_gap == pytest.approx(comparison.table.loc[0, "delta_sp"])
    assert comparison.changes.empty
    assert comparison.warnings == []
    assert "'loan' is 'approved'" in comparison.notes[0]
    assert "differ by 30.0 points" in comparison.headlines["Original", "gcn"]


def test_parity_below_the_base_rate_gap_is_explained(scored):
    equal_shares = np.where(np.arange(400) < 60, 0.45, PERFECT)
    comparison = scored(LABELS, GROUPS, PERFECT, equal_shares)
    assert comparison.headlines["After", "gcn"].startswith("GCN (After): mixed.")
    (warning,) = comparison.warnings
    assert "ΔSP falls from 30.0 to 0.0, but ΔEO rises from 0.0 to 42.9" in warning
    assert "true rates differ by 30.0 points" in warning
    assert any("Debiasing saw the people" in note for note in comparison.notes)


@pytest.mark.parametrize("score", [0.1, 0.9])
def test_a_constant_model_is_collapsed_and_not_fair(score, scored):
    comparison = scored(LABELS, GROUPS, PERFECT, np.full(400, score))
    assert comparison.table["collapsed"].tolist() == [False, True]
    assert comparison.table.loc[1, "auc"] == 0.5
    assert "collapsed" in comparison.headlines["After", "gcn"]
    assert "better" not in comparison.headlines["After", "gcn"]
    assert "not because it is fair" in comparison.warnings[0]
    recovered = scored(LABELS, GROUPS, np.full(400, score), PERFECT)
    assert "original model had collapsed" in recovered.headlines["After", "gcn"]


def test_an_undefined_rate_is_missing_with_its_reason(scored):
    comparison = scored(LABELS & (GROUPS == 0), GROUPS, PERFECT, PERFECT)
    assert comparison.table["delta_eo"].isna().all()
    assert "ΔEO is not defined" in comparison.table.loc[0, "why_undefined"]
    assert comparison.changes.set_index("metric").loc["delta_eo", "outcome"] == "not defined"
    assert "(ΔEO), it is not defined" in comparison.headlines["After", "gcn"]
    rates = comparison.rates.iloc[1]
    assert np.isnan(rates.true_positive_rate)
    assert "nobody in the group" in rates.why_undefined


def test_a_small_group_counts_as_unknown(scored):
    few = np.arange(400) < 9
    with_small = scored(LABELS, np.where(few, 0, GROUPS + 1), PERFECT)
    assert with_small.small_groups == ["a"]
    assert any("Too small" in note for note in with_small.notes)
    unknown = scored(LABELS, np.where(few, -1, GROUPS), PERFECT)
    pd.testing.assert_frame_equal(with_small.table, unknown.table)


@pytest.mark.parametrize("groups", [np.zeros(400), np.full(400, -1)])
def test_without_two_groups_there_is_no_gap(groups, scored):
    comparison = scored(LABELS, groups.astype(int), PERFECT, PERFECT)
    assert comparison.table[["delta_sp", "score_distance"]].isna().all(axis=None)
    assert comparison.base_rate_gap is comparison.chance_gap is None
    assert len(comparison.rates) == 2 * (groups.max() + 1)
    words = " ".join([*comparison.headlines.values(), *comparison.warnings, *comparison.notes])
    assert "No gap is defined" in words
    assert "nan" not in words


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_the_threshold_or_the_share_can_be_moved(share, scored):
    comparison = scored(LABELS, GROUPS, PERFECT, PERFECT**2).at(share=share)
    assert comparison.table["share_positive"].tolist() == [share, share]
    assert comparison.at(0.8).table.loc[0, "share_positive"] == (PERFECT >= 0.8).mean()


@pytest.mark.parametrize(
    "choice", [{}, {"threshold": 0.5, "share": 0.5}, {"share": 25}, {"threshold": np.nan}]
)
def test_a_bad_threshold_is_refused(choice, scored):
    with pytest.raises(FairGraphError, match=r"threshold|share"):
        scored(LABELS, GROUPS, PERFECT).at(**choice)


def test_variants_can_be_dropped_but_not_the_original(scored):
    comparison = scored(LABELS, GROUPS, PERFECT, PERFECT)
    assert comparison.without("After").variants == ["Original"]
    with pytest.raises(FairGraphError, match="must stay"):
        comparison.without("Original")
    with pytest.raises(FairGraphError, match="Did you mean 'After'"):
        comparison.without("afte")


def test_it_survives_json_and_parquet(scored):
    comparison = scored(LABELS, GROUPS, PERFECT, PERFECT**2, seed=7).at(share=0.3)
    description, table = comparison.to_parts()
    rebuilt = Comparison.from_parts(
        json.loads(json.dumps(description)), pd.read_parquet(io.BytesIO(table.to_parquet()))
    )
    pd.testing.assert_frame_equal(rebuilt.table, comparison.table)
    assert rebuilt.notes == comparison.notes


def test_importing_needs_no_torch():
    code = "import sys, fairgraph_core.evaluation.comparison; print('torch' in sys.modules)"
    assert printed_by(code) == ["False"]
