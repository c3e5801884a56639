"""What sample weights do to the graph itself: at most, mask the strongest proxies."""

from dataclasses import dataclass

from fairgraph_core.mitigation import masking
from fairgraph_core.mitigation.task import Changes, Task
from fairgraph_core.mitigation.weights.settings import WeightsSettings


@dataclass(frozen=True)
class WeightsPlan:
    task: Task

    def serves(self, method: WeightsSettings) -> bool:
        return True

    def changes(self, method: WeightsSettings) -> Changes:
        task = self.task
        masked = masking.first_in_line(task, masking.by_strength(task), method.masked)
        return Changes(
            attributes=task.attributes.drop(columns=masked),
            causes=masking.causes(task, masked),
        )
