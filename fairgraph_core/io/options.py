"""The choices that turn tables into a graph, shared by the library, command line and app."""

from dataclasses import dataclass, replace
from typing import Any

from fairgraph_core._utils.settings import Settings, setting
from fairgraph_core.errors import FairGraphError
from fairgraph_core.graph.schema import TYPES

ALL_OTHERS = "*"
"""The value of `edge_target` for a table in which each further column names another end."""


@dataclass(frozen=True, kw_only=True)
class LoadOptions(Settings):
    """The roles of columns, and how to read them. Each is a keyword of `load`, and a flag.

    >>> LoadOptions(sensitive=["gender", "age<25"], keep_sensitive=True).arguments()
    ('--sensitive', 'gender', '--sensitive', 'age<25', '--keep-sensitive')
    """

    id: str | None = setting(
        None, "Id column",
        "The column of node ids, or row-from-0 or row-from-1. Guessed if not given.", str,
    )  # fmt: skip
    sensitive: tuple[str, ...] = setting(
        (), "Sensitive column",
        "The column of groups, or a number cut in two, such as 'age<25'. Several are crossed.",
    )  # fmt: skip
    label: str | None = setting(
        None, "Label column", "The column to predict. Only comparing needs one.", str
    )
    task: str = setting(
        "binary", "The label is", "Whether the label is a yes or no, one of several, or a number.",
        choices=("binary", "classes", "score"),
    )  # fmt: skip
    positive: tuple[str, ...] = setting(
        (), "Counts as a yes", "The label's positive values, or a threshold such as '>=1'."
    )
    unlabelled: tuple[str, ...] = setting(
        (), "Means unlabelled", "Values of the label that mean 'not known'."
    )
    split: str | None = setting(
        None, "Split column", "The column that puts each node in train, validation or test.", str
    )
    ignore: tuple[str, ...] = setting((), "Leave out", "Columns to leave out.")
    missing: tuple[str, ...] = setting((), "Means missing", "Missing values, such as NA or -999.")
    keep_sensitive: bool = setting(
        False, "Keep it as an attribute too", "Keep the sensitive columns among the attributes."
    )
    category: tuple[str, ...] = setting((), "Read as categories", "Columns to keep as categories.")
    number: tuple[str, ...] = setting((), "Read as numbers", "Columns to keep as numbers.")
    date: tuple[str, ...] = setting((), "Read as dates", "Columns to keep as dates.")
    edge_source: str | None = setting(None, "Edges from", "The column with each edge's start.", str)
    edge_target: str | None = setting(
        None, "Edges to", "The column with each edge's end, or * for all the other columns.", str
    )
    edge_weight: str | None = setting(
        None, "Edge weight", "The edges' column that says how much passes along each.", str
    )
    directed: bool = setting(
        False, "Edges have a direction", "A node takes in only what the edges to it send."
    )
    turn_edges: bool = setting(False, "Turn the edges", "Let every edge run the other way.")
    edge_filter: str | None = setting(
        None, "Only edges that say yes in", "The edges' column that says which rows are edges.", str
    )
    node_type: str | None = setting(
        None, "Kind of node",
        "The column with each node's kind, such as customer or shop. If no table has that column, "
        "each table of nodes is a kind.", str,
    )  # fmt: skip
    tables: tuple[str, ...] = setting(
        (), "Sheets and files to use", "The sheets or files to read, where there are several."
    )
    swap_tables: bool = setting(
        False, "Swap the tables", "Take the table of edges for the nodes, and the other way round."
    )
    file_column: str | None = setting(
        None, "Column from the files' names",
        "A new column of the nodes, with the name of the file or sheet that each came from.", str,
    )  # fmt: skip
    unknown_ids: str = setting(
        "error", "Edges to unknown ids",
        "For edges to ids that no node has: stop, drop the edges or add the nodes.",
        choices=("error", "drop", "add"),
    )  # fmt: skip
    duplicate_ids: str = setting(
        "error", "Rows with the same id",
        "For rows that share an id: stop, or keep the first or the last.",
        choices=("error", "first", "last"),
    )  # fmt: skip
    decimal: str | None = setting(
        None, "Decimal mark", "The decimal mark, where it is ambiguous.", str, choices=(".", ",")
    )
    date_order: str | None = setting(
        None, "Order of dates", "How to read dates such as 01/02/2024.", str,
        choices=("day-first", "month-first"),
    )  # fmt: skip
    encoding: str | None = setting(
        None, "Text encoding", "The encoding of text files, such as cp1250.", str
    )
    similarity: float | None = setting(
        None, "Similarity threshold",
        "Link similar nodes by the paper's rule, with this threshold between 0 and 1.", float,
    )  # fmt: skip
    neighbours: int | None = setting(
        None, "Neighbours", "Link each node to this many nearest nodes.", int, low=1, high=500_000
    )
    paper_distance: bool = setting(
        False, "Measure distance as the paper does",
        "Measure similarity as the paper does, in the columns' own units and with the sensitive "
        "column. Otherwise it is measured on standardised attributes.",
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.similarity is not None and self.neighbours is not None:
            raise FairGraphError("Give 'similarity' or 'neighbours', but not both.")
        if self.similarity is not None and not 0 < self.similarity < 1:
            raise FairGraphError(f"'similarity' must lie between 0 and 1, not {self.similarity}.")

    @property
    def links_by_similarity(self) -> bool:
        return self.similarity is not None or self.neighbours is not None

    @property
    def of_reading(self) -> dict[str, Any]:
        """The options that say what is read, and not what it means."""
        names = ("encoding", "tables", "swap_tables", "file_column", "node_type")
        return {name: getattr(self, name) for name in names}

    @classmethod
    def chosen(cls, keywords: dict[str, Any], recipe: "LoadOptions") -> "LoadOptions":
        """As `over`, but a keyword that is False also turns off what the recipe turns on."""
        turned_off = {name: False for name, value in keywords.items() if value is False}
        return cls().updated(**keywords).over(recipe).updated(**turned_off)

    def over(self, recipe: "LoadOptions") -> "LoadOptions":
        """The options that a source comes with, overridden by those that are set here."""
        merged: dict[str, Any] = {}
        ignored = recipe.ignore
        if self.label is not None and recipe.label and self.label != recipe.label:
            merged |= {"positive": (), "unlabelled": (), "task": "binary"}
            ignored += (recipe.label,)  # An outcome must not turn into an attribute unasked.
        merged |= {"positive": ()} if self.task != "binary" else {}
        merged |= self.changes()
        typed = {*self.category, *self.number, *self.date}
        for name, columns in {"ignore": ignored, **{k: getattr(recipe, k) for k in TYPES}}.items():
            kept = [column for column in columns if column not in typed]
            merged[name] = tuple(dict.fromkeys([*kept, *getattr(self, name)]))
        return replace(recipe, **merged)

    def arguments(self, base: "LoadOptions | None" = None) -> tuple[str, ...]:
        """The command-line arguments that turn `base`, or the defaults, into these options."""
        arguments: list[str] = []
        for name, value in vars(self).items():
            if value is False or value == getattr(base or LoadOptions, name):
                continue
            if value is True:
                arguments.append(_flag(name))
            elif value is not None or name == "label":
                for each in value if isinstance(value, tuple) else [value or ""]:
                    arguments += [_flag(name), str(each)]
        return tuple(arguments)


def how_to_set(name: str, value: object) -> str:
    """An option as both keyword and flag, for a message.

    >>> how_to_set("unknown_ids", "drop")
    "unknown_ids='drop' (--unknown-ids drop)"
    """
    if value is True:
        return f"{name} ({_flag(name)})"
    text = str(value)
    plain = text.replace("-", "").replace("_", "").replace(".", "").isalnum()
    return f"{name}={value!r} ({_flag(name)} {text if plain else repr(text)})"


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
