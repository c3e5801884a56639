"""From tables and options to a schema. What they and a stored schema leave open is guessed."""

from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from fairgraph_core._utils.progress import Progress, report
from fairgraph_core._utils.words import counted, quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph import BINARY, Notice
from fairgraph_core.graph.schema import (
    ATTRIBUTE,
    CATEGORY,
    LEFT_OUT,
    TYPES,
    ColumnSchema,
    Keys,
    Schema,
    links_in_words,
)
from fairgraph_core.io import limits
from fairgraph_core.io.cells import as_text, is_number
from fairgraph_core.io.columns.categories import levels_among, read_category
from fairgraph_core.io.columns.guessing import likely_label, likely_positive, likely_sensitive
from fairgraph_core.io.columns.kinds import ColumnReader
from fairgraph_core.io.columns.reading import Column
from fairgraph_core.io.columns.targets import (
    group_columns,
    label_column,
    sensitive_column,
    without_unlabelled,
)
from fairgraph_core.io.edges.keys import find_keys, key_values
from fairgraph_core.io.edges.linking import (
    Nodes,
    identify_nodes,
    likely_weight,
    link_nodes,
    says_directed,
)
from fairgraph_core.io.names import find_column, match_column
from fairgraph_core.io.notices import noted
from fairgraph_core.io.options import LoadOptions, how_to_set
from fairgraph_core.io.raw import RawGraph

_USUAL_NEIGHBOURS = 10
_SETTLED = ("id", "edge_source", "edge_target", "swap_tables", "ignore", *TYPES)
"""The options whose effect the schema's keys and columns hold."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """A schema, with the columns as they were read in trying it, so that none is read twice."""

    schema: Schema
    attributes: dict[str, Column]
    targets: dict[str, Column]
    notices: list[Notice]


def propose(
    raw: RawGraph, options: LoadOptions, progress: Progress | None = None
) -> tuple[Nodes, Proposal]:
    """One row for each node, and the schema. Options that do not fit the tables are refused."""
    if options.duplicate_ids == "error":
        limits.check_nodes(len(raw.nodes))
    taken = dict.fromkeys(require_sensitive(raw, options), "sensitive column")
    _require_options(raw, options)
    keys = find_keys(raw, options)
    taken |= {keys.id: "id"} if options.split else {}
    roles = {"label": options.label, "split": options.split, "kind of node": options.node_type}
    for role, name in ((role, _find(name, raw)) for role, name in roles.items() if name):
        if taken.setdefault(name, role) != role:
            raise FairGraphError(
                f"'{name}' cannot be both the {taken[name]} and the {role}. "
                "Choose two different columns."
            )
    nodes = identify_nodes(raw, keys, options)
    reader = ColumnReader(nodes.table, options, raw.decimal, nodes.ids, raw.drawn, raw.schema)
    return nodes, _propose_columns(raw, keys, reader, progress)


def _propose_columns(
    raw: RawGraph, keys: Keys, reader: ColumnReader, progress: Progress | None = None
) -> Proposal:
    """Each column's role and type, and which class of the label is a yes."""
    options, stored, table = reader.options, raw.schema, reader.nodes
    absent = [name for name in stored.columns if name not in table]
    left_out = {find_column(name, [*table, *absent]) for name in options.ignore}
    _require_columns(raw, [name for name in absent if name not in left_out])
    targets, notices = group_columns(reader), []
    roles = {keys.key: "what the links refer to", keys.id: "id"}
    for role, name in {"split": options.split, "kind of node": options.node_type}.items():
        roles |= {find_column(name, table): role} if name else {}
    if options.label:
        name = find_column(options.label, table)
        targets[name] = label_column(reader, name)
        classes = without_unlabelled(targets[name].values, options)[0]
        if options.task == BINARY and classes.nunique() <= limits.MOST_CLASSES:
            targets[name] = _with_classes(targets[name], classes := read_category(classes)[0])
        if options.task == BINARY and not options.positive and classes.nunique() == 2:
            options = options.updated(positive=likely_positive(classes))
            text = (
                f"Took '{options.positive[0]}' as the positive class of '{classes.name}'. "
                "To choose the other, set positive (--positive)."
            )
            notices += noted("positive", (classes == options.positive[0]).sum(), text)

    attributes = {}
    names = [name for name in dict.fromkeys([*stored.columns, *table]) if name in table]
    for place, name in enumerate(names):
        report(progress, place / len(names), "Reading the columns")
        if name in targets and options.keep_sensitive and targets[name].schema.role != "label":
            attributes[name] = _as_attribute(reader, targets[name])
        elif name not in targets and name not in roles:
            ignored = Column(table[name], ColumnSchema(LEFT_OUT, reason="ignored"))
            attributes[name] = ignored if name in left_out else reader.attribute(name)
    read = {name: column.schema for name, column in (attributes | targets).items()}
    kept = {name: value for name, value in options.changes().items() if name not in _SETTLED}
    for name in attributes.keys() & targets.keys() & reader.given_kinds.keys():
        kept.setdefault(reader.given_kinds[name], []).append(name)
    schema = replace(
        stored,
        nodes_from=raw.nodes_from,
        edges_from=raw.edges_from * bool(keys.ends),
        features_from=raw.features.name if raw.features else "",
        keys=keys,
        options=kept,
        columns={name: read.get(name) or ColumnSchema(roles[name]) for name in names},
        nominations=raw.nominations,
        decimal=raw.decimal,
    )
    return Proposal(schema, attributes, targets, notices)


def _with_classes(label: Column, classes: pd.Series) -> Column:
    """A value that is new to a yes-or-no label counts as a no, which may not be meant."""
    known = label.schema.classes
    new = classes[~classes.isin(levels_among(classes, known))].dropna() if known else classes[:0]
    text = (
        f"The label '{classes.name}' has {counted(len(new), 'value')} that the schema does not "
        "know. Check them against positive (--positive) and unlabelled (--unlabelled)."
    )
    label = label.noting(noted("new-classes", len(new), text, new.unique(), warning=True))
    return replace(label, schema=replace(label.schema, classes=tuple(classes.cat.categories)))


def require_sensitive(raw: RawGraph, options: LoadOptions) -> list[str]:
    if not options.sensitive:
        likely = likely_sensitive(raw.nodes)
        choices = f"Likely columns: {quote_all(likely, 5)}." if likely else ""
        raise FairGraphError(
            "Name the sensitive column, whose groups are compared, as in "
            f"{how_to_set('sensitive', likely[0] if likely else 'age<25')}. "
            + (choices or f"The columns are {quote_all(raw.nodes, 20)}.")
        )
    return [_find(rule, raw) for rule in options.sensitive]


def _require_options(raw: RawGraph, options: LoadOptions) -> None:
    if raw.edges is None and not options.links_by_similarity:
        raise FairGraphError(
            "There is a table of nodes but no edges. Give an edge list with edges (--edges), or "
            f"link similar nodes with {how_to_set('neighbours', 10)} or, by the paper's rule, "
            f"{how_to_set('similarity', 0.7)}."
        )
    if options.links_by_similarity and (
        options.edge_weight or options.directed or options.edge_filter
    ):
        raise FairGraphError(
            "Edges that are built from likeness have no weight, direction or filter."
        )
    if options.task != BINARY and (options.positive or not options.label):
        raise FairGraphError(
            f"The task '{options.task}' needs label (--label), and takes no positive (--positive)."
        )
    if options.positive and not options.label:
        raise FairGraphError("'positive' names values of the label. Give label (--label) too.")


def _find(rule: str, raw: RawGraph) -> str:
    """The nodes' column for a role, or an error that says where else it may be."""
    try:
        return sensitive_column(rule, raw.nodes)
    except FairGraphError as error:
        hints = [str(error)]
        if raw.edges is not None and rule in raw.edges:
            swap = how_to_set("swap_tables", True)
            hints.append(f"The edges have it: if they are the people, set {swap}.")
        if any(notice.kind == "stacked" for notice in raw.notices):
            hints.append(f"If the files' names tell it, set {how_to_set('file_column', rule)}.")
        hints += (notice.text for notice in raw.notices[:5] if notice.kind == "unused-table")
        raise FairGraphError(" ".join(dict.fromkeys(hints))) from None


def _require_columns(raw: RawGraph, absent: list[str]) -> None:
    if lacking := [name for name in absent if raw.schema.columns[name].role != LEFT_OUT]:
        raise FairGraphError(
            f"The nodes lack {quote_all(lacking, 12)}, which the schema has. Add what is missing, "
            f"or go without it, as in {how_to_set('ignore', lacking[0])}."
        )
    if raw.schema.features_from and raw.features is None:
        raise FairGraphError(
            f"The schema took features from '{raw.schema.features_from}'. Give such a file too."
        )


def _as_attribute(reader: ColumnReader, sensitive: Column) -> Column:
    """Three or more numbers that each name a group are codes, not amounts."""
    name = str(sensitive.values.name)
    names_groups = any(match_column(rule, [name]) for rule in reader.options.sensitive)
    are_codes = names_groups and is_number(sensitive.values) and sensitive.values.nunique() > 2
    kind = reader.given_kinds.get(name, CATEGORY * are_codes)
    return replace(reader.as_kind(name, kind) if kind else sensitive, notices=()).marked(ATTRIBUTE)


@dataclass(frozen=True)
class ColumnSummary:
    """What a form needs to offer a column's values.

    Attributes:
        values: Its values in order, or none if there are too many to choose among.
        spread: For numbers, the smallest, the middle one and the largest.
    """

    name: str
    distinct: int
    missing: int
    values: tuple[str, ...]
    spread: tuple[float, ...]


@dataclass(frozen=True)
class Suggestion:
    """Options that `build_graph` takes as they are, and how it would read the tables with them.

    Attributes:
        options: With `sensitive`, `label` and `positive` filled in where a column is likely, and
            `neighbours` if there are no edges.
        doubt: Why the edges cannot be read with these options, if they cannot.
        weight, directed: What the edges seem to have, whether or not it was asked for.
        cautions: What else the first edges give reason to warn of.
    """

    options: LoadOptions
    schema: Schema
    columns: dict[str, ColumnSummary]
    doubt: str = ""
    weight: str | None = None
    directed: bool = False
    cautions: tuple[Notice, ...] = ()


def suggest_roles(raw: RawGraph, options: LoadOptions | None = None) -> Suggestion:
    """Guess also the roles that `load` never does, for a user to confirm.

    A `label` of "" means that none is wanted. Whatever stops the edges from being matched is
    left for `build_graph` to report, so that the user can be offered the remedy.
    """
    options = options or raw.defaults
    if raw.edges is None and not options.links_by_similarity:
        options = options.updated(neighbours=_USUAL_NEIGHBOURS)
    keys, doubt = Keys(), ""
    try:
        keys = find_keys(raw, options)
    except FairGraphError as error:
        doubt = str(error)
    free = raw.nodes.drop(columns=[keys.id, keys.key], errors="ignore")
    if not options.sensitive:
        others = free.drop(columns=[options.label, options.node_type], errors="ignore")
        options = options.updated(sensitive=likely_sensitive(others)[:1])
    if options.label is None and not raw.schema.columns:
        others = free.drop(columns=list(options.sensitive), errors="ignore")
        options = options.updated(label=likely_label(others))
    ids = key_values(raw.nodes, keys.id) if keys.id else None
    reader = ColumnReader(raw.nodes, options, raw.decimal, ids, raw.drawn, raw.schema)
    proposal = _propose_columns(raw, keys, reader)
    schema, read = proposal.schema, proposal.attributes | proposal.targets
    if options.label and not options.positive and options.task == BINARY:
        label = without_unlabelled(read[find_column(options.label, read)].values, options)[0]
        options = options.updated(positive=schema.options.get("positive") or _upper_half(label))
    read = {name: column for name, column in read.items() if column.schema.reason != "ignored"}
    columns = {name: _summarise(read.get(name) or reader.attribute(name)) for name in raw.nodes}
    if raw.edges is None or not keys.ends:
        return Suggestion(options, schema, columns, doubt)
    cautions: tuple[Notice, ...] = ()
    with suppress(FairGraphError):
        lenient = options.updated(duplicate_ids="first", unknown_ids="drop")
        first = replace(raw, edges=raw.edges.head(2000))
        links = link_nodes(identify_nodes(raw, keys, lenient), first, keys, lenient)
        shown = links_in_words(pd.Index(links.nodes.ids), links.ties)
        schema = replace(schema, examples=shown, edge_columns=links.columns)
        cautions = tuple(each for each in links.notices if each.kind == "says-no")
    weight = likely_weight(raw.edges.drop(columns=list(keys.ends)))
    directed = raw.directed or says_directed(raw.edges)
    return Suggestion(options, schema, columns, doubt, weight, directed, cautions)


def _upper_half(label: pd.Series) -> tuple[str, ...]:
    """Of a number. Among many classes nothing is likely."""
    if not is_number(label) or label.nunique() <= 2:
        return ()
    middle = label.median()
    return (f"{'>' if (label > middle).sum() >= (label < middle).sum() else '>='}{middle:.10g}",)


def _summarise(column: Column) -> ColumnSummary:
    values, distinct = column.values, column.values.nunique()
    few = distinct <= limits.MOST_GROUPS
    numbers = values.dropna() if is_number(values) else pd.Series(dtype=float)
    return ColumnSummary(
        name=str(values.name),
        distinct=distinct,
        missing=int(values.isna().sum()),
        values=tuple(read_category(as_text(values))[0].cat.categories) if few else (),
        spread=tuple(map(float, numbers.quantile([0, 0.5, 1], "lower").dropna())),
    )
