"""Flags made from the one description of each loading option and each setting."""

from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, Signature, signature
from itertools import chain
from typing import Annotated, Any, TypeVar

import typer

from fairgraph_core._utils.settings import Setting, checked_seed
from fairgraph_core._utils.words import join_words
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.metrics.policy import Policy
from fairgraph_core.mitigation.methods import METHODS, Method, resolve_method
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.reporting.command import AUDIT_PREFIX, POLICY_FLAGS, TRAINING_PREFIX, flag

Command = TypeVar("Command", bound=Callable[..., Any])
Given = Mapping[str, Any]

READING = "Reading the graph"
SWITCH = " "
"""What help shows as the value of a flag that takes none."""


def _option(
    name: str, kind: Any, help: str, panel: str, metavar: str | None = None, negatable: bool = False
) -> Parameter:
    """An option whose value is None unless it is given."""
    spelt = flag(name) + (f"/{flag('no_' + name)}" if negatable else "")
    metavar = SWITCH if kind is bool else metavar
    option = typer.Option(
        spelt, help=help, metavar=metavar, rich_help_panel=panel, show_default=False
    )
    annotation = Annotated[kind | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def with_flags(*groups: Iterable[Parameter]) -> Callable[[Command], Command]:
    """Show Typer these flags in place of a command's `**given`, which then receives them."""

    def decorate(command: Any) -> Any:
        *named, _ = signature(command).parameters.values()
        command.__signature__ = Signature([*named, *chain(*groups)])
        return command

    return decorate


def typed_text(value: Any) -> Any:
    """Text as it was typed. In a locale that is not UTF-8, Python garbles what is not ASCII."""
    if isinstance(value, list | tuple):
        return [typed_text(each) for each in value]
    if isinstance(value, str):
        return value.encode(errors="surrogateescape").decode(errors="replace")
    return value


def load_flags() -> list[Parameter]:
    found = []
    for option in LoadOptions.describe():
        described = option.help + " Repeatable." * (option.kind is tuple)
        if option.choices:
            described += f" One of: {' '.join(option.choices)}"
        names = "COLUMN" if "column" in described.lower() else "VALUE"
        metavar = "NUMBER" if option.kind in (int, float) else names
        kind = list[str] if option.kind is tuple else option.kind
        found.append(_option(option.name, kind, described, READING, metavar))
    features = "Further attributes: JSON lists of feature numbers by id, or a .npy or .npz array."
    files = {
        "features": features,
        "schema": "Read the files just as those were that this schema was saved from.",
        "save_schema": "Save what was read as a schema, to give to --schema next time.",
    }
    return [*found, *(_option(name, str, help, READING, "FILE") for name, help in files.items())]


def load_options(given: Given) -> dict[str, Any]:
    chosen = {each.name: given[each.name] for each in load_flags()}
    return {name: typed_text(value) for name, value in chosen.items() if value is not None}


def audit_flags(prefix: str = "") -> list[Parameter]:
    panel = "Measuring bias"
    beta = "Each hop's weight, such as 0.6,0.4, in place of the hops and their decay."
    return [
        *(_setting_option(each, panel, prefix) for each in AuditSettings.describe()),
        _option(prefix + "beta", str, beta, panel, "NUMBERS"),
    ]


def audit_settings(given: Given, prefix: str = "") -> AuditSettings:
    changes = _changes(AuditSettings.describe(), given, prefix)
    if (beta := given[prefix + "beta"]) is not None:
        changes["beta"] = tuple(beta.split(","))
    return AuditSettings(**changes)


def debiasing_options(
    seed: int, keep: list[str] | None, mask: list[str] | None, given: Given
) -> dict[str, Any]:
    """The keywords that `debias`, `search` and `tune` all take."""
    return {
        "seed": checked_seed(seed),
        "keep": typed_text(keep or []),
        "mask": typed_text(mask or []),
        "audit_settings": audit_settings(given, AUDIT_PREFIX),
    }


def training_flags(panel: str = "Training the models, with --compare") -> list[Parameter]:
    return [_setting_option(each, panel, TRAINING_PREFIX) for each in TrainingProtocol.describe()]


def training_changes(given: Given) -> dict[str, Any]:
    return _changes(TrainingProtocol.describe(), given, TRAINING_PREFIX)


def policy_flags() -> list[Parameter]:
    """All but --serve, whose meaning is each command's own."""
    found = []
    for each in Policy.describe():
        choices = f" One of: {', '.join(each.choices)}." * bool(each.choices)
        metavar = "NUMBER" if each.kind is float else "VALUE"
        found.append(
            _option(POLICY_FLAGS[each.name], each.kind, each.help + choices, "The policy", metavar)
        )
    return [each for each in found if each.name != "serve"]


def policy(given: Given, serve: str | None = None) -> Policy | None:
    """The policy, if any of its flags was given."""
    chosen = {name: given.get(spelt) for name, spelt in POLICY_FLAGS.items()}
    changes = {name: typed_text(value) for name, value in chosen.items() if value is not None}
    return Policy(**changes).updated(serve=serve or Policy.serve) if changes else None


def listed(values: list[str] | None) -> list[str]:
    """A repeatable flag's values, each of which may hold several with commas."""
    return [name.strip() for value in values or [] for name in value.split(",") if name.strip()]


def method_flags() -> list[Parameter]:
    found = []
    for owners in _settings_by_name().values():
        first = next(iter(owners.values()))
        panel = "Settings of " + join_words([METHODS[key].name for key in owners])
        default = None
        if len({each.default for each in owners.values()}) > 1:
            default = ", ".join(f"{each.default} for {key}" for key, each in owners.items())
        found.append(_setting_option(first, panel, default=default))
    return found


def chosen_method(key: str, given: Given) -> Method:
    """The method with its flags applied. A flag that belongs to another method is an error."""
    method = resolve_method(key)
    for name, owners in _settings_by_name().items():
        if given[name] is not None and method.key not in owners:
            owner = next(iter(owners))
            audit = f" The audit's is {flag(AUDIT_PREFIX + name)}." * (AUDIT_PREFIX + name in given)
            raise FairGraphError(
                f"{flag(name)} is a setting of {METHODS[owner].name}, not of {method.name}. "
                f"Leave it out, or use --method {owner}.{audit}"
            )
    return method.updated(**_changes(method.describe(), given))


def _settings_by_name() -> dict[str, dict[str, Setting]]:
    """For each setting's name, its description in each method that has it."""
    found: dict[str, dict[str, Setting]] = {}
    for key, method in METHODS.items():
        for setting in method.describe():
            found.setdefault(setting.name, {})[key] = setting
    return found


def _setting_option(
    setting: Setting, panel: str, prefix: str = "", default: str | None = None
) -> Parameter:
    name, symbol = prefix + setting.name, f"{setting.symbol}: " if setting.symbol else ""
    if setting.kind is bool:
        described = (
            f"{setting.label}. {setting.help} Default: {'on' if setting.default else 'off'}."
        )
        return _option(name, bool, described, panel, negatable=True)
    allowed = ", ".join(setting.choices) or f"{setting.low:,.10g} to {setting.high:,.10g}"
    described = f"{symbol}{setting.help} Takes {allowed}; default {default or setting.default}."
    return _option(name, str, described, panel, "CHOICE" if setting.choices else "NUMBER")


def _changes(settings: Iterable[Setting], given: Given, prefix: str = "") -> dict[str, Any]:
    changes = {}
    for setting in settings:
        if (value := given[prefix + setting.name]) is None:
            continue
        try:
            parts = value.split(",") if setting.name == "tilt" else [value]
            first, *more = (setting.checked(_as_number(each)) for each in parts)
            changes[setting.name] = (first, *more) if more else first
        except FairGraphError:
            raise FairGraphError(
                f"{flag(prefix + setting.name)} must be {setting.allowed}, not '{value}'."
            ) from None
    return changes


def _as_number(value: str | bool) -> object:
    try:
        return value if isinstance(value, bool) else float(value)
    except ValueError:
        return value
