import pytest

from fairgraph_core.graph.encoding import Encoder
from fairgraph_core.model.folds import Folds
from fairgraph_core.model.network import Inputs
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.model.training.data import TrainingSet
from tests.evaluation.conftest import biased, quick, segregated  # noqa: F401


@pytest.fixture
def make_task():
    def make(graph, device="cpu", **settings):
        protocol, inputs = (
            TrainingProtocol(**settings),
            Inputs.of(graph, Encoder.fit(graph.attributes)),
        )
        return TrainingSet(inputs, Folds.of(graph, None, protocol, 0), protocol, 0, device)

    return make
