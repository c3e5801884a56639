"""The settings of sample weights."""

from dataclasses import dataclass

from fairgraph_core._utils.settings import AUTO, Auto, setting
from fairgraph_core.mitigation.contract import Method, Tilt, tilt_setting


@dataclass(frozen=True, kw_only=True)
class WeightsSettings(Method):
    tilt: Tilt | Auto = tilt_setting(AUTO, advanced=False)  # noqa: RUF009
    masked: int = setting(
        0, "Attributes to mask", "How many of the strongest proxies are left out.",
        symbol="z", low=0, high=10_000, advanced=False, instant=True,
    )  # fmt: skip
