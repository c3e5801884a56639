import numpy as np
import pytest

from fairgraph_core.model.baselines.backbone import train_backbone
from fairgraph_core.model.baselines.fairgnn import fairgnn_epochs
from fairgraph_core.model.baselines.nifty import nifty_epochs
from tests.graphs import TORCH


@pytest.mark.parametrize("name", ["gcn", "sage", "gin", "mlp"])
@pytest.mark.parametrize("teach", [fairgnn_epochs, nifty_epochs])
def test_the_code_for_a_gpu_trains_the_same_model(teach, name, biased, make_task):
    def scores(device):
        task = make_task(biased, device, epochs=4)
        return [each.scores(task.inputs) for each in train_backbone(teach, task, name, None)]

    np.testing.assert_allclose(scores(TORCH), scores("cpu"), atol=1e-3)
