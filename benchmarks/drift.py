"""What monitoring flags, with a planted shift and with none: `python -m benchmarks.drift`."""

import numpy as np
import pandas as pd

import fairgraph_core as fg
from fairgraph_core.graph.interop import node_table

_OLD, _BATCH = 2000, 500


def old_and_new(seed: int, months: list[str], policy: fg.Policy | None = None):
    """A model of part of a network, and the rest of that network as months of new people."""
    count = _OLD + _BATCH * len(months)
    whole = fg.social_graph(count, seed=seed, attribute_bias=0.3, structural_bias=seed % 3 / 4)
    is_old = np.arange(count) < _OLD
    model = fg.train(whole.subgraph(is_old), policy=policy, protocol=fg.TrainingProtocol(epochs=60))
    nodes = node_table(whole).assign(id=whole.ids)[~is_old].reset_index(drop=True)
    theirs = whole.edges[~is_old[whole.edges].all(axis=1)].astype(str)
    edges = pd.DataFrame(theirs, columns=["source", "target"])
    return model, nodes.assign(month=np.repeat(months, _BATCH)), edges


def _shifted_column(model, nodes, edges, month):
    return nodes.assign(**{"skill 3": nodes["skill 3"] + 0.2 * (nodes["month"] == month)}), edges


def _fewer_links(model, nodes, edges, month):
    theirs = edges.isin([*nodes["id"][nodes["month"] == month]]).any(axis=1)
    return nodes, edges[~theirs | (np.arange(len(edges)) % 4 == 0)]


def _segregated_links(model, nodes, edges, month):
    """As many links as there were, but all to old people of the person's own group."""
    rng, own = np.random.default_rng(0), nodes[nodes["month"] == month].set_index("id")["gender"]
    theirs = edges.isin([*own.index]).any(axis=1)
    sources = rng.choice(own.index, theirs.sum())
    old = {name: model.graph.ids[model.graph.groups == name] for name in model.graph.group_names}
    made = pd.DataFrame({"source": sources, "target": [rng.choice(old[own[of]]) for of in sources]})
    return nodes, pd.concat([edges[~theirs], made])


SHIFTS = {"column": _shifted_column, "fewer links": _fewer_links, "segregated": _segregated_links}

if __name__ == "__main__":
    months, quiet, planted = list("12345"), [], {name: [] for name in SHIFTS}
    for seed in range(30):
        model, nodes, edges = old_and_new(seed, months)
        quiet += list(model.monitor(nodes, edges, "month").table["drifted"][:-1])
        for name, shift in SHIFTS.items():
            found = model.monitor(*shift(model, nodes, edges, "5"), "month").table["drifted"][4]
            planted[name].append(("skill 3" if name == "column" else "links") in found)
    print(f"No shift: {sum(map(bool, quiet))} of {len(quiet)} batches flagged.")
    print({name: f"{sum(found)} of {len(found)}" for name, found in planted.items()})
