"""A source that has been read, while the visitor confirms the roles of its columns."""

import re
from dataclasses import dataclass, replace
from typing import Any

from fairgraph_core._utils.progress import Progress, portion, report
from fairgraph_core.datasets.loading import read_source
from fairgraph_core.errors import FairGraphError
from fairgraph_core.io import (
    DegreePreview,
    RawGraph,
    Suggestion,
    Upload,
    preview_similarity,
    suggest_roles,
)
from fairgraph_core.io.options import LoadOptions

LABELS = {
    "id": "Id column",
    "sensitive": "Sensitive column",
    "label": "Label column",
    "positive": "Counts as a yes",
    "unlabelled": "Means unlabelled",
    "ignore": "Leave out",
    "missing": "Means missing",
    "keep_sensitive": "Keep it as an attribute too",
    "category": "Read as categories",
    "number": "Read as numbers",
    "date": "Read as dates",
    "edge_source": "Edges from",
    "edge_target": "Edges to",
    "unknown_ids": "Edges to unknown ids",
    "duplicate_ids": "Rows with the same id",
    "decimal": "Decimal mark",
    "date_order": "Order of dates",
    "encoding": "Text encoding",
    "similarity": "Similarity threshold",
    "neighbours": "Neighbours",
    "paper_distance": "Measure distance as the paper does",
}
"""The control for each of `LoadOptions`."""

_KEYWORD_AND_FLAG = re.compile(rf"\b({'|'.join(LABELS)})(?:=(.+?))? \(--[^)]*\)")


@dataclass(frozen=True, eq=False)
class Check:
    """What some options come to: how each column would be read, and any built edges' degrees."""

    options: LoadOptions
    suggestion: Suggestion
    degrees: DegreePreview | None = None
    problem: str = ""


@dataclass(eq=False)
class Draft:
    """The tables, the options so far, and the fingerprint of the graph last built from them."""

    source: str | list[Upload]
    raw: RawGraph
    options: LoadOptions
    check: Check
    editing: bool = True
    built: str = ""

    def change(self, **changes: Any) -> None:
        self.options = self.options.updated(**changes)


def read_draft(source: str | list[Upload], encoding: str | None, progress: Progress) -> Draft:
    raw = read_source(source, encoding=encoding, progress=portion(progress, 0.0, 0.7))
    report(progress, 0.7, "Guessing the roles of the columns")
    suggestion = suggest_roles(raw, raw.defaults.updated(encoding=encoding))
    check = _with_degrees(raw, Check(suggestion.options, suggestion))
    return Draft(source, raw, suggestion.options, check)


def check_options(draft: Draft, options: LoadOptions) -> Check:
    """Read the columns again. For a label that was just chosen, guess what counts as a yes."""
    try:
        suggestion = suggest_roles(draft.raw, options)
    except FairGraphError as error:
        return Check(options, draft.check.suggestion, problem=str(error))
    if options.label != draft.check.options.label:
        options = options.updated(positive=suggestion.options.positive)
    return _with_degrees(draft.raw, Check(options, suggestion))


def in_app_words(message: object) -> str:
    """A message with each keyword and flag replaced by its control.

    >>> in_app_words("Set decimal=',' (--decimal ','), or give label (--label).")
    "Set “Decimal mark” = ',', or give “Label column”."
    """
    return _KEYWORD_AND_FLAG.sub(
        lambda found: f"“{LABELS[found[1]]}”" + (f" = {found[2]}" if found[2] else ""), str(message)
    )


def _with_degrees(raw: RawGraph, check: Check) -> Check:
    if not check.options.links_by_similarity:
        return check
    try:
        return replace(check, degrees=preview_similarity(raw, check.options))
    except FairGraphError as error:
        return replace(check, problem=str(error))
