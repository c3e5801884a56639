"""Running a debiasing method, and changing its settings afterwards."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core._utils.settings import AUTO, checked_seed
from fairgraph_core._utils.threads import serial_blas
from fairgraph_core._utils.words import quote_all
from fairgraph_core.bias.audit import Audit, audit
from fairgraph_core.bias.groups import measured_groups
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.graph import UNKNOWN, AttributedGraph, Split, adjacency_from_edges
from fairgraph_core.mitigation.contract import Method
from fairgraph_core.mitigation.differences import changed_shares
from fairgraph_core.mitigation.fitted import Fitted
from fairgraph_core.mitigation.labels import with_training_labels
from fairgraph_core.mitigation.methods import resolve_method
from fairgraph_core.mitigation.newcomers.repair import Repair
from fairgraph_core.mitigation.result import Result, passed_by
from fairgraph_core.mitigation.task import Changes, Plan, Task
from fairgraph_core.mitigation.weights.balancing import weigh
from fairgraph_core.mitigation.weights.tilting import tilt_for
from fairgraph_core.wording.results import NOTES, REASONS


def debias(
    graph: AttributedGraph,
    method: str | Method = "edits",
    *,
    seed: int = 0,
    keep: Iterable[str] = (),
    mask: Iterable[str] = (),
    split: Split | None = None,
    audit_settings: AuditSettings | None = None,
    device: str = "auto",
    progress: Progress | None = None,
    **settings: Any,
) -> Result:
    """Remove bias from a graph's attributes and edges, or weight its training nodes.

    Labels are read only for sample weights and aimed rewiring, and never those of test nodes.

    Args:
        graph: The graph to debias. It is not changed.
        method: "edits", "transport" or "weights", or a settings object such as `Edits()`.
        seed: The same seed gives the same result.
        keep: Attributes whose values must stay as they are.
        mask: Attributes that must be left out.
        split: Whose labels may be read. By default the graph's own split, or else everyone's.
        audit_settings: How bias is measured before and after.
        device: Where EDITS trains: "auto", "cpu" or "cuda".
        progress: Called with each `Step`. It cancels the work by raising.
        **settings: Changes to the method's settings, such as `edge_budget=0.05`.

    Returns:
        The debiased graph, with what was changed and the audits before and after.

    Examples:
        >>> from fairgraph_core import social_graph
        >>> sorted(debias(social_graph(attribute_bias=1.0)).masked)
        ['trait 1', 'trait 2']
    """
    chosen = _suited(resolve_method(method).updated(**settings), graph)
    task = prepare(
        graph, seed, keep, mask, audit_settings, device, portion(progress, 0.0, 0.15), split
    )
    return solve(graph, task, chosen, portion(progress, 0.15, 1.0))


def revise(
    result: Result, method: Method, *, device: str = "auto", progress: Progress | None = None
) -> Result:
    """The result for other settings, with the same seed and decisions.

    Nothing is trained again if `is_instant` holds.
    """
    task = _task(result.original, result.before, result.keep, result.mask, device, result.split)
    plan = result._plan if is_instant(result, method) else None
    return solve(result.original, task, _suited(method, result.original), progress, plan)


@serial_blas
def refit(
    result: Result,
    graph: AttributedGraph,
    split: Split | None = None,
    *,
    device: str = "auto",
    progress: Progress | None = None,
) -> Fitted:
    """The same method, seed and decisions on another graph, with no audit afterwards."""
    task = prepare(
        graph, result.seed, result.keep, result.mask, result.before.settings, device,
        portion(progress, 0.0, 0.2), split,
    )  # fmt: skip
    names = measured_groups(result.original, result.before.settings.min_group_size).names
    method = result.method.updated(tilt=tilt_for(task.groups.names, result.method.tilt, names))
    return fit(graph, task, method, method.learn(task, portion(progress, 0.2, 1.0)))[0]


def for_split(result: Result, split: Split, device: str, progress: Progress | None) -> Fitted:
    """The result, having read just the labels that a split trains and validates on, or none."""
    read, allowed = result.labels_read, split.train | split.validation
    if read is None or np.array_equal(read, allowed & (result.original.label_codes != UNKNOWN)):
        return result
    if result.graph_reads_labels:
        return refit(result, result.original, split, device=device, progress=progress)
    return replace(result, split=split, sample_weights=result.weights_for(split))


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
    split: Split | None = None,
) -> Task:
    """Check the decisions and audit the graph."""
    kept, masked = _checked_names(graph, keep), _checked_names(graph, mask)
    if both := [name for name in kept if name in masked]:
        raise FairGraphError(f"{quote_all(both)} cannot be both kept and masked. Choose one.")
    if len(masked) == graph.attributes.shape[1]:
        raise FairGraphError("Masking every attribute leaves nothing to train on. Keep one.")
    split = graph.split if split is None else split.on(graph.ids)
    visible = with_training_labels(graph, split)
    before = audit(visible, audit_settings, seed=checked_seed(seed), progress=progress)
    return _task(graph, before, kept, masked, device, split)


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
    fitted, changes = fit(graph, task, method, plan)
    return replace(_audited(fitted, task, changes, portion(progress, 0.82, 1.0)), _plan=plan)


@serial_blas
def adopt(
    graph: AttributedGraph, task: Task, method: Method, changes: Changes, repair: Repair | None
) -> Result:
    """The result of changes that were made already, and are not fitted again."""
    fitted, changes = _weighted(graph, task, method, changes)
    return _audited(replace(fitted, repair=repair), task, changes, None)


def _audited(fitted: Fitted, task: Task, changes: Changes, progress: Progress | None) -> Result:
    before = after = task.audit
    old, new = fitted.original, fitted.graph
    if not new.attributes.equals(old.attributes) or (new.adjacency != old.adjacency).nnz:
        visible = with_training_labels(new, task.split)
        after = audit(visible, before.settings, seed=task.seed, progress=progress)
    notes = [NOTES[kind].format(*figures) for kind, figures in changes.remarks.items()]
    return Result(
        **{each.name: getattr(fitted, each.name) for each in fields(fitted)},
        before=before,
        after=after,
        attributes=_fates(task, changes, after),
        history=changes.history,
        chosen=changes.chosen,
        notes=(*notes, *passed_by(fitted, before)),
    )


@serial_blas
def fit(graph: AttributedGraph, task: Task, method: Method, plan: Plan) -> tuple[Fitted, Changes]:
    """What `solve` gives without its audit, for any settings that the plan serves."""
    return _weighted(graph, task, method, plan.changes(method))


def apply_changes(graph: AttributedGraph, changes: Changes) -> AttributedGraph:
    edges = changes.edges
    adjacency = graph.adjacency if edges is None else adjacency_from_edges(edges, graph.node_count)
    return replace(graph, attributes=changes.attributes, adjacency=adjacency, source=())


def _suited(method: Method, graph: AttributedGraph) -> Method:
    if method.reads_labels:
        graph.check_task("Weighting the samples, or aiming the rewiring,")
    return method


def _weighted(
    graph: AttributedGraph, task: Task, method: Method, changes: Changes
) -> tuple[Fitted, Changes]:
    debiased = apply_changes(graph, changes)
    weights, tilt = weigh(debiased, task.groups, task.split, method.tilt, task.seed)
    chosen, remarks, read = dict(changes.chosen), dict(changes.remarks), None
    if method.reads_labels:
        read = task.labels != UNKNOWN
        if task.split is None:
            remarks["all labels"] = (read.sum(),)
        elif weights is not None:
            read |= task.split.validation & (graph.label_codes != UNKNOWN)
    if method.tilt == AUTO:
        chosen["tilt"], remarks["stand-in"] = tilt, ()
    fitted = Fitted(
        original=graph,
        graph=debiased,
        method=method,
        seed=task.seed,
        keep=task.keep,
        mask=task.mask,
        split=task.split,
        labels_read=read,
        sample_weights=weights,
        repair=Repair(tuple(task.groups.names), changes.values),
    )
    return fitted, replace(changes, chosen=chosen, remarks=remarks)


def _task(
    graph: AttributedGraph,
    before: Audit,
    keep: tuple[str, ...],
    mask: tuple[str, ...],
    device: str,
    split: Split | None,
) -> Task:
    unlabelled = replace(graph, labels=None, targets=pd.DataFrame())
    groups = measured_groups(graph, before.settings.min_group_size)
    labels = with_training_labels(graph, split).label_codes
    return Task(unlabelled, before, groups, keep, mask, before.seed, device, split, labels)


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
