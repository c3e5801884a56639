"""Find and remove bias in graph data before a GNN is trained on it.

>>> import fairgraph_core as fg
>>> fg.audit(fg.load("lending")).verdict
'both'
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fairgraph_core.bias.audit import Audit, audit
    from fairgraph_core.bias.settings import AuditSettings
    from fairgraph_core.datasets.loading import load
    from fairgraph_core.datasets.synthetic import social_graph
    from fairgraph_core.errors import FairGraphError
    from fairgraph_core.evaluation.comparison import compare
    from fairgraph_core.evaluation.given_scores import evaluate
    from fairgraph_core.evaluation.result import Comparison
    from fairgraph_core.graph import AttributedGraph, Split
    from fairgraph_core.inspection.explain import explain
    from fairgraph_core.inspection.explanation import Explanation
    from fairgraph_core.io.memory import from_networkx, from_pandas, from_pyg
    from fairgraph_core.metrics.policy import Policy
    from fairgraph_core.mitigation.debias import debias
    from fairgraph_core.mitigation.methods import Edits, Transport, Weights
    from fairgraph_core.mitigation.result import Result
    from fairgraph_core.model.fitted import Model
    from fairgraph_core.model.protocol import TrainingProtocol
    from fairgraph_core.model.train import train
    from fairgraph_core.run import Run
    from fairgraph_core.selection.ablation import ablate
    from fairgraph_core.selection.search.choosing import search
    from fairgraph_core.selection.search.found import Search
    from fairgraph_core.selection.tuning import Frontier, tune

__version__ = "1.1.0"

__all__ = [
    "AttributedGraph",
    "Audit",
    "AuditSettings",
    "Comparison",
    "Edits",
    "Explanation",
    "FairGraphError",
    "Frontier",
    "Model",
    "Policy",
    "Result",
    "Run",
    "Search",
    "Split",
    "TrainingProtocol",
    "Transport",
    "Weights",
    "ablate",
    "audit",
    "compare",
    "debias",
    "evaluate",
    "explain",
    "from_networkx",
    "from_pandas",
    "from_pyg",
    "load",
    "search",
    "social_graph",
    "train",
    "tune",
]

# Names are imported on first use, so that `fairgraph --help` and the app's first page are quick.
_HOMES = {
    "AttributedGraph": "graph",
    "Audit": "bias.audit",
    "AuditSettings": "bias.settings",
    "Comparison": "evaluation.result",
    "Edits": "mitigation.methods",
    "Explanation": "inspection.explanation",
    "FairGraphError": "errors",
    "Frontier": "selection.tuning",
    "Model": "model.fitted",
    "Policy": "metrics.policy",
    "Result": "mitigation.result",
    "Run": "run",
    "Search": "selection.search.found",
    "Split": "graph",
    "TrainingProtocol": "model.protocol",
    "Transport": "mitigation.methods",
    "Weights": "mitigation.methods",
    "ablate": "selection.ablation",
    "audit": "bias.audit",
    "compare": "evaluation.comparison",
    "debias": "mitigation.debias",
    "evaluate": "evaluation.given_scores",
    "explain": "inspection.explain",
    "from_networkx": "io.memory",
    "from_pandas": "io.memory",
    "from_pyg": "io.memory",
    "load": "datasets.loading",
    "search": "selection.search.choosing",
    "social_graph": "datasets.synthetic",
    "train": "model.train",
    "tune": "selection.tuning",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
