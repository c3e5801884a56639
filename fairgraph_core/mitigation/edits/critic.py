"""One small critic per channel, all evaluated in one batched product."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.rmsprop import rmsprop

_CACHED_UNITS = 500_000


class Critics:
    """Weight-clipped networks with one hidden layer, which estimate Wasserstein distances.

    A critic has one output per contrast: a column of node weights that takes one group's mean
    from another's. Outputs are scaled so that a gap of 1 at every hop scores at most 1,
    whatever the clip and the width.
    """

    def __init__(
        self,
        shape: tuple[int, int, int, int],
        clip: float,
        learning_rate: float,
        generator: torch.Generator,
        device: torch.device,
    ) -> None:
        channels, inputs, width, contrasts = shape

        def parameter(*size: int) -> Tensor:
            # All critics start alike, so that luck does not decide which attribute looks worst.
            start = (2 * torch.rand(size, generator=generator) - 1) * clip
            return start.to(device).repeat(channels, 1, 1).requires_grad_()

        self.clip, self.learning_rate = clip, learning_rate
        self.hidden = parameter(width, inputs)
        self.offsets = parameter(width, 1)
        self.output = parameter(width, contrasts)
        self._steps = 0
        self._mean_squares = [torch.zeros_like(each) for each in self.parameters]

    @property
    def parameters(self) -> list[Tensor]:
        return [self.hidden, self.offsets, self.output]

    def gaps(self, hop_vectors: Sequence[Tensor], scale: Tensor, contrasts: Tensor) -> Tensor:
        """Each channel's distance, given its `scale` and nodes × contrasts.

        The channels come in blocks of channels × hops × nodes. A few at a time stay in the cache.
        """
        _, width, inputs = self.hidden.shape
        few = len(scale) if contrasts.is_cuda else max(_CACHED_UNITS // (width * len(contrasts)), 1)
        blocks = [part for block in hop_vectors if len(block) for part in block.split(few)]
        hidden = self.hidden * scale[:, None, None] / (self.clip * inputs)
        layers = (each.split(list(map(len, blocks))) for each in (self.offsets / self.clip, hidden))
        pooled = [
            torch.baddbmm(*each).tanh_() @ contrasts for each in zip(*layers, blocks, strict=True)
        ]
        return (torch.cat(pooled) * self.output).mean(dim=(1, 2)) / self.clip

    @torch.no_grad()
    def ascend(self, gradients: list[Tensor]) -> None:
        """One RMSprop step uphill, then clipping. (The class form imports a compiler: seconds.)"""
        self._steps += 1
        rmsprop(
            self.parameters, gradients, self._mean_squares, [], [], list(torch.zeros(3)),
            maximize=True, lr=self.learning_rate, alpha=min(1 - 1 / self._steps, 0.99), eps=1e-8,
            weight_decay=0, momentum=0, centered=False,
        )  # fmt: skip
        for weights in self.parameters:
            weights.clamp_(-self.clip, self.clip)
