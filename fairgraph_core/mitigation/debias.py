"""Running a debiasing method, and changing its settings afterwards."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core._utils.threads import serial_blas
from fairgraph_core._utils.words import quote_all
from fairgraph_core.bias.audit import Audit, audit
from fairgraph_core.bias.groups import measured_groups
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import AttributedGraph, adjacency_from_edges
from fairgraph_core.mitigation.differences import changed_shares
from fairgraph_core.mitigation.methods import Method, resolve_method
from fairgraph_core.mitigation.result import Result
from fairgraph_core.mitigation.task import Changes, Plan, Task
from fairgraph_core.wording.results import NOTES, REASONS


def debias(
    graph: AttributedGraph,
    method: str | Method = "edits",
    *,
    seed: int = 0,
    keep: Iterable[str] = (),
    mask: Iterable[str] = (),
    audit_settings: AuditSettings | None = None,
    device: str = "auto",
    progress: Progress | None = None,
    **settings: Any,
) -> Result:
    """Remove bias from a graph's attributes and edges. The labels are never read.

    Args:
        graph: The graph to debias. It is not changed.
        method: "edits", "transport", or an `Edits` or `Transport` object.
        seed: The same seed gives the same result.
        keep: Attributes whose values must stay as they are.
        mask: Attributes that must be left out.
        audit_settings: How bias is measured before and after.
        device: Where EDITS trains: "auto", "cpu" or "cuda".
        progress: Called with each `Step`. It cancels the work by raising.
        **settings: Changes to the method's settings, such as `edge_budget=0.05`.

    >>> from fairgraph_core import social_graph
    >>> sorted(debias(social_graph(attribute_bias=1.0)).masked)
    ['trait 1', 'trait 2']
    """
    chosen = resolve_method(method).updated(**settings)
    task = prepare(graph, seed, keep, mask, audit_settings, device, portion(progress, 0.0, 0.15))
    return solve(graph, task, chosen, portion(progress, 0.15, 1.0))


def revise(
    result: Result, method: Method, *, device: str = "auto", progress: Progress | None = None
) -> Result:
    """The result for other settings, with the same seed and decisions.

    Nothing is trained again if `is_instant` holds.
    """
    task = _task(result.original, result.before, result.keep, result.mask, device)
    plan = result._plan if is_instant(result, method) else None
    return solve(result.original, task, method, progress, plan)


def is_instant(result: Result, method: Method) -> bool:
    """Whether what was learnt for `result` serves these settings too."""
    same_training = method.without_instant() == result.method.without_instant()
    return same_training and result._plan is not None and result._plan.serves(method)


def prepare(
    graph: AttributedGraph,
    seed: int,
    keep: Iterable[str],
    mask: Iterable[str],
    audit_settings: AuditSettings | None,
    device: str,
    progress: Progress | None,
) -> Task:
    """Check the decisions and audit the graph."""
    kept, masked = _checked_names(graph, keep), _checked_names(graph, mask)
    if both := [name for name in kept if name in masked]:
        raise FairGraphError(f"{quote_all(both)} cannot be both kept and masked. Choose one.")
    if len(masked) == graph.attributes.shape[1]:
        raise FairGraphError("Masking every attribute leaves nothing to train on. Keep one.")
    before = audit(graph, audit_settings, seed=checked_seed(seed), progress=progress)
    return _task(graph, before, kept, masked, device)


@serial_blas
def solve(
    graph: AttributedGraph,
    task: Task,
    method: Method,
    progress: Progress | None,
    plan: Plan | None = None,
) -> Result:
    """Train unless there is a plan already, apply it, and audit what comes out."""
    plan = plan or method.learn(task, portion(progress, 0.0, 0.82))
    changes = plan.changes(method)
    debiased = apply_changes(graph, changes)
    before = task.audit
    after = audit(debiased, before.settings, seed=task.seed, progress=portion(progress, 0.82, 1.0))
    return Result(
        original=graph,
        graph=debiased,
        method=method,
        seed=task.seed,
        keep=task.keep,
        mask=task.mask,
        before=before,
        after=after,
        attributes=_fates(task, changes, after),
        history=changes.history,
        chosen=changes.chosen,
        notes=tuple(NOTES[kind].format(*figures) for kind, figures in changes.remarks.items()),
        _plan=plan,
    )


def apply_changes(graph: AttributedGraph, changes: Changes) -> AttributedGraph:
    adjacency = adjacency_from_edges(changes.edges, graph.node_count)
    return replace(graph, attributes=changes.attributes, adjacency=adjacency, source=())


def _task(
    graph: AttributedGraph, before: Audit, keep: tuple[str, ...], mask: tuple[str, ...], device: str
) -> Task:
    unlabelled = replace(graph, labels=None, targets=pd.DataFrame())
    groups = measured_groups(graph, before.settings.min_group_size)
    return Task(unlabelled, before, groups, keep, mask, before.seed, device)


def _checked_names(graph: AttributedGraph, names: Iterable[str]) -> tuple[str, ...]:
    wanted = [names] if isinstance(names, str) else list(names)
    for name in wanted:
        if name not in graph.attributes.columns:
            raise unknown_name("attribute", name, graph.attributes.columns)
    return tuple(name for name in graph.attributes.columns if name in wanted)


def _fates(task: Task, changes: Changes, after: Audit) -> pd.DataFrame:
    before = task.audit.attributes.set_index("name")
    names = before.index
    changed = changed_shares(task.graph.attributes, changes.attributes)[names]
    masked = ~names.isin(changes.attributes.columns)
    decided = dict.fromkeys(task.keep, "must keep") | dict.fromkeys(task.mask, "must mask")
    table = pd.DataFrame(
        {
            "fate": changed.gt(0).map({True: "repaired", False: "kept"}).mask(masked, "masked"),
            "weight": [changes.weights.get(name, float(name not in task.mask)) for name in names],
            "reason": names.map(changes.causes | decided).map(REASONS),
            "changed_share": changed,
        },
        index=names,
    )
    for kind in ("attribute_bias", "structural_bias"):
        table[f"{kind}_before"] = before[kind]
        table[f"{kind}_after"] = after.attributes.set_index("name")[kind]
    return table.reset_index()
