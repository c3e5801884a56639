import io
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core._utils.settings import setting
from fairgraph_core.errors import FairGraphError
from fairgraph_core.mitigation.methods import METHODS, Edits
from fairgraph_core.review.saving import container, packing
from fairgraph_core.run import Run

NOT_SAVED = ("validation_scores", "own_models")


def assert_same(first, second):
    """Every public field, all the way down, so that one which is added but not saved fails."""
    if isinstance(first, pd.DataFrame):
        pd.testing.assert_frame_equal(first, second, check_exact=True, check_column_type=False)
    elif isinstance(first, pd.Series):
        pd.testing.assert_series_equal(first, second, check_names=False)
    elif isinstance(first, pd.Index):
        pd.testing.assert_index_equal(first, second)
    elif hasattr(first, "nnz"):
        assert (first != second).nnz == 0
    elif hasattr(first, "__dataclass_fields__"):
        for field in fields(first):
            if not field.name.startswith("_") and field.name not in NOT_SAVED:
                assert_same(getattr(first, field.name), getattr(second, field.name))
    elif isinstance(first, dict):
        assert_same(tuple(first.items()), tuple(second.items()))
    elif isinstance(first, tuple):
        for pair in zip(first, second, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_equal(first, second)


@pytest.mark.parametrize("name", ["reviewed_run", "repaired_run"])
def test_a_run_opens_whole_and_saves_to_the_same_bytes(name, request, tmp_path):
    run = request.getfixturevalue(name)
    opened = Run.open(run.save(tmp_path / "run.fairgraph"))
    assert_same(run, opened)
    assert (opened.status, opened.fingerprint) == (run.status, run.fingerprint)
    assert opened.to_bytes() == run.to_bytes()


def test_unusual_columns_survive(graph):
    count = graph.node_count
    unusual = graph.attributes.assign(
        unused=pd.Categorical(["z", "a"] * (count // 2), categories=["z", "never", "a"]),
        zoned=graph.attributes["joined"].dt.tz_localize("UTC"),
        large=np.arange(count) + 2**60,
        **{"": 1.0, "__index_level_0__": np.arange(count), "日本語": np.float32(1.5)},
    )
    bare = replace(graph, attributes=unusual, labels=None, adjacency=graph.adjacency * 0)
    run = Run(bare, fg.debias(bare, "transport"))
    assert_same(run, Run.open(run.to_bytes()))


def test_a_setting_added_later_takes_its_default_and_spares_the_sign_off(reviewed_run, monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class LaterEdits(Edits):
        novelty: int = setting(7, "Novelty", "A setting of a later release.")

    content = reviewed_run.to_bytes()
    monkeypatch.setitem(METHODS, "edits", LaterEdits)
    opened = Run.open(content)
    assert opened.result.method.novelty == 7
    assert opened.status == Run.open(opened.to_bytes()).status == "approved"


def test_a_setting_of_a_later_release_is_refused(run):
    manifest, tables = packing.pack(run)
    manifest["settings"]["method"]["novelty"] = 7
    stream = io.BytesIO()
    container.write_container(stream, manifest, tables)
    with pytest.raises(FairGraphError, match=r"'novelty'.*Upgrade"):
        Run.open(stream.getvalue())


def test_the_version_1_file_opens(version_1_file):
    run = Run.open(version_1_file)
    assert (run.graph.node_count, run.status, run.sign_off.name) == (300, "approved", "<i>Kim</i>")
    assert run.result.masked == ["![x](http://127.0.0.1:9/pixel.png)"]
    assert run.decisions["age"].note == "=1+1"
    assert run.comparison.variants == ["Original", "EDITS"]
    assert run.restored is not None
    assert [each.column for each in run.second_columns] == ["age<40"]
    assert "Approved by" in run.report()
