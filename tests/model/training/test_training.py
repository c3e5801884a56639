import numpy as np
import pytest

from fairgraph_core.errors import FairGraphError
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.model.training.data import improvements


def best_epochs(*losses, **settings):
    """The epoch that each run keeps, given one list of validation losses a run."""
    epochs = iter(np.array(losses, dtype=float).T)
    best = np.zeros(len(losses))
    for epoch, improved in enumerate(improvements(epochs, TrainingProtocol(**settings), None), 1):
        best[improved] = epoch
    return best.tolist()


def test_each_run_keeps_its_best_epoch_until_its_own_patience_ends():
    assert best_epochs([0, 5, 6, 6, 1, 1, 1, 1], [0, 5, 4, 6, 3, 4, 4, 1], patience=2) == [1, 4]


def test_training_stops_at_the_last_epoch():
    assert best_epochs([9, 8, 7, 6], epochs=2) == [2]


def test_a_loss_that_is_never_a_number_is_an_error():
    with pytest.raises(FairGraphError, match="Lower the learning rate"):
        best_epochs([np.nan] * 3)
