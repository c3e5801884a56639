"""How long work reports on itself. A callback cancels the work by raising."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Step:
    """What a `progress` callback receives: the share done, what is going on, and live figures."""

    fraction: float
    message: str
    figures: Mapping[str, float] = field(default_factory=dict)


Progress = Callable[[Step], None]


def report(progress: Progress | None, fraction: float, message: str, **figures: float) -> None:
    """Tell `progress`, if there is one, how far the work is."""
    if progress is not None:
        progress(Step(fraction, message, figures))


def portion(progress: Progress | None, start: float, end: float) -> Progress | None:
    """A callback for a part of the work that fills the range from `start` to `end`."""
    if progress is None:
        return None
    return lambda step: progress(replace(step, fraction=start + (end - start) * step.fraction))
