"""The columns that a drawing program added. A graph coloured by sex would look biased by them."""

import pandas as pd

from fairgraph_core.io.cells import as_text

_COLOUR = r"(?i)#[0-9a-f]{6}([0-9a-f]{2})?|rgba?\([\d., ]+\)"
_LOOKS = {"x", "y", "z", "r", "g", "b", "size", "color", "colour", "vx", "vy", "fx", "fy", "viz"}


def drawing_columns(nodes: pd.DataFrame) -> set[str]:
    """A size or a place counts only beside a colour or a speed, since it may be a real one."""
    looks = {str(name).lower(): str(name) for name in nodes if str(name).lower() in _LOOKS}
    colours = {
        looks[name]
        for name in looks.keys() & {"color", "colour"}
        if as_text(nodes[looks[name]].head(1000)).dropna().str.fullmatch(_COLOUR).all()
    }
    is_placed, is_coloured = {"x", "y"} <= set(looks), colours or {"r", "g", "b"} <= set(looks)
    if (is_coloured and (is_placed or "size" in looks)) or (is_placed and "vx" in looks):
        return set(looks.values())
    return colours | {looks[name] for name in looks.keys() & {"viz"}}
