"""Reading a built-in graph by its recipe."""

import hashlib
import io
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from fairgraph_core._utils.progress import Progress, portion
from fairgraph_core._utils.resources import DEMO_FOLDER
from fairgraph_core._utils.words import counted
from fairgraph_core.datasets.downloads import cache_folder, fetch, save_in_cache
from fairgraph_core.datasets.registry import Dataset
from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.graph.schema import Schema
from fairgraph_core.io.edges.similarity import similarity_edges
from fairgraph_core.io.files_to_tables import File, read_files
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.io.raw import RawGraph


def read_dataset(dataset: Dataset, progress: Progress | None = None) -> RawGraph:
    files: list[File] = [DEMO_FOLDER / f"{dataset.name}-{part}.csv" for part in ("nodes", "edges")]
    altered = []
    if not dataset.is_demo:
        share = 0.4 / len(dataset.files)
        files = []
        for index, remote in enumerate(dataset.files):
            upload = fetch(remote, portion(progress, index * share, (index + 1) * share))
            files.append(upload)
            altered += [] if remote.matches(upload.content) else [remote.name]
    edges = files[1] if len(files) > 1 else None
    raw = read_files(files[:1], edges, LoadOptions(), portion(progress, 0.4, 0.5))
    if dataset.similarity is not None:
        raw = _with_similarity_edges(raw, dataset, portion(progress, 0.5, 1))
    if dataset.largest_complete:
        raw = _largest_complete_component(raw)
    text = f"Not the published file, so results may differ from the paper's: {', '.join(altered)}."
    return replace(
        raw,
        defaults=dataset.roles,
        schema=Schema(group_names=dataset.group_names),
        notices=(*noted("altered", len(altered), text, warning=True), *raw.notices),
        name=dataset.title,
        description=" ".join(filter(None, [dataset.description, dataset.caveats, dataset.credit])),
        source=(dataset.name,),
    )


def _with_similarity_edges(raw: RawGraph, dataset: Dataset, progress: Progress | None) -> RawGraph:
    unused = [dataset.roles.label, *dataset.roles.ignore]
    columns = raw.nodes.drop(columns=unused, errors="ignore").apply(pd.to_numeric, errors="coerce")
    wide = columns.filter(dataset.standardised)
    columns = columns.assign(**((wide - wide.mean()) / wide.std(ddof=0))).fillna(0)
    edges = _cached_edges(columns.to_numpy(dtype=np.float64), dataset.similarity, progress)
    text = (
        f"The {counted(len(edges), 'edge')} link similar people, by the paper's rule at "
        f"{dataset.similarity}."
    )
    return replace(
        raw,
        edges=pd.DataFrame(edges, columns=["source", "target"]),
        notices=(*raw.notices, *noted("similarity", len(edges), text)),
    )


def _cached_edges(
    points: np.ndarray, threshold: float | None, progress: Progress | None
) -> np.ndarray:
    digest = hashlib.sha256(f"{threshold}{points.shape}".encode() + points.tobytes()).hexdigest()
    path = cache_folder() / "edges" / f"{digest[:32]}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(path, allow_pickle=False)
    chosen = similarity_edges(points, LoadOptions(similarity=threshold), progress)
    rows, columns = adjacency_from_edges(chosen, len(points)).nonzero()
    edges = np.column_stack([rows, columns])[rows < columns]
    content = io.BytesIO()
    np.save(content, edges)
    save_in_cache(path, content.getvalue())
    return edges


def _largest_complete_component(raw: RawGraph) -> RawGraph:
    edges = pd.DataFrame(raw.edges).iloc[:, :2].to_numpy()
    complete = raw.nodes.notna().all(axis="columns").to_numpy()
    edges = edges[complete[edges].all(axis=1)]
    component = connected_components(adjacency_from_edges(edges, len(complete)))[1]
    kept = component == np.bincount(component[complete]).argmax()
    nodes = raw.nodes[kept].rename_axis("id").reset_index()
    dropped = len(kept) - len(nodes)
    text = (
        f"Dropped {counted(dropped, 'node')} with missing values or outside the largest component."
    )
    return replace(
        raw,
        nodes=nodes,
        edges=pd.DataFrame(edges[kept[edges[:, 0]]], columns=["source", "target"]),
        key="id",
        notices=(*raw.notices, *noted("recipe", dropped, text)),
    )
