"""The audit's false alarms and misses: `python -m benchmarks.alarms [FAIR_GRAPHS]`."""

import sys
from itertools import cycle, islice, product

import numpy as np
import pandas as pd

import fairgraph_core as fg
from benchmarks.timing import print_table
from fairgraph_core.graph import adjacency_from_edges
from fairgraph_core.wording.audits import TESTS

PROXIES = ("sentinel", "heavy tail", "blanks", "many levels")
LINKS = ("weighted", "shops", "weighted shops")
_GROUPS, _ATTRIBUTES = (2, 3, 10, 30), (4, 12, 40, 4, 12, 40, 4, 300)
_FINDINGS = ("segregation", "degree", "missing", "label")
_PLANTED = 50


def fair_graph(nodes: int, groups: int, attributes: int, seed: int) -> fg.AttributedGraph:
    """Columns of every kind, some with blanks, on edges that ignore the groups."""
    rng = np.random.default_rng(seed)
    kinds = [
        lambda: rng.normal(size=nodes),
        lambda: rng.lognormal(sigma=2, size=nodes),
        lambda: rng.binomial(1, rng.uniform(0.03, 0.5), nodes),
        lambda: np.where(rng.random(nodes) < 0.2, np.nan, rng.poisson(2, nodes)),
        lambda: rng.integers(6, size=nodes).astype(str),
    ]
    columns = {f"column {k}": kinds[(k + seed) % len(kinds)]() for k in range(attributes)}
    return fg.AttributedGraph(
        ids=pd.RangeIndex(nodes),
        attributes=pd.DataFrame(columns),
        adjacency=adjacency_from_edges(rng.integers(nodes, size=(4 * nodes, 2)), nodes),
        groups=pd.Series(rng.choice(groups, nodes, p=rng.dirichlet(np.full(groups, 20)))),
    )


def with_other_links(graph: fg.AttributedGraph, links: str, seed: int) -> fg.AttributedGraph:
    """The same people, with a label and with links of another sort that both ignore the groups."""
    rng, people = np.random.default_rng([seed, 1]), graph.node_count
    nodes = graph.attributes.assign(group=graph.groups, kind="person")
    nodes["label"] = rng.random(people) < rng.uniform(0.1, 0.5)
    ends, options = graph.edges, {"directed": bool(seed % 2)}
    if "shops" in links:
        shops = rng.choice([5, 30, 150])
        popularity = rng.dirichlet(np.full(shops, 0.5))
        visits = [
            rng.integers(people, size=3 * people),
            rng.choice(shops, 3 * people, p=popularity),
        ]
        ends = np.column_stack(visits) + np.array([0, people])
        nodes = nodes.reindex(range(people + shops)).fillna({"kind": "shop"})
        options = {"directed": seed % 4 == 0}
    edges = pd.DataFrame(ends, columns=["source", "target"])
    if "weighted" in links:
        edges["amount"] = rng.lognormal(sigma=rng.choice([0.5, 1.5, 3]), size=len(edges))
        options["edge_weight"] = "amount"
    roles = {"id": "id", "sensitive": "group", "label": "label", "node_type": "kind"}
    return fg.from_pandas(nodes.reset_index(names="id"), edges, **roles, **options)


def finds_planted(kind: str, seed: int) -> bool:
    graph = fair_graph(6000 if kind == "many levels" else 1000, 2, 8, seed)
    rng, group = np.random.default_rng(seed), graph.group_codes
    column = rng.normal(0.6 * group)
    if kind == "sentinel":
        column[rng.choice(len(column), rng.integers(1, 4))] = rng.choice([999999, -1e12])
    elif kind == "heavy tail":
        column = np.exp(5 * column)
    elif kind == "blanks":
        column = np.where(rng.random(len(group)) < 0.1 + 0.25 * group, np.nan, column - 0.6 * group)
    else:
        column = (2 * rng.integers(1000, size=len(group)) + group).astype(str)
    graph.attributes["proxy"] = pd.Categorical(column) if kind == "many levels" else column
    audit = fg.audit(graph, seed=seed)
    return (
        audit.attributes_biased and audit.attributes.set_index("name")["attribute_flagged"]["proxy"]
    )


def false_alarms(count: int, links: str = "plain") -> pd.DataFrame:
    rows = []
    sizes = list(product(_ATTRIBUTES if links == "plain" else _ATTRIBUTES[:3], _GROUPS))
    sizes += sizes[:1] * (links != "plain")  # An odd cycle meets every direction.
    for seed, (attributes, groups) in enumerate(islice(cycle(sizes), count)):
        graph = fair_graph(max(300, 25 * groups), groups, attributes, seed)
        graph = graph if links == "plain" else with_other_links(graph, links, seed)
        audit = fg.audit(graph, seed=seed)
        kinds = {finding.kind for finding in audit.findings}
        rows.append(
            {
                TESTS[test].question: said in ("barely", "yes")
                for test, said in audit.evidence.items()
            }
            | {f"Finding: {kind}": kind in kinds for kind in _FINDINGS}
            | {"Any verdict but none": audit.verdict != "none", "groups": groups}
        )
    return pd.DataFrame(rows)


def print_rates(links: str, table: pd.DataFrame) -> None:
    rates = table.groupby("groups").mean().T.assign(All=table.drop(columns="groups").mean())
    print_table(
        f"False alarms on {len(table):,} fair graphs ({links}), by the number of groups",
        [
            {"Test": test} | {str(k): f"{v:.1%}" for k, v in row.items()}
            for test, row in rates.iterrows()
        ],
    )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1024
    print_rates("plain", false_alarms(count))
    for links in LINKS:
        print_rates(links, false_alarms(count // 4, links))
    found = {kind: sum(finds_planted(kind, seed) for seed in range(_PLANTED)) for kind in PROXIES}
    print_table(
        "Planted proxies", [{"Kind": k, "Found": f"{v} of {_PLANTED}"} for k, v in found.items()]
    )
