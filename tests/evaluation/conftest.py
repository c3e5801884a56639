import pytest

from fairgraph_core.datasets.synthetic import social_graph
from fairgraph_core.model.protocol import TrainingProtocol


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
