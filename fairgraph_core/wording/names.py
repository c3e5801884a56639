"""What readers call the models, the measures and the people who are scored."""

from fairgraph_core.graph import BINARY, CLASSES, SCORE
from fairgraph_core.metrics.policy import APPLIED, DEBIASED, GIVEN, RAW

BACKBONES = {"gcn": "GCN", "sage": "GraphSAGE", "gin": "GIN", "mlp": "MLP", "gat": "GAT"}
"""The built-in backbones, with the names that readers see."""

BASELINES = {
    "sensitive": "Sensitive column given",
    "means": "Group means removed",
    "fairgnn": "FairGNN",
    "nifty": "NIFTY",
}
"""The baselines, with the names that they have as variants."""

YOUR_MODEL = "Your model"

SERVINGS = {
    DEBIASED: "the people in this graph",
    APPLIED: "new people passed through the repair",
    RAW: "new people, without using their group",
    GIVEN: "the people who were scored",
}
"""Who is scored under each way of serving."""

MEASURE_NAMES = {"sp": "ΔSP", "eo": "ΔEO", "odds": "the odds gap", "ratio": "the impact ratio"}

LEADING = {
    BINARY: {"delta_sp": "ΔSP", "delta_eo": "ΔEO", "auc": "AUC"},
    CLASSES: {"delta_sp": "ΔSP", "delta_eo": "ΔEO", "auc": "AUC"},
    SCORE: {"score_distance": "W₁", "error_gap": "the gap in mean error", "r2": "R²"},
}
"""For each task, the two gaps and the measure of quality that a verdict rests on."""


def model_name(variant: str, backbone: str) -> str:
    """A model's name for readers.

    >>> model_name("EDITS", "sage")
    'GraphSAGE (EDITS)'
    """
    return f"{BACKBONES.get(backbone, backbone)} ({variant})"
