"""One description of each setting, from which validation, sliders, flags and docs all follow."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Final, Literal, Self

import numpy as np

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError, unknown_name

Auto = Literal["auto"]
AUTO: Final = "auto"


@dataclass(frozen=True)
class Setting:
    """A setting's range, default and wording.

    `kind` is `bool`, `int`, `float`, `str` (one of `choices`, if it has any) or `tuple` (one
    text or several). A default of "auto" or None is allowed as a value too. An `instant` setting
    applies after training, so changing it is quick.
    """

    name: str
    default: Any
    kind: type
    label: str
    help: str
    symbol: str = ""
    low: float = -math.inf
    high: float = math.inf
    step: float | None = None
    choices: tuple[str, ...] = ()
    advanced: bool = True
    instant: bool = False

    @property
    def allows_auto(self) -> bool:
        return self.default == AUTO

    @property
    def allowed(self) -> str:
        """The values it takes, in words."""
        if self.kind is bool:
            return "true or false"
        if self.choices:
            return f"one of {quote_all(self.choices)}"
        number = "a whole number" if self.kind is int else "a number"
        auto = ", or 'auto'" if self.allows_auto else ""
        return f"{number} from {self.low:,.10g} to {self.high:,.10g}{auto}"

    def checked(self, value: Any) -> Any:
        """The value as a plain Python one, or an error that gives the range."""
        if self.kind is tuple:
            several = isinstance(value, Iterable) and not isinstance(value, str)
            return tuple(map(str, value if several else [] if value is None else [value]))
        if value is None and self.default is None:
            return None
        if self.kind is str and not self.choices:
            return str(value)
        if isinstance(value, str):
            if value in self.choices or (value == AUTO and self.allows_auto):
                return value
        elif isinstance(value, bool | np.bool_):
            if self.kind is bool:
                return bool(value)
        elif self.kind in (int, float) and isinstance(value, Real):
            number = float(value)
            if self.low <= number <= self.high and (self.kind is float or number.is_integer()):
                return self.kind(number)
        symbol = f" ({self.symbol})" if self.symbol else ""
        raise FairGraphError(f"'{self.name}'{symbol} must be {self.allowed}, not {value!r}.")


def setting(default: Any, label: str, help: str, kind: type | None = None, **details: Any) -> Any:
    """Declare a field of a `Settings` class. `details` are the other fields of `Setting`."""
    details |= {"kind": kind or type(default), "label": label, "help": help}
    return field(default=default, metadata=details)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Base of the frozen settings classes, which check their values when they are made."""

    def __post_init__(self) -> None:
        for described in self.describe():
            checked = described.checked(getattr(self, described.name))
            object.__setattr__(self, described.name, checked)

    @classmethod
    def describe(cls) -> list[Setting]:
        """The description of each setting, in order."""
        declared = (each for each in fields(cls) if each.metadata)
        return [Setting(each.name, each.default, **each.metadata) for each in declared]

    def updated(self, **changes: Any) -> Self:
        """A copy with some settings changed."""
        names = [each.name for each in fields(self)]
        for name in changes:
            if name not in names:
                raise unknown_name("setting", name, names)
        return replace(self, **changes)

    def changes(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        values = {each.name: (getattr(self, each.name), each.default) for each in fields(self)}
        return {name: value for name, (value, default) in values.items() if value != default}


def checked_seed(seed: int) -> int:
    """The seed as a plain integer that every random generator accepts."""
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= seed < 2**32:
        raise FairGraphError(f"'seed' must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    return int(seed)
