"""Loading a built-in graph by name."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import platformdirs
from scipy import io, sparse
from scipy.spatial import cKDTree

from fairgraph_core.errors import FairGraphError, unknown_name
from fairgraph_core.files import write_atomically
from fairgraph_core.graph import AttributedGraph, adjacency_from_edges
from fairgraph_core.resources import DEMO_FOLDER

_DEMOS = {
    "lending": ("applicant", "community", "approved"),
    "biased-attributes": ("id", "gender", "selected"),
    "biased-structure": ("id", "gender", "selected"),
}


def _similar(points: np.ndarray, threshold: float) -> np.ndarray:
    key = hashlib.sha256(points.tobytes() + str(threshold).encode()).hexdigest()[:24]
    path = platformdirs.user_cache_path("fairgraph") / f"second-{key}.npy"
    if path.exists():
        return np.load(path)
    tree = cKDTree(points)
    nearest = tree.query(points, k=2)[0][:, 1]
    found = tree.query_ball_point(points, ((1 + nearest) / threshold - 1) * (1 + 1e-9))
    rows = np.repeat(np.arange(len(points)), [len(each) for each in found])
    edges = np.column_stack([rows, np.concatenate(found)]).astype(np.int32)
    distance = np.sqrt(np.square(points[edges[:, 0]] - points[edges[:, 1]]).sum(axis=1))
    edges = edges[1 / (1 + distance) > threshold * (1 / (1 + nearest[rows]))]
    with suppress(FairGraphError), write_atomically(path) as stream:
        np.save(stream, edges)
    return edges


def load(source: str, *, keep_sensitive: bool = False) -> AttributedGraph:
    """Load a built-in graph."""
    data = Path(os.environ.get("FAIRGRAPH_DATA", "."))
    ids = None
    if source in _DEMOS:
        key, sensitive, label = _DEMOS[source]
        nodes = pd.read_csv(DEMO_FOLDER / f"{source}-nodes.csv")
        ids = pd.Index(nodes.pop(key))
        ends = pd.read_csv(DEMO_FOLDER / f"{source}-edges.csv").to_numpy().ravel()
        edges = ids.get_indexer(ends)
    elif source == "german":
        sensitive, label = "Gender", "GoodCustomer"
        nodes = pd.read_csv(data / "german/german.csv")
        nodes = nodes.drop(columns=["OtherLoansAtStore", "PurposeOfLoan"])
        edges = np.loadtxt(data / "german/german_edges.txt")
    elif source == "recidivism":
        sensitive, label = "WHITE", "RECID"
        nodes = pd.read_csv(data / "recidivism/bail.csv")
        edges = _similar(nodes.drop(columns=label).to_numpy(dtype=float), 0.6)
    elif source == "credit":
        sensitive, label = "Age", "NoDefaultNextMonth"
        nodes = pd.read_csv(data / "credit/credit.csv").drop(columns="Single")
        points = nodes.drop(columns=label).astype(float)
        wide = [name for name in points if "Amount" in name or name == "TotalMonthsOverdue"]
        points[wide] = (points[wide] - points[wide].mean()) / points[wide].std(ddof=0)
        edges = _similar(points.to_numpy(), 0.7)
    elif source == "nba":
        sensitive, label = "country", "SALARY"
        nodes = pd.read_csv(data / "nba/nba.csv")
        nodes[label] = nodes[label].astype("str").where(nodes[label] >= 0)
        ids = pd.Index(nodes.pop("user_id"))
        edges = ids.get_indexer(np.loadtxt(data / "nba/nba_relationship.txt", dtype=int).ravel())
    elif source == "ucsd34":
        sensitive, label = "gender", "major"
        content = io.loadmat(data / "ucsd34/UCSD34.mat")
        names = ["status", "gender", "major", "minor", "dorm", "year", "high school"]
        nodes = pd.DataFrame(content["local_info"].astype(int), columns=names)
        kept = np.flatnonzero((nodes > 0).all(axis=1))
        matrix = sparse.csr_array(content["A"])
        parts = sparse.csgraph.connected_components(matrix[kept][:, kept])[1]
        kept = kept[parts == np.bincount(parts).argmax()]
        nodes, ids = nodes.iloc[kept].reset_index(drop=True), pd.Index(kept)
        nodes[label] = np.where(nodes[label] == 137, "yes", "no")
        nodes = nodes.astype(dict.fromkeys(["status", "minor", "dorm", "high school"], "category"))
        edges = np.column_stack(matrix[kept][:, kept].nonzero())
    else:
        known = ["german", "recidivism", "credit", "nba", "ucsd34", *_DEMOS]
        raise unknown_name("dataset", source, known)
    return AttributedGraph(
        ids=pd.RangeIndex(len(nodes)) if ids is None else ids,
        attributes=nodes.drop(columns=[label] if keep_sensitive else [label, sensitive]),
        adjacency=adjacency_from_edges(edges, len(nodes)),
        groups=nodes[sensitive],
        labels=nodes[label],
        name=source,
        source=(source,),
    )
