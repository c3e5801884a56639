import pytest
import torch

from fairgraph_core.datasets.synthetic import social_graph
from fairgraph_core.evaluation.folds import make_folds
from fairgraph_core.evaluation.models.training import Exercise
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.graph.encoding import encode_for_training


@pytest.fixture(scope="package")
def biased():
    """A sparse graph whose label leans on attributes that reveal the group."""
    return social_graph(nodes=300, attribute_bias=1.0, label_lean=0.3)


@pytest.fixture(scope="package")
def segregated():
    """The same on a segregated network, where neighbours add signal and do not dilute it."""
    return social_graph(nodes=300, attribute_bias=1.0, structural_bias=1.0, label_lean=1.0)


@pytest.fixture
def quick():
    return TrainingProtocol(epochs=8, folds=3)


@pytest.fixture
def make_task():
    def make(graph, **settings):
        protocol = TrainingProtocol(**settings)
        folds = make_folds(graph.label_codes, graph.group_codes, protocol, 0)
        channels, device = encode_for_training(graph.attributes), torch.device("cpu")
        return Exercise(channels, graph.adjacency, graph.group_codes, folds, protocol, 0, device)

    return make
