"""How a source was read: shown so that it can be corrected, and kept so that it can be repeated."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

import pandas as pd

from fairgraph_core._utils.files import write_atomically
from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.ties import Ties

NUMBER, DATE, CATEGORY = TYPES = "number", "date", "category"
"""The types of column. Each is also the option that gives columns that type."""
ATTRIBUTE, LEFT_OUT = "attribute", "left out"
ROW_NUMBERS = ("row-from-0", "row-from-1")
"""Values of `id` for edges that refer to nodes by their place in the table."""
SCHEMA_MARK, ROLES_MARK = "fairgraph_schema", "fairgraph_roles"
"""The keys of the version, in a saved schema and in the roles that go with an export."""
VERSION = 1
_EXAMPLES = 3
_NOTATIONS = ("", ".", ",", "day-first", "month-first")


@dataclass(frozen=True)
class ColumnSchema:
    """A column's role, and how its cells are read.

    Attributes:
        type: One of `TYPES`, or empty for a column whose cells are taken as they are.
        notation: The decimal mark or the order of dates, if the cells showed one.
        unit: What stood beside the numbers, such as "kg", or None if that is not known.
        blank: What a blank stands for, in a column that is ticked or blank.
        kept: The levels, such as "NA", that would otherwise count as missing.
        levels: The only levels that there may be, where that is so.
        classes: The values that a yes-or-no label had.
        reason: Why it is left out.
    """

    role: str = ATTRIBUTE
    type: str = ""
    notation: str = ""
    unit: str | None = None
    blank: str = ""
    kept: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    reason: str = ""

    def __post_init__(self) -> None:
        if self.type not in ("", *TYPES) or self.notation not in _NOTATIONS:
            raise ValueError(f"no column is read as '{self.type}' with '{self.notation}'")

    @classmethod
    def of(cls, values: pd.Series, **details: Any) -> Self:
        """The schema of a column that has its type already."""
        kind = values.dtype.kind
        return cls(type=NUMBER if kind in "iuf" else DATE if kind == "M" else CATEGORY, **details)

    @property
    def read_as(self) -> str:
        """The type in words, as in "number, decimal comma, kg"."""
        notation = {",": "decimal comma", ".": ""}.get(self.notation, self.notation)
        details = [self.type, notation, self.unit, self.blank and "ticked or blank"]
        return ", ".join(filter(None, details))


@dataclass(frozen=True)
class Keys:
    """How the edges refer to the nodes.

    Attributes:
        id: The column that names the nodes, or one of `ROW_NUMBERS`.
        key: The column that the edges refer to, or one of `ROW_NUMBERS`.
        ends: The edge table's column of starts and then its columns of ends, if it is used.
        absent: The edges' column in which 0 or no means that the row is no edge.
    """

    id: str = ""
    key: str = ""
    ends: tuple[str, ...] = ()
    absent: str = ""


@dataclass(frozen=True, kw_only=True)
class Schema:
    """What was read. `print` shows it, and `load(..., schema=)` reads other files just so.

    Attributes:
        nodes_from, edges_from, features_from: The tables that held each.
        options: The options of `load` that were in force.
        columns, edge_columns: The role and type of each column of the two tables.
        nominations: The nodes' columns, such as "friend1", that the edges were taken from.
        decimal: The decimal mark that is usual in the source's kind of file.
        group_names, class_names: What to call the groups, and a yes-or-no label's classes.
        name, description: The graph's, in the roles that go with an export.
        scales: There too, the `Encoder` of the graph that an exported one grew from.
        examples, left_out: A few edges in words, and the rows, tables and fields that were not
            used. They tell of one graph's people, and are not saved.
    """

    nodes_from: str = ""
    edges_from: str = ""
    features_from: str = ""
    keys: Keys = Keys()
    options: Mapping[str, Any] = field(default_factory=dict)
    columns: Mapping[str, ColumnSchema] = field(default_factory=dict)
    edge_columns: Mapping[str, ColumnSchema] = field(default_factory=dict)
    nominations: tuple[str, ...] = ()
    decimal: str = ""
    group_names: Mapping[str, str] = field(default_factory=dict)
    class_names: tuple[str, ...] = ()
    name: str = field(default="", compare=False)
    description: str = field(default="", compare=False)
    scales: Any = field(default=(), compare=False)
    examples: tuple[str, ...] = field(default=(), compare=False)
    left_out: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        facts = self.facts() | self.column_facts() | {"Also left out": " ".join(self.left_out)}
        return "\n".join(f"{title}: {text}" for title, text in facts.items() if text)

    __repr__ = __str__

    def facts(self) -> dict[str, str]:
        """Which table is people and which is links, how they were joined, and a few links."""
        keys, option = self.keys, self.options.get
        named = "numbered by row" if keys.id in ROW_NUMBERS else f"named by '{keys.id}'"
        people = ", ".join(filter(None, [self.nodes_from, named * bool(keys.id)]))
        people += f", with features from '{self.features_from}'" * bool(self.features_from)
        links = "built between similar people" * bool(option("neighbours") or option("similarity"))
        if keys.ends:
            start, ends = f"'{keys.ends[0]}'", quote_all(keys.ends[1:], 3)
            holding = f"the people's '{keys.key}'"
            if keys.key in ROW_NUMBERS:
                holding = f"row numbers from {ROW_NUMBERS.index(keys.key)}"
            links = f"{self.edges_from}, where " * bool(self.edges_from)
            links += f"{start} and {ends} hold {holding}"
            if self.nominations:
                start, ends = "each person", f"those in their {quote_all(self.nominations, 3)}"
                links = "taken from the people's own columns"
            start, ends = (ends, start) if option("turn_edges") else (start, ends)
            way = f"They run from {start} to {ends}"
            links += f". {way if option('directed') else 'They have no direction'}"
            links += f", with the weight '{option('edge_weight')}'" * bool(option("edge_weight"))
            links += f". Only rows that say yes in '{option('edge_filter')}' count" * bool(
                option("edge_filter")
            )
        facts = {"People": people, "Links": links, "For example": "; ".join(self.examples)}
        return {title: f"{text}." for title, text in facts.items() if text}

    def column_facts(self) -> dict[str, str]:
        """The columns under their roles, those of one type together."""
        found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name, column in [*self.columns.items(), *self.edge_columns.items()]:
            if column.role != "id":
                title = "Attributes" if column.role == ATTRIBUTE else column.role.capitalize()
                found[title][column.reason or column.read_as].append(name)
        return {
            title: "; ".join(
                quote_all(names, 12) + f" ({said})" * bool(said) for said, names in alike.items()
            )
            + "."
            for title, alike in found.items()
        }

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, without those that are at their default."""
        plain = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        for part in ("columns", "edge_columns"):
            plain[part] = {
                name: {key: value for key, value in vars(column).items() if value != usual[key]}
                for usual in [vars(ColumnSchema(role=""))]
                for name, column in plain[part].items()
            }
        return json.loads(json.dumps({SCHEMA_MARK: VERSION} | plain | {"keys": asdict(self.keys)}))

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        """Undo `to_dict`. The roles that go with an export are a schema too."""
        if (plain.get(SCHEMA_MARK) or plain[ROLES_MARK]) > VERSION:
            raise FairGraphError("The schema was written by a newer FairGraph. Upgrade to use it.")
        given = _with_tuples(plain)
        given["keys"] = Keys(**_with_tuples(plain.get("keys", {})))
        for part in ("columns", "edge_columns"):
            columns = plain.get(part, {}).items()
            given[part] = {name: ColumnSchema(**_with_tuples(each)) for name, each in columns}
        given["scales"] = plain.get("scales", ())
        given["options"] = _with_tuples(plain["options"])
        given["group_names"] = {read: str(shown) for read, shown in plain["group_names"].items()}
        return cls(**{each.name: given[each.name] for each in fields(cls) if each.name in given})

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the schema as JSON. It holds no ids, and of values only the label's classes.

        Args:
            path: The file to write, which `load(..., schema=path)` takes.
        """
        with write_atomically(path) as stream:
            stream.write(self.to_json().encode())


def links_in_words(ids: pd.Index, ties: Ties) -> tuple[str, ...]:
    """The first few edges, as in "1 → 2, weight 40"."""
    arrow = "→" if ties.directed else "–"
    pairs = [f"{ids[start]} {arrow} {ids[end]}" for start, end in ties.ends[:_EXAMPLES]]
    if ties.weight is None or not pairs:
        return tuple(pairs)
    weights = ties.columns[ties.weight]
    return tuple(f"{pair}, weight {each:.10g}" for pair, each in zip(pairs, weights, strict=False))


def _with_tuples(plain: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: tuple(map(str, each)) if isinstance(each, list) else each
        for key, each in plain.items()
    }
