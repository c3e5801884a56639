"""How much German's published figures owe to one split: `python -m benchmarks.paper_split`.

A one-layer GCN of stock layers is trained on the original graph, under the paper's protocol.
"""

import random

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch_geometric.nn import SGConv

import fairgraph_core as fg
from benchmarks.timing import print_table

AUTHORS_SPLIT = 20
TRAINING_LABELS_PER_CLASS = 50


def split(labels: np.ndarray, seed: int) -> tuple[list[int], list[int], list[int]]:
    shuffler = random.Random(seed)
    training, validation, test = [], [], []
    for label in (0, 1):
        nodes = np.flatnonzero(labels == label).tolist()
        shuffler.shuffle(nodes)
        quarter = len(nodes) // 4
        training += nodes[:TRAINING_LABELS_PER_CLASS]
        validation += nodes[2 * quarter : 3 * quarter]
        test += nodes[3 * quarter :]
    return training, validation, test


def auc_and_gap(graph: fg.AttributedGraph, split_seed: int, seed: int) -> tuple[float, float]:
    data, labels = graph.to_pyg(), torch.tensor(graph.label_codes, dtype=torch.float32)
    training, validation, test = split(graph.label_codes, split_seed)
    torch.manual_seed(seed)
    layer, head = SGConv(data.num_features, 16, cached=True), torch.nn.Linear(16, 1)
    optimiser = torch.optim.Adam([*layer.parameters(), *head.parameters()], weight_decay=1e-5)
    epochs = []
    for _ in range(1000):
        optimiser.zero_grad()
        scores = head(layer(data.x, data.edge_index))[:, 0]
        losses = cross_entropy(scores, labels, reduction="none")
        losses[training].mean().backward()
        optimiser.step()
        epochs.append((losses[validation].mean().item(), scores[test].detach().numpy()))
    _, scores = min(epochs, key=lambda epoch: epoch[0])
    first, second = ((scores[graph.group_codes[test] == group] > 0).mean() for group in (0, 1))
    return roc_auc_score(labels[test], scores), abs(first - second)


def main() -> None:
    graph = fg.load("german", keep_sensitive=True)
    runs = {
        "The authors' split, 10 seeds": [(AUTHORS_SPLIT, seed) for seed in range(10)],
        "10 other splits": [(seed, seed) for seed in range(10)],
    }
    rows = []
    for name, seeds in runs.items():
        figures = 100 * np.array([auc_and_gap(graph, *pair) for pair in seeds]).T
        spans = [f"{each.mean():.1f} ({each.min():.1f} to {each.max():.1f})" for each in figures]
        rows.append({"Split": name} | dict(zip(["AUC", "ΔSP"], spans, strict=True)))
    print_table("German before debiasing: mean (range)", rows)


if __name__ == "__main__":
    main()
