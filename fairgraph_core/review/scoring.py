"""New people's decisions from a run's model, with any policy's verdict on them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd

from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.metrics.policy import DEBIASED
from fairgraph_core.mitigation.fitted import Earlier
from fairgraph_core.model.fitted import Model
from fairgraph_core.model.monitoring import Monitoring
from fairgraph_core.review.record import Record

NO_MODEL = (
    "This run holds no model to score with. A search for a target keeps its model, and so does a "
    "comparison on one split. Search for a target, and use that run."
)


@dataclass(frozen=True, eq=False)
class Scoring:
    """`watch` is None unless batches were asked for, or there is a policy and people's groups."""

    model: Model
    decisions: pd.DataFrame
    watch: Monitoring | None
    notices: tuple[Notice, ...]


def score(
    run: Record, nodes: Any, edges: Any = None, by: str | None = None, after: Earlier = ()
) -> Scoring:
    if (model := run.model) is None:
        raise FairGraphError(NO_MODEL)
    said = list(run.objections)
    if model.policy and model.policy.serve == DEBIASED:
        text = "This model was checked for the people in its graph only, and not for new ones."
        said.append(Notice("review", text, warning=True))
    if by is not None:
        batches = model.monitor(nodes, edges, by, after=after)
        return Scoring(model, batches.decisions, batches, (*said, *batches.notices))
    decisions, watch = model.predict(nodes, edges, after=after), None
    if model.policy is not None:
        with suppress(FairGraphError):  # They have been read, so only their group can be lacking.
            watch = model.monitor(nodes, edges, after=after)
    return Scoring(model, decisions, watch, (*said, *decisions.attrs["notices"]))
