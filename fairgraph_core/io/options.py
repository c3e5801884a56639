"""The choices that turn tables into a graph, shared by the library, command line and app."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from fairgraph_core._utils.words import quote_all
from fairgraph_core.errors import FairGraphError, unknown_name

ROW_NUMBERS = ("row-from-0", "row-from-1")
"""Values of `id` for edges that refer to nodes by their place in the table."""
KINDS = ("number", "date", "category")
"""The types of column. Each is also the option that gives columns that type."""


def _option(default: Any, help: str, choices: tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"help": help, "choices": choices})


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """The roles of columns, and how to read them.

    Each field is a keyword of `load` and, with dashes, a flag. Its metadata holds `help` and
    `choices`. A field whose default is `()` takes one value or several.

    >>> LoadOptions(sensitive=["gender", "age<25"], keep_sensitive=True).arguments()
    ('--sensitive', 'gender', '--sensitive', 'age<25', '--keep-sensitive')
    """

    id: str | None = _option(
        None, "The column of node ids, or row-from-0 or row-from-1. Guessed if not given."
    )
    sensitive: tuple[str, ...] = _option(
        (), "The column of groups, or a number cut in two, such as 'age<25'. Several are crossed."
    )
    label: str | None = _option(None, "The column to predict. Only comparing needs one.")
    positive: tuple[str, ...] = _option(
        (), "The label's values that count as positive, or a threshold such as '>=1'."
    )
    unlabelled: tuple[str, ...] = _option((), "Values of the label that mean 'not known'.")
    ignore: tuple[str, ...] = _option((), "Columns to leave out.")
    missing: tuple[str, ...] = _option((), "Values that mean 'missing', such as NA or -999.")
    keep_sensitive: bool = _option(False, "Keep the sensitive columns among the attributes.")
    category: tuple[str, ...] = _option((), "Columns to keep and read as categories.")
    number: tuple[str, ...] = _option((), "Columns to keep and read as numbers.")
    date: tuple[str, ...] = _option((), "Columns to keep and read as dates.")
    edge_source: str | None = _option(None, "The edge table's column with one end of each edge.")
    edge_target: str | None = _option(None, "The edge table's column with the other end.")
    unknown_ids: str = _option(
        "error", "For edges to ids that no node has: stop, drop the edges or add the nodes.",
        ("error", "drop", "add"),
    )  # fmt: skip
    duplicate_ids: str = _option(
        "error", "For rows that share an id: stop, or keep the first or the last.",
        ("error", "first", "last"),
    )  # fmt: skip
    decimal: str | None = _option(None, "The decimal mark, where it is ambiguous.", (".", ","))
    date_order: str | None = _option(
        None, "How to read dates such as 01/02/2024.", ("day-first", "month-first")
    )
    encoding: str | None = _option(None, "The encoding of text files, such as cp1250.")
    similarity: float | None = _option(
        None, "Link similar nodes by the paper's rule, with this threshold between 0 and 1."
    )
    neighbours: int | None = _option(None, "Link each node to this many nearest nodes.")
    paper_distance: bool = _option(
        False,
        "Measure similarity as the paper does, in the columns' own units and with the sensitive "
        "column. Otherwise it is measured on standardised attributes.",
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if option.default == ():
                object.__setattr__(self, option.name, _as_texts(value))
            elif (choices := option.metadata["choices"]) and value not in (
                *choices,
                option.default,
            ):
                raise FairGraphError(
                    f"'{option.name}' must be one of {quote_all(choices)}, not {value!r}."
                )
            elif option.type == str | None and value is not None:
                object.__setattr__(self, option.name, str(value))
        self._check_similarity()

    def _check_similarity(self) -> None:
        threshold, count = self.similarity, self.neighbours
        if threshold is not None and count is not None:
            raise FairGraphError("Give 'similarity' or 'neighbours', but not both.")
        if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold < 1):
            raise FairGraphError(f"'similarity' must lie between 0 and 1, not {threshold!r}.")
        if count is not None and not (isinstance(count, Integral) and count >= 1):
            raise FairGraphError(f"'neighbours' must be a whole number from 1, not {count!r}.")

    @property
    def links_by_similarity(self) -> bool:
        return self.similarity is not None or self.neighbours is not None

    def updated(self, **changes: Any) -> Self:
        """A copy with some options changed."""
        names = [option.name for option in fields(self)]
        for name in changes:
            if name not in names:
                raise unknown_name("option", name, names)
        return replace(self, **changes)

    def changes(self, base: "LoadOptions | None" = None) -> dict[str, Any]:
        """The options that differ from `base`, or from the defaults."""
        before = vars(base or LoadOptions())
        return {name: value for name, value in vars(self).items() if value != before[name]}

    def over(self, recipe: "LoadOptions") -> "LoadOptions":
        """The options that a source comes with, overridden by those that are set here."""
        merged: dict[str, Any] = {}
        ignored = recipe.ignore
        if self.label is not None and recipe.label and self.label != recipe.label:
            merged |= {"positive": (), "unlabelled": ()}
            ignored += (recipe.label,)  # An outcome must not turn into an attribute unasked.
        merged |= self.changes()
        typed = {*self.category, *self.number, *self.date}
        for name, columns in {"ignore": ignored, **{k: getattr(recipe, k) for k in KINDS}}.items():
            kept = [column for column in columns if column not in typed]
            merged[name] = tuple(dict.fromkeys([*kept, *getattr(self, name)]))
        return replace(recipe, **merged)

    def arguments(self, base: "LoadOptions | None" = None) -> tuple[str, ...]:
        """The command-line arguments that turn `base`, or the defaults, into these options."""
        return tuple(_arguments(self.changes(base)))


def how_to_set(name: str, value: object) -> str:
    """An option as both keyword and flag, for a message.

    >>> how_to_set("unknown_ids", "drop")
    "unknown_ids='drop' (--unknown-ids drop)"
    """
    text = str(value)
    plain = text.replace("-", "").replace("_", "").replace(".", "").isalnum()
    return f"{name}={value!r} ({_flag(name)} {text if plain else repr(text)})"


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _arguments(changes: Mapping[str, Any]) -> Iterable[str]:
    for name, value in changes.items():
        if value is True:
            yield _flag(name)
        elif name == "label" and value is None:
            yield from (_flag(name), "")
        elif value is not False:
            for each in _as_texts(value):
                yield from (_flag(name), each)


def _as_texts(value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(str(each) for each in (value if several else [value]))
