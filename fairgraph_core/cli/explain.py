"""`fairgraph explain`."""

from typing import Any

import fairgraph_core as fg
from fairgraph_core._utils.progress import portion
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core.cli import flags, shared, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.review.saving.container import SUFFIX
from fairgraph_core.wording import explanations as words

_FIGURES = ("own", "neighbours", "total", "low", "high")
_FACTS = (
    *("headline", "gap", "margin", "links", "links_margin"),
    *("groups", "rates", "measure", "answer", "people", "pooled"),
)


@flags.with_flags(flags.load_flags(), flags.policy_flags())
def explain(
    source: shared.Source,
    edges: shared.Edges = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    as_json: shared.AsJson = False,
    **given: Any,
) -> None:
    policy, seed, after = flags.policy(given), checked_seed(seed), None
    shared.check_device(device)
    with terminal.progress_bar() as progress:
        if source.lower().endswith(SUFFIX):
            if policy or edges or seed or flags.load_options(given):
                raise FairGraphError(
                    "A saved run holds its graph, policy and seed. Leave out the flags for them, "
                    "or give the original files."
                )
            run = fg.Run.open(source)
            both = run.explanations or run.explained(progress, device=device).explanations
            assert both is not None
            graph, why, after, said = run.graph, both.before, both.after, words.source(both)
        else:
            graph = shared.load_source(source, edges, given, portion(progress, 0.0, 0.1))
            rest = portion(progress, 0.1, 1.0)
            why = fg.explain(graph, None, policy, seed=seed, device=device, progress=rest)
            said = f"A GCN was trained for this. {words.counted_over(why)}"
    if as_json:
        more = {"after": after and _as_json(after), "model": said}
        terminal.print_json(shared.graph_json(graph) | _as_json(why) | more)
        return
    shared.show_graph(graph)
    _show(why, "Why the model has a gap" if after is None else "Before the change")
    if after is not None:
        _show(after, "After the change")
    terminal.section("How to read this", [said, words.CAVEAT])


def _as_json(why: "fg.Explanation") -> dict[str, Any]:
    return {name: getattr(why, name) for name in _FACTS} | {
        "attributes": shared.records(why.table.reset_index()),
        "subgroups": shared.records(why.subgroups),
    }


def _show(why: "fg.Explanation", title: str) -> None:
    terminal.section(title, [why.headline])
    terminal.say()
    rows = [
        [name, *(words.figure(why, row[each]) for each in _FIGURES)]
        for name, row in why.table.iterrows()
    ]
    last = ("The links alone", why.links, why.links_margin), ("The whole gap", why.gap, why.margin)
    for name, value, margin in last:
        rows.append(
            [name, "", "", *(words.figure(why, value + way * margin) for way in (0, -1, 1))]
        )
    terminal.table(["Attribute", "Own", "Through neighbours", "Total", "95%: from", "to"], rows)
    terminal.section("Who bears it", words.subgroups(why) or [words.NO_SUBGROUP])
