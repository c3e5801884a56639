"""A source that has been read, while the visitor confirms the roles of its columns."""

from dataclasses import dataclass, replace
from typing import Any

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.datasets.loading import read_source
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import Notice
from fairgraph_core.io import (
    DegreePreview,
    RawGraph,
    Suggestion,
    Upload,
    preview_similarity,
    suggest_roles,
)
from fairgraph_core.io.options import LoadOptions


@dataclass(frozen=True, eq=False)
class Check:
    """What some options come to: how each column would be read, and any built edges' degrees."""

    options: LoadOptions
    suggestion: Suggestion
    degrees: DegreePreview | None = None
    problem: str = ""


@dataclass(eq=False)
class Draft:
    """The tables, and the options so far."""

    source: str | list[Upload]
    raw: RawGraph
    options: LoadOptions
    check: Check

    @property
    def cautions(self) -> list[Notice]:
        """What reading the files, and then the first edges, gave reason to warn of."""
        notices = (*self.raw.notices, *self.check.suggestion.cautions)
        return [notice for notice in notices if notice.warning]

    def change(self, **changes: Any) -> None:
        self.options = self.options.updated(**changes)


def read_draft(source: str | list[Upload], chosen: LoadOptions, progress: Progress) -> Draft:
    """Read a source. The options `chosen` for an earlier reading stay, as far as they still fit."""
    raw = read_source(source, options=chosen, progress=portion(progress, 0.0, 0.7))
    report(progress, 0.7, "Guessing the roles of the columns")
    try:
        suggestion = suggest_roles(raw, chosen.over(raw.defaults))
    except FairGraphError:  # Another encoding or sheet can change the columns' names.
        suggestion = suggest_roles(raw, raw.defaults.updated(**chosen.of_reading))
    check = _with_degrees(raw, Check(suggestion.options, suggestion))
    return Draft(source, raw, suggestion.options, check)


def check_options(draft: Draft, options: LoadOptions) -> Check:
    """Read the columns again. For a label that was just chosen, guess what counts as a yes."""
    try:
        suggestion = suggest_roles(draft.raw, options)
    except FairGraphError as error:
        return Check(options, draft.check.suggestion, problem=str(error))
    if options.label != draft.check.options.label and not options.positive:
        options = options.updated(positive=suggestion.options.positive)
    return _with_degrees(draft.raw, Check(options, suggestion))


def _with_degrees(raw: RawGraph, check: Check) -> Check:
    if not check.options.links_by_similarity:
        return check
    try:
        return replace(check, degrees=preview_similarity(raw, check.options))
    except FairGraphError as error:
        return replace(check, problem=str(error))
