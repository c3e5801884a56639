"""The fitted state of a repair, as it is saved. It holds numbers and names, and no code."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from fairgraph_core.bias.groups import MeasuredGroups
from fairgraph_core.graph.encoding import Encoder
from fairgraph_core.mitigation.newcomers.joint_map import JointMap
from fairgraph_core.mitigation.newcomers.values import ValueMap


@dataclass(frozen=True, eq=False)
class Repair:
    """What repairing new people needs, beside the graph before and after debiasing.

    Attributes:
        groups: The groups that it was fitted on.
        values: The map of the values, if any were repaired.
    """

    groups: tuple[str, ...]
    values: ValueMap | None = None

    def measured(self, groups: pd.Series) -> MeasuredGroups:
        """Some people's groups, in which any that it was not fitted on counts as unknown."""
        codes = groups.cat.set_categories(self.groups).cat.codes.to_numpy(dtype=np.int32)
        members = [np.flatnonzero(codes == code) for code in range(len(self.groups))]
        others = groups.cat.categories.difference(self.groups).tolist()
        return MeasuredGroups(list(self.groups), codes, members, others)

    def to_parts(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """A description that JSON can hold, and a table of numbers."""
        if (values := self.values) is None:
            return {"groups": list(self.groups)}, pd.DataFrame({"number": []})
        arrays = list(values.marks.values())
        if values.joint is not None:
            arrays += [getattr(values.joint, each.name) for each in fields(JointMap)]
        about = {
            "groups": list(self.groups),
            "strength": values.strength,
            "encoder": values.encoder and values.encoder.to_json(),
            "guided": list(values.marks),
            "shapes": [list(array.shape) for array in arrays],
        }
        numbers = np.concatenate([np.empty(0, dtype=np.float32), *map(np.ravel, arrays)])
        return about, pd.DataFrame({"number": numbers})

    @classmethod
    def from_parts(cls, about: dict[str, Any], table: pd.DataFrame) -> "Repair":
        groups = tuple(about["groups"])
        if "shapes" not in about:
            return cls(groups)
        if about["encoder"] is None:
            return cls(groups, ValueMap(about["strength"], None, None, {}))
        ends = np.cumsum([np.prod(shape) for shape in about["shapes"]])
        parts = np.split(table["number"].to_numpy(), ends[:-1])
        arrays = [part.reshape(shape) for part, shape in zip(parts, about["shapes"], strict=True)]
        marks = dict(zip(about["guided"], arrays, strict=False))
        encoder, joint = Encoder.from_json(about["encoder"]), JointMap(*arrays[len(marks) :])
        return cls(groups, ValueMap(about["strength"], encoder, joint, marks))
