"""The command line that makes a run again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from fairgraph_core.evaluation.protocol import BASELINES, ORIGINAL, PRESETS
from fairgraph_core.reporting.characters import shell_word
from fairgraph_core.review.saving.container import RUN_FILE

if TYPE_CHECKING:
    from fairgraph_core.bias.settings import AuditSettings
    from fairgraph_core.evaluation.result import Comparison
    from fairgraph_core.mitigation.methods import Method
    from fairgraph_core.review.record import Record

# EDITS, the audit and the models all have hops or epochs, so the last two take a prefix.
AUDIT_PREFIX, TRAINING_PREFIX = "audit_", "train_"


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def debias_command(
    source: Iterable[str],
    method: Method,
    *,
    seed: int,
    keep: Iterable[str],
    mask: Iterable[str],
    audit_settings: AuditSettings,
    comparison: Comparison | None = None,
) -> str:
    """A `fairgraph debias` line for a POSIX shell."""
    arguments = [*source, "--method", method.key, "--seed", str(seed), *_flags(method.changes())]
    for option, names in (("--keep", keep), ("--mask", mask)):
        for name in names:
            arguments += [option, name]
    arguments += _flags(audit_settings.changes(), AUDIT_PREFIX)
    if comparison is not None:
        arguments += _comparison_arguments(comparison)
    return " ".join(map(shell_word, ["fairgraph", "debias", *arguments, "--out", "debiased"]))


def reproducing_command(run: Record) -> str:
    result = run.result
    return debias_command(
        run.graph.source or [RUN_FILE],
        result.method,
        seed=result.seed,
        keep=result.keep,
        mask=result.mask,
        audit_settings=result.before.settings,
        comparison=run.comparison,
    )


def command_caveats(run: Record) -> Iterator[str]:
    """Where the command needs something, or falls short of the run."""
    from fairgraph_core.datasets.registry import DATASETS

    if not run.graph.source:
        yield f"The graph was made in Python, so the command reads it from {RUN_FILE}."
    elif run.graph.source[0].lower() not in DATASETS:
        yield "It reads the input files, so run it where those names lead to them."
    if (comparison := run.comparison) is None:
        return
    if comparison.custom_backbones or set(comparison.fingerprints) - {ORIGINAL, run.variant}:
        yield "It does not repeat your own models, or the other graphs in the comparison."
    if comparison.seed != run.result.seed:
        yield f"The models here were trained with seed {comparison.seed}, so its figures differ."
    if comparison.share is not None or comparison.threshold != 0.5:
        yield "Its models say yes from a score of 0.5, and those here do not."


def _comparison_arguments(comparison: Comparison) -> Iterator[str]:
    backbones = [name for name in comparison.backbones if name not in comparison.custom_backbones]
    if not backbones:
        return
    yield from ("--compare", ",".join(backbones))
    if baselines := [key for key, name in BASELINES.items() if name in comparison.variants]:
        yield from ("--baselines", ",".join(baselines))
    preset = next((name for name, each in PRESETS.items() if each == comparison.protocol), None)
    if preset is None:
        yield from _flags(comparison.protocol.changes(), TRAINING_PREFIX)
    elif preset != "default":
        yield from ("--protocol", preset)


def _flags(changes: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in changes.items():
        if isinstance(value, bool):
            yield flag(prefix + name if value else f"no_{prefix}{name}")
        else:
            yield flag(prefix + name)
            yield ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
