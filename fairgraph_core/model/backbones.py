"""Naming and checking the backbones and baselines that a caller asks for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any, TypeAlias

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.wording.names import BACKBONES, BASELINES, YOUR_MODEL

if TYPE_CHECKING:
    from torch.nn import Module
    from torch_geometric.data import Data

Fit: TypeAlias = Callable[["Data"], Callable[["Data"], Any]]
Fits: TypeAlias = Fit | Mapping[str, Fit]


@dataclass(frozen=True)
class OwnLoop:
    """The user's own training, as given to `fit=`."""

    fit: Fit


Factory: TypeAlias = Callable[[int, int], "Module"]
Backbone: TypeAlias = str | Factory | OwnLoop
Backbones: TypeAlias = (
    Backbone | Mapping[str, Backbone] | Iterable[Backbone | Mapping[str, Backbone]]
)


def own_loops(fit: Fits) -> dict[str, Backbone]:
    """The functions of `fit=`, by name."""
    named = fit if isinstance(fit, Mapping) else {YOUR_MODEL: fit}
    if not named or not all(map(callable, named.values())):
        raise FairGraphError(
            "'fit' must be a function that trains on a Data and returns a function from a Data to "
            "scores, or a mapping from names to such functions."
        )
    return {name: OwnLoop(each) for name, each in named.items()}


def named_backbones(
    backbones: Backbones, trained: Collection[str], custom: Collection[str]
) -> dict[str, Backbone]:
    """Each built-in backbone or factory under a name of its own.

    `trained` are the names in use, and `custom` those of them that came from factories. A factory
    takes up such a name only if a mapping gives it that name.
    """
    chosen = list(_each_backbone(backbones))
    built_in = {
        _known_key("backbone", each, BACKBONES) for _, each in chosen if isinstance(each, str)
    }
    if clashing := built_in.intersection(custom):
        raise FairGraphError(
            f"In this comparison {quote_all(clashing)} is a model of your own. Give its function "
            "again, in a mapping from that name."
        )
    models: dict[str, Backbone] = {}
    for given, model in chosen:
        if isinstance(model, str):
            key = _known_key("backbone", model, BACKBONES)
            models[key] = key
        elif callable(model) or isinstance(model, OwnLoop):
            name = given or getattr(model, "__name__", "").removeprefix("<lambda>") or "custom"
            taken = {*trained, *built_in} - ({*custom} if given else set())
            models[free_name(name, {*taken, *models})] = model
        else:
            raise FairGraphError(
                "A backbone is a name such as 'gcn', or a function (in_channels, out_channels) "
                f"that returns a new torch module, not {model!r}."
            )
    if not models:
        raise FairGraphError("Choose at least one backbone, such as 'gcn'.")
    return models


def one_backbone(backbone: Backbones, fit: Fits | None) -> tuple[str, Backbone]:
    """The name and backbone for a call that trains just one."""
    first, *others = named_backbones(backbone if fit is None else own_loops(fit), (), ()).items()
    if others:
        raise FairGraphError("Give one backbone. To set several side by side, use compare.")
    return first


def baseline_keys(baselines: str | Iterable[str]) -> list[str]:
    names = [baselines] if isinstance(baselines, str) else baselines
    return list(dict.fromkeys(_known_key("baseline", name, BASELINES) for name in names))


def _known_key(kind: str, name: str, known: Mapping[str, str]) -> str:
    for key, shown in known.items():
        if str(name).strip().casefold() in (key, shown.casefold()):
            return key
    raise unknown_name(kind, name, known)


def free_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} {number}" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)


def _each_backbone(backbones: object) -> Iterator[tuple[str, object]]:
    if isinstance(backbones, Mapping):
        yield from ((str(name), model) for name, model in backbones.items())
    elif isinstance(backbones, Iterable) and not isinstance(backbones, str):
        for each in backbones:
            yield from _each_backbone(each)
    else:
        yield "", backbones
