"""The built-in backbones as torch-geometric's own layers.

GAT always trains this way. The others define what the fused layers in `backbones.py` must
compute, and train this way when the protocol turns `fused` off.
"""

from functools import partial

from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, GINConv, SAGEConv, SimpleConv
from torch_geometric.utils import scatter

from fairgraph_core.evaluation.protocol import TrainingProtocol

_LAYERS = {"gcn": GCNConv, "sage": SAGEConv, "gat": GATConv, "mlp": nn.Linear}
_SUM = SimpleConv()


class StockBackbone(nn.Module):
    """Two layers that give each node one logit, or one for each class."""

    def __init__(
        self,
        name: str,
        in_channels: int,
        protocol: TrainingProtocol,
        logits: int = 1,
        weighted: bool = False,
    ) -> None:
        super().__init__()
        hidden, layer = protocol.hidden, _LAYERS.get(name, nn.Linear)
        layer = partial(layer, edge_dim=1) if weighted and name == "gat" else layer
        if name == "gin":
            inner = nn.Linear(in_channels, hidden), nn.ReLU(), nn.Linear(hidden, hidden)
            self.first = GINConv(nn.Sequential(*inner))
        else:
            self.first = layer(in_channels, hidden)
        if protocol.layers == 1:
            self.last = nn.Linear(hidden, logits)
        else:
            self.last = GINConv(layer(hidden, logits)) if name == "gin" else layer(hidden, logits)

    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor | None = None) -> Tensor:
        hidden = _apply(self.first, x, edge_index, edge_weight).relu()
        return _apply(self.last, hidden, edge_index, edge_weight)


def _apply(layer: nn.Module, x: Tensor, edge_index: Tensor, weights: Tensor | None) -> Tensor:
    """GraphSAGE and GIN take no weights, so their mean and their sum are weighted here."""
    if isinstance(layer, nn.Linear):
        return layer(x)
    sizes = x.new_ones(edge_index.shape[1]) if weights is None else weights
    strengths = scatter(sizes, edge_index[1], dim_size=len(x))
    if isinstance(layer, GINConv):  # See `Operator.scaled_sum`.
        x = x / (strengths + 1).square().mean().sqrt()
    if weights is None:
        return layer(x, edge_index)
    if isinstance(layer, GINConv):
        return layer.nn(x + _SUM(x, edge_index, weights))
    if isinstance(layer, SAGEConv):
        return layer.lin_l(_SUM(x, edge_index, weights / strengths[edge_index[1]])) + layer.lin_r(x)
    shares = (weights / strengths[edge_index[1]]).log()
    return layer(x, edge_index, shares if isinstance(layer, GATConv) else weights)
