"""An audit's readings as tables, by attribute and by pair of groups."""

import numpy as np
import pandas as pd

from fairgraph_core.bias.measure import Measurements
from fairgraph_core.bias.noise import Grade, Readings

HIDDEN_FROM = 2
"""Values hide a bias if they miss it, or if it is this many times as large in another form."""
NOTHING_HIDDEN = {"hidden_in": "", "hidden_bias": 0.0, "hidden_floor": 0.0, "close": False}


def attribute_grades(measured: Measurements) -> np.ndarray:
    """Each attribute's best `Grade`, in its values, ranks or blanks and for any pair."""
    forms = measured.attribute.by_attribute, measured.ranks, measured.blanks
    return np.max([form.grades.max(axis=0) for form in forms], axis=0)


def by_pair(pair_names: np.ndarray, **kinds: Readings) -> pd.DataFrame:
    table = pd.DataFrame(pair_names, columns=["first", "second"])
    for kind, readings in kinds.items():
        table[f"{kind}_bias"] = readings.value
        table[f"{kind}_floor"] = readings.floor
        table[f"{kind}_flagged"] = readings.above
    return table


def by_attribute(names: pd.Index, measured: Measurements, pair_names: np.ndarray) -> pd.DataFrame:
    values, structural = measured.attribute.by_attribute, measured.structural.by_attribute
    hidden, hidden_pair = _hidden(measured)
    only_hidden = (hidden["hidden_in"] != "") & ~values.above.any(axis=0)
    shown = {
        "attribute": (values, np.where(only_hidden, hidden_pair, values.worst_pair)),
        "structural": (structural, structural.worst_pair),
    }
    table, each = {"name": names}, np.arange(len(names))
    for kind, (readings, pair) in shown.items():
        table[f"{kind}_bias"] = readings.value[pair, each]
        table[f"{kind}_floor"] = readings.floor[pair, each]
        table[f"{kind}_flagged"] = readings.above[pair, each]
        table[f"{kind}_first"], table[f"{kind}_second"] = pair_names[pair].T
    table["attribute_flagged"] |= only_hidden
    table["hop_0"] = table["attribute_bias"]
    for hop, distances in enumerate(measured.by_hop, start=1):
        table[f"hop_{hop}"] = structural.of_worst_pair(distances)
    close = np.isin(attribute_grades(measured), (Grade.NEARLY, Grade.BARELY))
    size = np.maximum(table["attribute_bias"], hidden["hidden_bias"])
    ranking = np.lexsort((-size, ~table["attribute_flagged"]))
    return pd.DataFrame(table | hidden | {"close": close}).take(ranking).reset_index(drop=True)


def _hidden(measured: Measurements) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The columns for what each attribute's values hide, and the pair of groups that it is for."""
    values = measured.attribute.by_attribute
    to_beat = HIDDEN_FROM * values.worst * values.above.any(axis=0)
    form, bias, floor, pair = (np.full(len(to_beat), each) for each in ("", 0.0, 0.0, 0))
    for name, readings in {"ranks": measured.ranks, "blanks": measured.blanks}.items():
        shows = readings.above.any(axis=0) & (readings.worst > np.maximum(to_beat, bias))
        form, bias = np.where(shows, name, form), np.where(shows, readings.worst, bias)
        floor = np.where(shows, readings.of_worst_pair(readings.floor), floor)
        pair = np.where(shows, readings.worst_pair, pair)
    return {"hidden_in": form, "hidden_bias": bias, "hidden_floor": floor}, pair
