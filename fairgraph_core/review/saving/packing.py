"""A run as a manifest and tables, and back.

Each version only adds to the one before, so what an older file lacks is read as absent.
"""

import io
from dataclasses import asdict, fields, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fairgraph_core._utils.settings import Settings
from fairgraph_core._utils.words import quote_all
from fairgraph_core.bias.audit import Audit
from fairgraph_core.bias.settings import AuditSettings
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation.result import Comparison
from fairgraph_core.graph import BINARY, AttributedGraph, Notice, Split, Ties, adjacency_from_edges
from fairgraph_core.inspection.explanation import Explanation
from fairgraph_core.metrics.evidence import Population
from fairgraph_core.mitigation.methods import METHODS
from fairgraph_core.mitigation.newcomers.repair import Repair
from fairgraph_core.mitigation.result import Result
from fairgraph_core.model.fitted import Model
from fairgraph_core.model.protocol import ORIGINAL
from fairgraph_core.review.checks.explaining import Explanations
from fairgraph_core.review.checks.second_column import SecondColumn
from fairgraph_core.review.history import entry_from_json, entry_to_json
from fairgraph_core.review.record import Record
from fairgraph_core.review.saving.container import Container, write_container
from fairgraph_core.selection.search.found import Search
from fairgraph_core.wording.audits import Finding

Tables = dict[str, pd.DataFrame]
Json = dict[str, Any]
AnySettings = TypeVar("AnySettings", bound=Settings)

_OF_TIES = ("weight", "directed", "overlooked", "old_rows")
_BY_NODE = ("labels_read", "sample_weights")
_AUDIT_TABLES = ("attributes", "pairs", "groups", "mixing", "missing")
_AUDIT_PAIRS = ("attribute_pair", "structural_pair")
_AUDIT_FIGURES = (
    *("seed", "attribute_bias", "attribute_floor", "structural_bias", "structural_floor"),
    *("created_bias", "created_floor", "edges_create_bias", "edges_keep_bias"),
    *("segregation", "attribute_auc", "structural_auc"),
)


def to_bytes(run: Record) -> bytes:
    stream = io.BytesIO()
    write_container(stream, *pack(run))
    return stream.getvalue()


def pack(run: Record) -> tuple[Json, Tables]:
    tables: Tables = {}
    manifest = {
        "overview": {"headline": run.headline, "status": run.status, "scores": run.scores_hash},
        "versions": dict(run.versions),
        "settings": run.settings,
        "history": [entry_to_json(entry) for entry in run.history],
        "graph": _pack_graph(run.graph, tables),
        "result": run.result and _pack_result(run.result, tables),
        "comparison": _pack_comparison(run.comparison, "comparison", tables, run.result),
        "restored": _pack_comparison(run.restored, "restored", tables),
        "search": run.search and _pack_search(run.search, run.comparison, tables),
        "model": run._trained and _pack_model(run._trained, "model", tables),
        "explanations": run.explanations and _pack_explanations(run.explanations, tables),
        "second_columns": [
            _pack_second(each, f"second/{index}", tables)
            for index, each in enumerate(run.second_columns)
        ],
    }
    return manifest, tables


def unpack(saved: Container) -> Json:
    """The fields of the `Run` that was packed."""
    manifest, settings = saved.manifest, saved.manifest["settings"]
    graph = _unpack_graph(manifest["graph"], saved)
    result = manifest["result"] and _unpack_result(manifest["result"], graph, saved)
    current = {"method": result.method, "audit": result.before.settings} if result else {}
    comparison = _unpack_comparison(manifest["comparison"], "comparison", saved, result)
    search, model = manifest.get("search"), manifest.get("model")
    return {
        "graph": graph,
        "result": result,
        "comparison": comparison,
        "search": search and _unpack_search(search, result, comparison, saved),
        "restored": _unpack_comparison(manifest["restored"], "restored", saved),
        "second_columns": tuple(
            _unpack_second(each, f"second/{index}", saved)
            for index, each in enumerate(manifest["second_columns"])
        ),
        "explanations": _unpack_explanations(manifest.get("explanations"), saved),
        "_trained": model and Model.from_parts(model, saved.table("model"), graph, result),
        "history": tuple(entry_from_json(entry) for entry in manifest["history"]),
        "versions": manifest["versions"],
        "_unstated": frozenset(
            (part, name)
            for part, values in current.items()
            for name in asdict(values)
            if name not in settings[part]
        ),
    }


def _settings(kind: type[AnySettings], values: Json) -> AnySettings:
    """A setting that the file lacks takes its default, so later releases may add settings."""
    if unknown := sorted(set(values) - {each.name for each in fields(kind)}):
        raise _too_new(f"the settings {quote_all(unknown)}")
    return kind(**values)


def _too_new(what: str) -> FairGraphError:
    return FairGraphError(
        f"This run uses {what}, which only a newer FairGraph knows. Upgrade FairGraph to open it."
    )


def _edge_table(pairs: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(pairs.astype(np.int32), columns=["source", "target"])


def _pack_graph(graph: AttributedGraph, tables: Tables) -> Json:
    roles = {"id": graph.ids.to_series(index=graph.groups.index), "group": graph.groups}
    if graph.labels is not None:
        roles["label"] = graph.labels
    if graph.kinds is not None:
        roles["kind"] = graph.kinds
    if (ties := graph.ties) is not None:
        tables["graph/ties"] = _edge_table(ties.ends)
        if not ties.columns.columns.empty:
            tables["graph/cells"] = ties.columns
    tables["graph/nodes"] = pd.DataFrame(roles)
    tables["graph/attributes"] = graph.attributes
    tables["graph/targets"] = graph.targets
    tables["graph/edges"] = _edge_table(graph.edges)
    return {
        "name": graph.name,
        "description": graph.description,
        "source": graph.source,
        "columns": {role: column.name for role, column in roles.items()},
        "notices": [asdict(notice) for notice in graph.notices],
        "fingerprint": graph.fingerprint,
        "split": graph.split and graph.split.to_text(),
        "conventions": dict(graph.conventions),
        "x_columns": graph.x_columns,
        "task": graph.task,
        "ties": ties and {name: getattr(ties, name) for name in _OF_TIES},
        "cells": "graph/cells" in tables,
    }


def _unpack_graph(about: Json, saved: Container) -> AttributedGraph:
    nodes = saved.table("graph/nodes")
    roles = {role: nodes[role].rename(name) for role, name in about["columns"].items()}
    return AttributedGraph(
        ids=pd.Index(roles["id"]),
        attributes=saved.table("graph/attributes"),
        adjacency=adjacency_from_edges(saved.table("graph/edges").to_numpy(), len(nodes)),
        groups=roles["group"],
        labels=roles.get("label"),
        targets=saved.table("graph/targets"),
        notices=tuple(
            Notice(**notice | {"examples": tuple(notice["examples"])})
            for notice in about["notices"]
        ),
        name=about["name"],
        description=about["description"],
        source=tuple(about["source"]),
        split=_unpack_split(about),
        conventions=about.get("conventions", {}),
        x_columns=tuple(about.get("x_columns", ())),
        task=about.get("task", BINARY),
        kinds=roles.get("kind"),
        ties=_unpack_ties(about, len(nodes), saved),
    )


def _unpack_ties(about: Json, node_count: int, saved: Container) -> Ties | None:
    if not about.get("ties"):
        return None
    ends = saved.table("graph/ties")
    return Ties(
        ends=ends.to_numpy(),
        columns=saved.table("graph/cells") if about["cells"] else ends[[]],
        kinds=np.zeros(node_count, dtype=np.int32),
        **about["ties"] | {"overlooked": tuple(about["ties"]["overlooked"])},
    )


def _unpack_split(about: Json) -> Split | None:
    return Split.from_text(about["split"]) if about.get("split") else None


def _pack_result(result: Result, tables: Tables) -> Json:
    """The debiased graph is stored as its differences from the original."""
    tables["result/fates"] = result.attributes
    tables["result/history"] = result.history
    tables["result/added"] = _edge_table(result.added_pairs)
    tables["result/removed"] = _edge_table(result.removed_pairs)
    if result.repaired:
        tables["result/repaired"] = result.graph.attributes[result.repaired]
    by_node = {name: getattr(result, name) for name in _BY_NODE}
    by_node = {name: each for name, each in by_node.items() if each is not None}
    tables |= {f"result/{name}": pd.DataFrame({name: each}) for name, each in by_node.items()}
    repair = None
    if result.repair is not None:
        repair, tables["result/repair"] = result.repair.to_parts()
    return {
        "attributes": result.graph.attributes.columns.tolist(),
        "chosen": {name: np.asarray(value).tolist() for name, value in result.chosen.items()},
        "split": result.split and result.split.to_text(),
        "by_node": list(by_node),
        "repair": repair,
        "notes": result.notes,
        "before": _pack_audit(result.before, "result/before", tables),
        "after": _pack_audit(result.after, "result/after", tables),
        "fingerprint": result.graph.fingerprint,
    }


def _unpack_result(about: Json, graph: AttributedGraph, saved: Container) -> Result:
    settings = saved.manifest["settings"]
    if settings["key"] not in METHODS:
        raise _too_new(f"the method '{settings['key']}'")
    fates = saved.table("result/fates")
    attributes = graph.attributes[about["attributes"]]
    if fates["fate"].eq("repaired").any():
        for name, column in saved.table("result/repaired").items():
            attributes[name] = column
    added, removed = (
        adjacency_from_edges(saved.table(f"result/{name}").to_numpy(), graph.node_count)
        for name in ("added", "removed")
    )
    adjacency, repair = graph.adjacency + added - removed, about.get("repair")
    return Result(
        original=graph,
        graph=replace(graph, attributes=attributes, adjacency=adjacency, source=()),
        method=_settings(METHODS[settings["key"]], settings["method"]),
        seed=settings["seed"],
        keep=tuple(settings["keep"]),
        mask=tuple(settings["mask"]),
        before=_unpack_audit(about["before"], "result/before", saved),
        after=_unpack_audit(about["after"], "result/after", saved),
        attributes=fates,
        history=saved.table("result/history"),
        chosen={
            name: tuple(value) if isinstance(value, list) else value
            for name, value in about["chosen"].items()
        },
        notes=tuple(about["notes"]),
        split=_unpack_split(about),
        repair=repair and Repair.from_parts(repair, saved.table("result/repair")),
        **{at: saved.table(f"result/{at}")[at].to_numpy() for at in about.get("by_node", ())},
    )


def _pack_search(search: Search, comparison: Comparison | None, tables: Tables) -> Json:
    about, tables["search/trials"] = search.to_parts()
    check = None if search.comparison is comparison else search.comparison
    if search.options is not None:
        tables["search/options"] = search.options
    packed = _pack_comparison(check, "search/check", tables, search.best)
    return {"about": about, "check": packed, "options": search.options is not None}


def _unpack_search(
    packed: Json, best: Result, comparison: Comparison | None, saved: Container
) -> Search:
    return Search.from_parts(
        packed["about"],
        saved.table("search/trials"),
        best=best,
        comparison=_unpack_comparison(packed["check"], "search/check", saved, best) or comparison,
        options=saved.table("search/options") if packed.get("options") else None,
    )


def _pack_audit(audit: Audit, folder: str, tables: Tables) -> Json:
    tables |= {f"{folder}/{name}": getattr(audit, name) for name in _AUDIT_TABLES}
    return {
        **{name: np.asarray(getattr(audit, name)).item() for name in _AUDIT_FIGURES},
        **{name: getattr(audit, name) for name in _AUDIT_PAIRS},
        "findings": [asdict(finding) for finding in audit.findings],
        "evidence": dict(audit.evidence),
        "overlooked": audit.overlooked,
    }


def _unpack_audit(about: Json, folder: str, saved: Container) -> Audit:
    parts: Json = {name: about[name] for name in _AUDIT_FIGURES}
    parts |= {name: tuple(about[name]) for name in _AUDIT_PAIRS}
    parts |= {name: saved.table(f"{folder}/{name}") for name in _AUDIT_TABLES}
    return Audit(
        settings=_settings(AuditSettings, saved.manifest["settings"].get("audit", {})),
        findings=tuple(Finding(**finding) for finding in about["findings"]),
        evidence=about.get("evidence", {}),
        overlooked=tuple(about.get("overlooked", ())),
        **parts,
    )


def _pack_comparison(
    comparison: Comparison | None, name: str, tables: Tables, result: Result | None = None
) -> Json | None:
    """With the models of the original and of the run's own result, unless they are users' code."""
    if comparison is None:
        return None
    about, tables[name] = comparison.to_parts()
    if comparison.population is not None:
        about["population"] = [list(key) for key in comparison.population.scores]
        tables[f"{name}/population"] = comparison.population.to_table()
    variants = () if result is None else (ORIGINAL, comparison.variant_of(result))
    kept = {k: of for k, of in comparison.models.items() if k[1] in variants and of.network.layers}
    about["fitted"] = [
        [list(key), _pack_model(model, f"{name}/model/{index}", tables)]
        for index, (key, model) in enumerate(kept.items())
    ]
    return about


def _unpack_comparison(
    about: Json | None, name: str, saved: Container, result: Result | None = None
) -> Comparison | None:
    if about is None:
        return None
    comparison, models, population = Comparison.from_parts(about, saved.table(name)), {}, None
    if keys := about.get("population"):
        table = saved.table(f"{name}/population")
        population = Population.from_table(table, list(map(tuple, keys)), comparison.group_names)
    for index, (key, parts) in enumerate(about.get("fitted", ())):
        assert result is not None
        own, numbers = None if key[1] == ORIGINAL else result, saved.table(f"{name}/model/{index}")
        models[tuple(key)] = Model.from_parts(parts, numbers, result.original, own)
    return replace(comparison, models=models, population=population)


def _pack_model(model: Model, name: str, tables: Tables) -> Json:
    about, tables[name] = model.to_parts()
    return about


def _pack_explanations(both: Explanations, tables: Tables) -> Json:
    about: Json = {"trained": both.trained}
    for side, why in {"before": both.before, "after": both.after}.items():
        if why is not None:
            about[side], own = why.to_parts()
            tables |= {f"explanations/{side}/{name}": table for name, table in own.items()}
    return about


def _unpack_explanations(about: Json | None, saved: Container) -> Explanations | None:
    def read(side: str, parts: Json) -> Explanation:
        tables = (saved.table(f"explanations/{side}/{name}") for name in ("table", "subgroups"))
        return Explanation.from_parts(parts, *tables)

    if about is None:
        return None
    after = read("after", about["after"]) if "after" in about else None
    return Explanations(read("before", about["before"]), after, tuple(about["trained"]))


def _pack_second(second: SecondColumn, folder: str, tables: Tables) -> Json:
    tables[f"{folder}/groups"] = second.groups.to_frame("group")
    return {
        "column": second.column,
        "before": _pack_audit(second.before, f"{folder}/before", tables),
        "after": _pack_audit(second.after, f"{folder}/after", tables),
    }


def _unpack_second(about: Json, folder: str, saved: Container) -> SecondColumn:
    return SecondColumn(
        column=about["column"],
        groups=saved.table(f"{folder}/groups")["group"],
        before=_unpack_audit(about["before"], f"{folder}/before", saved),
        after=_unpack_audit(about["after"], f"{folder}/after", saved),
    )
