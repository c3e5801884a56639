"""What readers call the models."""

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


def model_name(variant: str, backbone: str) -> str:
    """A model's name for readers.

    >>> model_name("EDITS", "sage")
    'GraphSAGE (EDITS)'
    """
    return f"{BACKBONES.get(backbone, backbone)} ({variant})"
