"""One small critic per channel, with the gradients of their distances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fairgraph_core._utils.devices import CPU, Array, array_module
from fairgraph_core._utils.linear_algebra import batched_product
from fairgraph_core._utils.threads import map_threads

_CACHED_UNITS = 250_000


class Gaps(NamedTuple):
    """Each channel's distance, and the gradients of their weighted sum."""

    distances: Array
    by_parameter: list[Array]
    by_scale: Array
    by_spreading: Array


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
        seed: int,
        device: str,
    ) -> None:
        channels, inputs, width, contrasts = shape
        self._xp, self._device = array_module(device), device
        # These are the draws of `torch.rand`, which is what the seed of a saved run stands for.
        generator = np.random.RandomState(seed)

        def parameter(*size: int) -> Array:
            uniform = generator.randint(2**32, size=size, dtype=np.uint32) % 2**24 / 2**24
            # All critics start alike, so that luck does not decide which attribute looks worst.
            start = np.tile((2 * uniform.astype(np.float32) - 1) * clip, (channels, 1, 1))
            return self._xp.asarray(start, device=device)

        self.clip, self.learning_rate = clip, learning_rate
        self.parameters = [parameter(width, each) for each in (inputs, 1, contrasts)]
        self._steps = 0
        self._mean_squares = [self._xp.zeros_like(each) for each in self.parameters]

    def gaps(
        self, spreading: Array, resting: Array, scale: Array, weights: Array, contrasts: Array
    ) -> Gaps:
        """Given each channel's `scale` and weight in the sum, and nodes × contrasts.

        The two blocks are channels × hops × nodes. A few channels at a time stay in the cache.
        """
        xp, (hidden, offsets, output) = self._xp, self.parameters
        _, width, inputs = hidden.shape
        scale, unit = scale[:, None, None], self.clip * inputs
        slopes, shifts = hidden * scale / unit, offsets / self.clip
        by_product = weights[:, None, None] / (self.clip * width * contrasts.shape[1])

        def judge(part: tuple[int, Array]) -> tuple[Array, ...]:
            first, vectors = part
            own = slice(first, first + len(vectors))
            units = slopes[own] @ vectors
            units += shifts[own]
            pooled = xp.tanh(units, out=units) @ contrasts
            by_unit = batched_product(by_product[own] * output[own], contrasts.T)
            units *= units
            units *= by_unit
            by_unit -= units
            by_vector = slopes[own].mT @ by_unit if first < len(spreading) else spreading[:0]
            return pooled, by_unit @ vectors.mT, xp.einsum("cun->cu", by_unit), by_vector

        cached = max(_CACHED_UNITS // (width * len(contrasts)), 1)
        few, mapped = (cached, map_threads) if self._device == CPU else (len(scale), map)
        parts = [
            (first + start, block[start : start + few])
            for first, block in ((0, spreading), (len(spreading), resting))
            for start in range(0, len(block), few)
        ]
        pooled, by_slope, by_shift, by_spreading = map(
            xp.concatenate, zip(*mapped(judge, parts), strict=True)
        )
        return Gaps(
            (pooled * output).mean(axis=(1, 2)) / self.clip,
            [by_slope * scale / unit, by_shift[:, :, None] / self.clip, by_product * pooled],
            (by_slope * hidden).sum(axis=(1, 2)) / unit,
            by_spreading,
        )

    def ascend(self, gradients: Sequence[Array]) -> None:
        """One RMSprop step uphill, then clipping."""
        self._steps += 1
        rate = max(1 / self._steps, 0.01)
        for weights, gradient, mean_square in zip(
            self.parameters, gradients, self._mean_squares, strict=True
        ):
            mean_square += rate * (gradient**2 - mean_square)
            weights += self.learning_rate * gradient / (mean_square**0.5 + 1e-8)
            self._xp.clip(weights, -self.clip, self.clip, out=weights)
