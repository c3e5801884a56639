"""Find and remove bias in graph data before a GNN is trained on it.

>>> import fairgraph_core as fg
>>> fg.audit(fg.load("lending")).verdict
'both'
"""

from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fairgraph_core.bias.audit import Audit, audit
    from fairgraph_core.data.loading import load
    from fairgraph_core.data.synthetic import social_graph
    from fairgraph_core.errors import FairGraphError
    from fairgraph_core.evaluation.comparison import compare
    from fairgraph_core.graph import AttributedGraph

# Names are imported on first use, so that `fairgraph --help` and the app's first page are quick.
_HOMES = {
    "AttributedGraph": "graph",
    "Audit": "bias.audit",
    "FairGraphError": "errors",
    "audit": "bias.audit",
    "compare": "evaluation.comparison",
    "load": "data.loading",
    "social_graph": "data.synthetic",
    "debias": "mitigation.debias",
    "Edits": "mitigation.settings",
    "Transport": "mitigation.settings",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
