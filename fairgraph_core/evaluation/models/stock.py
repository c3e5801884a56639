"""The built-in backbones as torch-geometric's own layers.

GAT always trains this way. The others define what the fused layers in `backbones.py` must
compute, and train this way when the protocol turns `fused` off.
"""

from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, GINConv, MessagePassing, SAGEConv
from torch_geometric.utils import degree

from fairgraph_core.evaluation.protocol import TrainingProtocol

_LAYERS = {"gcn": GCNConv, "sage": SAGEConv, "gat": GATConv, "mlp": nn.Linear}


class StockBackbone(nn.Module):
    """Two layers that give one logit for each node."""

    def __init__(self, name: str, in_channels: int, protocol: TrainingProtocol) -> None:
        super().__init__()
        hidden = protocol.hidden
        if name == "gin":
            inner = nn.Linear(in_channels, hidden), nn.ReLU(), nn.Linear(hidden, hidden)
            self.first = GINConv(nn.Sequential(*inner))
        else:
            self.first = _LAYERS[name](in_channels, hidden)
        if protocol.layers == 1:
            self.last = nn.Linear(hidden, 1)
        else:
            self.last = GINConv(nn.Linear(hidden, 1)) if name == "gin" else _LAYERS[name](hidden, 1)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return _apply(self.last, _apply(self.first, x, edge_index).relu(), edge_index)


def _apply(layer: nn.Module, x: Tensor, edge_index: Tensor) -> Tensor:
    if isinstance(layer, GINConv):  # See `Operator.scaled_sum`.
        x = x / (degree(edge_index[1], len(x)) + 1).square().mean().sqrt()
    return layer(x, edge_index) if isinstance(layer, MessagePassing) else layer(x)
