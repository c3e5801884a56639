"""The command line that makes a run again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from fairgraph_core.metrics.policy import DEBIASED, Policy
from fairgraph_core.model.protocol import BASELINES, ORIGINAL, PRESETS
from fairgraph_core.reporting.characters import shell_word
from fairgraph_core.review.saving.container import RUN_FILE

if TYPE_CHECKING:
    from fairgraph_core.bias.settings import AuditSettings
    from fairgraph_core.evaluation.result import Comparison
    from fairgraph_core.mitigation.methods import Method
    from fairgraph_core.review.record import Record

# EDITS, the audit and the models all have hops or epochs, so the last two take a prefix.
AUDIT_PREFIX, TRAINING_PREFIX = "audit_", "train_"
POLICY_FLAGS = {each.name: each.name for each in Policy.describe()} | {"threshold": "cut_off"}
"""The flag for each of a policy's settings. EDITS has a threshold of its own."""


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
    arguments += _decisions(keep, mask, audit_settings)
    if comparison is not None:
        arguments += _comparison_arguments(comparison)
    return _line("debias", *arguments, "--out", "debiased")


def reproducing_command(run: Record) -> str:
    source, result, comparison = run.graph.source or [RUN_FILE], run.result, run.comparison
    if result is None:
        assert comparison is not None
        arguments = ["--scores", "scores.csv", *_policy_arguments(comparison.policy)]
        return _line("evaluate", *source, *arguments)
    if run.search is not None:
        check = run.search.comparison
        arguments = [*_policy_arguments(check.policy), "--serve", run.search.policy.serve]
        arguments += ["--backbone", run.search.backbone, "--seed", str(result.seed)]
        arguments += _flags({"test_share": run.search.test_share} if run.search.test_share else {})
        arguments += _decisions(result.keep, result.mask, result.before.settings)
        arguments += _flags(check.protocol.changes(), TRAINING_PREFIX)
        return _line("search", *source, *arguments, "--out", "found")
    return debias_command(
        source,
        result.method,
        seed=result.seed,
        keep=result.keep,
        mask=result.mask,
        audit_settings=result.before.settings,
        comparison=comparison,
    )


def command_caveats(run: Record) -> Iterator[str]:
    """Where the command needs something, or falls short of the run."""
    from fairgraph_core.datasets.registry import DATASETS

    if not run.graph.source:
        yield f"The graph was made in Python, so the command reads it from {RUN_FILE}."
    elif run.graph.source[0].lower() not in DATASETS:
        yield "It reads the input files, so run it where those names lead to them."
    if run.result is None:
        yield "Put the file of scores in the place of scores.csv."
        return
    if (comparison := run.checked or run.comparison) is None:
        return
    if comparison.custom_backbones or set(comparison.fingerprints) - {ORIGINAL, run.variant}:
        yield "It does not repeat your own models, or the other graphs in the comparison."
    if comparison.seed != run.result.seed:
        yield f"The models here were trained with seed {comparison.seed}, so its figures differ."
    own, used = run.graph.split, None if run.search and run.search.test_share else comparison.split
    if used is not None and (own is None or (own.test != used.test).any()):
        yield "It does not repeat the split that was given in Python."
    if comparison.policy is None and (comparison.share is not None or comparison.threshold != 0.5):
        yield "Its models say yes from a score of 0.5, and those here do not."


def _line(*arguments: str) -> str:
    return " ".join(map(shell_word, ["fairgraph", *arguments]))


def _decisions(keep: Iterable[str], mask: Iterable[str], audit: AuditSettings) -> Iterator[str]:
    for option, names in (("--keep", keep), ("--mask", mask)):
        for name in names:
            yield from (option, name)
    yield from _flags(audit.changes(), AUDIT_PREFIX)


def _policy_arguments(policy: Policy | None) -> Iterator[str]:
    if policy is not None:
        changes = {"measure": policy.measure} | policy.changes()
        yield from _flags({POLICY_FLAGS[k]: each for k, each in changes.items() if k != "serve"})


def _comparison_arguments(comparison: Comparison) -> Iterator[str]:
    if not comparison.built_in:
        return
    yield from ("--compare", ",".join(comparison.built_in), *_policy_arguments(comparison.policy))
    policy, serves = comparison.policy, comparison.serves
    if policy is not None or serves != (DEBIASED,):
        ordered = dict.fromkeys([policy.serve, *serves] if policy else serves)
        yield from ("--serve", ",".join(ordered))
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
