"""Training whichever kind of backbone was asked for."""

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core.model.backbones import Backbone, OwnLoop
from fairgraph_core.model.network import Network
from fairgraph_core.model.training.data import TrainingSet
from fairgraph_core.model.training.fused import FUSED, train_fused


def train_networks(
    data: TrainingSet, backbone: Backbone, progress: Progress | None
) -> list[Network]:
    """One for each run. Torch takes seconds to import, so only the backbones that use it do."""
    report(progress, 0.0, "starting")
    if isinstance(backbone, str) and backbone in FUSED and data.protocol.fused:
        return train_fused(data, backbone, progress)
    if isinstance(backbone, OwnLoop):
        from fairgraph_core.model.training.own_loop import train_own

        return train_own(data, backbone, progress)
    from fairgraph_core.model.training.factories import train_factory, train_stock

    if isinstance(backbone, str):
        return train_stock(data, backbone, progress)
    return train_factory(data, backbone, progress)
