"""What every figure shares: colours, safe text and the frame.

No figure sets a background or a text colour (the app's style sheet supplies that), and every colour
here is of middle lightness, so one figure serves light pages, dark pages and paper.
"""

import html
import textwrap
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from plotly.subplots import make_subplots

# The first row is Okabe and Ito's colour-blind-safe set, with its black and yellow swapped for
# middle tones. No larger set is safe, so beyond it the network tells groups apart by shape too.
GROUP_COLOURS = (
    "#1583c7", "#e08a00", "#009e73", "#cc79a7", "#56b4e9", "#c8480c", "#b5ad2b", "#8c6d5a",
    "#12b5b0", "#a35a9c", "#5c8a2a", "#f07f7f", "#4f6d9a", "#c99b62", "#7fbf5a", "#b03a5b",
)  # fmt: skip
BEFORE, AFTER = "#8b929e", "#7f5af0"
NEUTRAL, BIASED = BEFORE, "#dc4660"
CHANCE = "What chance can give"
TOP = 15
"""How many rows of a long table a figure shows."""

_NAME_LENGTH = 28
_NOTE_LENGTH = 58
_SWATCH_LENGTH = 8
_LINE_HEIGHT = 17
_TITLE_HEIGHT = 26
_FONT = {"size": 14, "family": '"Source Sans", system-ui, sans-serif'}
_RULE = "rgba(139,146,158,0.22)"
_AXIS = {
    "automargin": True,
    "gridcolor": _RULE,
    "linecolor": "rgba(139,146,158,0.6)",
    "zeroline": False,
    "fixedrange": True,
    "autotickangles": [0, -40, -90],
    "title_standoff": 8,
    "title_font_size": 14,
}


def plain(text: object) -> str:
    """Users' text, made safe from Plotly's tags, templates and formulas.

    >>> plain("<b>%{x}</b>")
    '&lt;b&gt;%&#123;x}&lt;/b&gt;'
    """
    return html.escape(str(text), quote=False).replace("{", "&#123;").replace("$", "&#36;")


def short(text: object, length: int = _NAME_LENGTH) -> str:
    """A safe name on one line. A long one loses its middle, as names often differ at the end.

    >>> short("monthly repayment in 2019", 16)
    'monthly r…n 2019'
    """
    name = " ".join(str(text).split())
    if len(name) > length:
        tail = 2 * length // 5
        name = f"{name[: length - tail - 1]}…{name[-tail:]}"
    return plain(name)


def pair_name(first: str, second: str) -> str:
    if first == second:
        return f"within {short(first, 22)}"
    return f"{short(first, 16)} – {short(second, 16)}"


def group_colours(names: Iterable[str]) -> dict[str, str]:
    """Each group's colour, given all of a graph's groups in its own order."""
    return dict(zip(names, cycle(GROUP_COLOURS)))


def faded(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*hex_to_rgb(colour), opacity)


def panels(titles: Sequence[str], per_row: int | None = None, **options: Any) -> go.Figure:
    """An empty figure with a panel for each title. `options` go to `make_subplots`."""
    columns = min(per_row or len(titles), len(titles))
    rows = -(-len(titles) // columns)
    options = {"horizontal_spacing": 0.06, "vertical_spacing": 0.36 / rows} | options
    figure = make_subplots(rows, columns, subplot_titles=list(titles), **options)
    return figure.update_annotations(font_size=15, yshift=4)


def name_rows(figure: go.Figure, labels: Sequence[str]) -> None:
    """Label rows 0, 1, … from the top. Numbered rows keep "1" and look-alike names apart."""
    figure.update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=list(labels),
        range=[len(labels) - 0.5, -0.5],
        showgrid=False,
        ticklabelstandoff=6,
    )


def row_bars(values: Iterable[float], hover: Iterable[str], **options: Any) -> go.Bar:
    """Bars for the rows that `name_rows` labels."""
    lengths = np.asarray(values, dtype=float)
    defaults = {"textposition": "outside", "cliponaxis": False, "constraintext": "none"}
    return go.Bar(
        x=lengths,
        y=np.arange(len(lengths)),
        orientation="h",
        hovertext=list(hover),
        hoverinfo="text",
        **defaults | options,
    )


def row_labels(ends: np.ndarray, labels: list[str]) -> go.Scatter:
    """Labels to the right of `ends`, for rows in which something reaches beyond the bar."""
    return go.Scatter(
        x=ends, y=np.arange(len(ends)), text=labels, mode="text", textposition="middle right",
        cliponaxis=False, hoverinfo="skip",
    )  # fmt: skip


def from_zero(values: Any, room: float = 1.2) -> list[float]:
    """An axis range with room for labels beyond the largest value."""
    return [0.0, room * float(np.nanmax(np.asarray(values, dtype=float), initial=0.0)) or 1.0]


def figures(values: Iterable[float], form: str = ".2f") -> list[str]:
    """Numbers as labels, blank where there is none."""
    return ["" if np.isnan(value) else format(value, form) for value in values]


def bias_form(values: Any) -> str:
    """A format with enough decimals for these distances, which some scalings make tiny."""
    largest = from_zero(values, 1.0)[1]
    return f".{max(2, 1 - int(np.floor(np.log10(largest))))}f"


def top_note(shown: int, total: int, what: str) -> str:
    """Says that rows were left out, if any were. `what` is "most biased attributes", say."""
    return f"The {shown} {what} of {total:,}." if shown < total else ""


def name_groups(figure: go.Figure, column: object) -> None:
    """Head the legend with the sensitive column, as its groups may be bare codes."""
    figure.update_layout(
        legend_title={"text": f"{short(column, 20)}:", "font": {"size": 14, "weight": 600}}
    )


def name_once(figure: go.Figure) -> None:
    """Give traces of the same kind, in different panels, one entry in the legend."""
    seen = set()
    for trace in figure.data:
        if trace.name:
            trace.legendgroup = trace.legendgroup or trace.name
            trace.showlegend = trace.legendgroup not in seen
            seen.add(trace.legendgroup)


def finish(figure: go.Figure, height: float, *notes: str) -> go.Figure:
    """Give a figure the common frame: the legend above, and any notes (safe text) below.

    `height` is that of the plot with its axes. The legend and the notes add their own.
    """
    lines = textwrap.wrap(" ".join(filter(None, notes)), _NOTE_LENGTH, break_long_words=False)
    below = _LINE_HEIGHT * len(lines) + 4 if lines else 0
    figure.update_traces(showlegend=False, selector=lambda trace: not trace.name)
    legend = _fit_legend(figure)
    if any(each.yref == "paper" for each in figure.layout.annotations):
        _make_room_for_titles(figure, 1 - _TITLE_HEIGHT / (height - 30))
        height += _TITLE_HEIGHT
    figure.update_layout(
        template=go.layout.Template(layout={"font": _FONT, "xaxis": _AXIS, "yaxis": _AXIS}),
        height=round(height) + 10 + legend + below,
        margin={"l": 8, "r": 16, "t": 40 if legend else 10, "b": 8},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        hovermode="closest",
        hoverlabel_align="left",
        dragmode=False,
        showlegend=legend > 0,
        legend={
            "orientation": "h", "x": 0, "xref": "container", "y": 1, "yref": "container",
            "yanchor": "top", "traceorder": "normal",
            "itemdoubleclick": False,
        },
    )  # fmt: skip
    if lines:
        _add_notes(figure, lines, below / figure.layout.height)
    return figure


def _add_notes(figure: go.Figure, lines: list[str], top: float) -> None:
    """Notes are set as the title, which alone can make room beneath the axes."""
    # Plotly lifts such a title by all but one of its lines, and by one more. This undoes it.
    lift = _LINE_HEIGHT * len(lines) - 4 if len(lines) > 1 else 0
    figure.update_layout(
        title={
            "text": "<br>".join(lines), "font": {"size": 13, "weight": 400},
            "x": 0, "xref": "container", "y": top, "yref": "container", "yanchor": "top",
            "pad": {"l": 8, "t": 2 + lift}, "automargin": True,
        }
    )  # fmt: skip


def _fit_legend(figure: go.Figure) -> int:
    """About how high the legend is. A long one goes below its heading, or it would overflow."""
    names = [html.unescape(each.name) for each in figure.data if each.showlegend is not False]
    heading = figure.layout.legend.title.text or ""
    widths = [len(name) + _SWATCH_LENGTH for name in names]
    if len(heading) + sum(widths) <= _NOTE_LENGTH:
        return 34 if names else 0
    figure.update_layout(legend_title_side="top")
    rows = 1 if sum(widths) <= 1.4 * _NOTE_LENGTH else len(names) * max(widths) / _NOTE_LENGTH
    return 12 + 22 * (min(round(rows), 8) + bool(heading))


def _make_room_for_titles(figure: go.Figure, top: float) -> None:
    """Lower the panels, so that their titles stay clear of a legend however it wraps."""
    figure.for_each_yaxis(lambda axis: axis.update(domain=[top * end for end in axis.domain]))
    for title in figure.select_annotations({"yref": "paper"}):
        title.y *= top


def message(text: str) -> go.Figure:
    """A figure that says why there is nothing to draw."""
    figure = go.Figure().update_xaxes(visible=False).update_yaxes(visible=False)
    figure.add_annotation(
        text=text, showarrow=False, xref="x domain", yref="y domain", x=0.5, y=0.5
    )
    return finish(figure, 70)


def rows_height(rows: int, each: int = 26) -> int:
    return 56 + each * max(rows, 2)
