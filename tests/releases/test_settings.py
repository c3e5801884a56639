"""Every setting of 1.0.0, with its default, its range and its flag."""

import pytest

import fairgraph_core as fg
from fairgraph_core.cli import main

# A number's default, lowest and highest value. Otherwise the default, then the other values.
BOTH_METHODS = {
    "attribute_module": (True, False),
    "structure_module": (True, False),
    "remove_only": (False, True),
    "candidates": (10, 1, 50),
}
SETTINGS = {
    "AuditSettings": {
        "hops": (2, 1, 8),
        "alpha": (0.5, 0, 1),
        "decay": (0.9, 0, 1),
        "scaling": ("standard", "minmax", "l2"),
        "self_loops": (False, True),
        "min_group_size": (10, 2, 1000),
        "shuffles": (128, 32, 1024),
        "beta": (None, (0.6, 0.4)),
    },
    "Edits": {
        **BOTH_METHODS,
        "edge_budget": (0.2, 0, 1),
        "masked": ("auto", 0, 10_000),
        "threshold": ("auto", 0, 1),
        "epochs": (50, 1, 2000),
        "hops": (2, 1, 8),
        "alpha": (0.5, 0, 1),
        "attribute_fidelity": (0.5, 0, 10),
        "attribute_sparsity": (0.01, 0, 10),
        "edge_fidelity": (0.2, 0, 10),
        "edge_sparsity": (0.01, 0, 10),
        "learning_rate": (0.1, 0.001, 1),
        "critic_learning_rate": (0.003, 0.0001, 0.1),
        "clip": (0.02, 0.001, 1),
        "critic_width": (8, 2, 64),
        "critic_nodes": (4096, 100, 2_000_000),
        "probe": (0.1, 0, 10),
    },
    "Transport": {
        **BOTH_METHODS,
        "edge_budget": (0.1, 0, 1),
        "strength": (1.0, 0, 1),
        "skip_unbiased": (True, False),
        "repair_rounds": (10, 0, 200),
        "directions": (16, 4, 256),
    },
    "TrainingProtocol": {
        "folds": (5, 3, 20),
        "epochs": (200, 1, 5000),
        "patience": (40, 1, 5000),
        "layers": (2, 1, 2),
        "hidden": (16, 1, 256),
        "learning_rate": (0.01, 1e-5, 1),
        "weight_decay": (0.0005, 0, 1),
        "balance_classes": (True, False),
        "training_labels": ("auto", 2, 10_000_000),
        "original_sees_groups": (False, True),
        "fused": (True, False),
        "fairgnn_covariance": (10.0, 0, 1000),
        "fairgnn_adversary": (1.0, 0, 100),
        "nifty_agreement": (0.5, 0, 0.95),
        "nifty_perturbation": (0.1, 0, 0.9),
    },
}
EACH_SETTING = [(owner, name) for owner, settings in SETTINGS.items() for name in settings]

FLAG_PREFIXES = [
    ("audit", "AuditSettings", ""),
    ("debias", "AuditSettings", "audit-"),
    ("debias", "Edits", ""),
    ("debias", "Transport", ""),
    ("debias", "TrainingProtocol", "train-"),
    ("tune", "AuditSettings", "audit-"),
    ("tune", "Edits", ""),
    ("tune", "Transport", ""),
]


@pytest.mark.parametrize(("owner", "name"), EACH_SETTING)
def test_a_setting_keeps_its_default_and_takes_its_whole_range(owner, name):
    settings, values = getattr(fg, owner), SETTINGS[owner][name]
    assert getattr(settings(), name) == values[0]
    for value in values:
        assert getattr(settings(**{name: value}), name) == value
    with pytest.raises(fg.FairGraphError):
        settings(**{name: -1})


@pytest.mark.parametrize(("command", "owner", "prefix"), FLAG_PREFIXES)
def test_each_setting_is_still_a_flag(command, owner, prefix):
    flags = []
    for name, (default, *_) in SETTINGS[owner].items():
        flag = prefix + name.replace("_", "-")
        flags += [f"--{flag}", f"--no-{flag}"] if isinstance(default, bool) else [f"--{flag}=1"]
    # An unknown flag is refused even beside --help.
    assert main([command, "--help", *flags]) == 0
