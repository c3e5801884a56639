import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgraph_core.model.folds import make_folds
from fairgraph_core.model.protocol import PRESETS, TrainingProtocol


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(3, 8))
def test_folds_are_stratified_and_never_overlap(seed, count):
    generator = np.random.default_rng(seed)
    labels, groups = generator.integers(-1, 2, 120), generator.integers(-1, 3, 120)
    folds = make_folds(labels, groups, TrainingProtocol(folds=count), seed)

    tested = folds.tested
    roles = tested.astype(int) + (folds.training > 0) + (folds.validation > 0)
    assert (roles == (labels >= 0)).all()
    for label in (0, 1):
        np.testing.assert_allclose(folds.training[:, labels == label].sum(axis=1), 0.5, rtol=1e-5)
        for group in range(-1, 3):
            assert np.ptp(tested[:, (labels == label) & (groups == group)].sum(axis=1)) <= 1


def test_the_papers_protocol_trains_on_100_balanced_labels():
    labels = (np.arange(1000) < 700).astype(int)
    folds = make_folds(labels, np.arange(1000) % 2, PRESETS["paper"], 0)
    for training, validation in zip(folds.training, folds.validation, strict=True):
        assert np.bincount(labels[training > 0]).tolist() == [50, 50]
        assert np.count_nonzero(validation) == 250
