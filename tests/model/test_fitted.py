import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

import fairgraph_core as fg
from fairgraph_core.graph.interop import node_table
from fairgraph_core.reporting.output.outputs import newcomer_files

QUICK = fg.TrainingProtocol(epochs=15, learning_rate=0.05)
BACKBONES = ["gcn", "sage", "gin", "mlp", "gat"]


def source(count=300, seed=0, first=0):
    rng = np.random.default_rng(seed)
    sex, ids = rng.choice(["women", "men"], count), [f"p{first + at}" for at in range(count)]
    income = rng.normal(3000 + 800 * (sex == "men"), 900).round()
    nodes = pd.DataFrame(
        {
            "id": ids,
            "sex": sex,
            "income": np.where(rng.random(count) < 0.05, np.nan, income),
            "town": rng.choice(["north", "south", "east"], count),
            "owner": rng.choice(["yes", "no"], count),
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(900, size=count), "D"),
            "ok": income + rng.normal(0, 500, count) > 3600,
            "band": np.digitize(income, [3000, 3800]),
            "spend": income / 3 + rng.normal(0, 50, count),
        }
    )
    ends = (
        rng.choice(ids, 2 * count),
        [f"p{at}" for at in rng.integers(first + count, size=2 * count)],
    )
    edges = pd.DataFrame(
        {"source": ends[0], "target": ends[1], "amount": rng.integers(1, 9, 2 * count)}
    )
    return nodes, edges[edges["source"] != edges["target"]]


def load(label="ok", **options):
    ignored = [each for each in ("ok", "band", "spend") if each != label]
    return fg.from_pandas(*source(), sensitive="sex", label=label, ignore=ignored, **options)


NEW, LINKS = source(40, 1, first=300)
RICH = {"edge_weight": "amount", "directed": True}


def by_stock_layers(model, data):
    weights = [] if data.edge_weight is None else [data.edge_weight]
    return model.to_pyg()(data.x, data.edge_index, *weights).numpy()


@pytest.mark.parametrize("options", [{}, RICH], ids=["plain", "weighted"])
@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_model_is_the_same_saved_as_stock_layers_and_in_any_company(backbone, options):
    model = fg.train(load(**options), backbone, protocol=QUICK)
    decided = model.predict(NEW, LINKS)
    assert decided.index.tolist() == NEW["id"].tolist() and decided["score"].std() > 0.01
    assert decided["decision"].equals(decided["score"] >= 0.5)
    stock = by_stock_layers(model, model.data(NEW, LINKS))
    np.testing.assert_allclose(stock[300:], decided["score"], atol=1e-5)
    assert all(type(each).__module__.startswith("torch") for each in model.to_pyg().children())

    opened = fg.Run.open(fg.Run.of_model(model).to_bytes()).model
    pd.testing.assert_frame_equal(opened.predict(NEW, LINKS), decided, check_exact=True)
    strangers = source(500, 2, first=1000)[0].assign(income=1e5)
    crowd = pd.concat([strangers, NEW]).iloc[::-1, ::-1]
    among_others = model.predict(crowd, LINKS.iloc[::-1]).loc[decided.index]
    pd.testing.assert_frame_equal(among_others, decided, rtol=0, atol=1e-9)


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize(("label", "task"), [("band", "classes"), ("spend", "score")])
def test_classes_and_scores_are_predicted(label, task, layers):
    graph = load(label, task=task, **RICH)
    model = fg.train(graph, "sage", protocol=QUICK.updated(layers=layers, epochs=60))
    decided, stock = model.predict(), by_stock_layers(model, graph.to_pyg())
    if task == "classes":
        assert (decided["decision"].to_numpy() == graph.labels).mean() > 0.8
        np.testing.assert_allclose(stock, decided.filter(like="score_"), atol=1e-5)
    else:
        assert np.corrcoef(decided["score"], graph.labels)[0, 1] > 0.9
        np.testing.assert_allclose(stock, decided["score"], rtol=1e-5)


def test_only_people_are_decided_on():
    graph = fg.load("payments")
    model = fg.train(graph, protocol=QUICK)
    assert model.predict().index.equals(graph.ids[graph.is_person])
    kinds = graph.kinds[graph.is_person].head(3)
    new = (
        node_table(graph)
        .loc[kinds.index]
        .assign(**{graph.ids.name: list("abc"), kinds.name: kinds})
    )
    assert model.predict(new).index.tolist() == list("abc")


def test_the_group_is_read_only_if_it_is_needed():
    graph = load()
    masked = fg.train(fg.debias(graph, "weights", mask=["town"]), protocol=QUICK)
    decided = masked.predict(NEW, LINKS)
    assert not masked.needs_group
    for other in (NEW.drop(columns=["sex", "town"]), NEW.assign(sex="men"), NEW.assign(sex=7)):
        pd.testing.assert_frame_equal(masked.predict(other, LINKS), decided, check_exact=True)
    repaired = fg.debias(graph, "transport")
    for model in (fg.train(each, protocol=QUICK) for each in (repaired, load(keep_sensitive=True))):
        assert model.needs_group
        with pytest.raises(fg.FairGraphError, match="'sex'"):
            model.predict(NEW.drop(columns="sex"), LINKS)
    assert not fg.train(repaired, policy=fg.Policy(serve="raw"), protocol=QUICK).needs_group


@pytest.mark.parametrize(
    ("changed", "named"),
    [
        (NEW.drop(columns="income"), "'income'"),
        (NEW.assign(town="west"), "'town'.*'west'"),
        (NEW.assign(income="12 kg"), "'income'"),
        (NEW.assign(id="p1"), "id"),
    ],
)
def test_people_who_cannot_be_read_as_the_source_was_are_refused(changed, named):
    with pytest.raises(fg.FairGraphError, match=named):
        fg.train(load(), "mlp", protocol=QUICK).predict(changed)


def test_a_later_batch_may_link_to_an_earlier_one():
    result = fg.debias(load(**RICH), "transport")
    model, (later, theirs) = fg.train(result, protocol=QUICK), source(30, 3, first=340)
    with pytest.raises(fg.FairGraphError, match="unknown id"):
        model.predict(later, theirs)
    together = model.predict(pd.concat([NEW, later]), pd.concat([LINKS, theirs]))
    pd.testing.assert_frame_equal(model.predict(later, theirs, after=[(NEW, LINKS)]), together[40:])
    assert result.apply(later, theirs, after=[(NEW, LINKS)]).node_count == 370


def test_the_exported_files_score_rows_without_fairgraph(tmp_path):
    models = {each: fg.train(load(**RICH), each, protocol=QUICK) for each in BACKBONES}
    for name, model in models.items():
        model.export(tmp_path / name)
    source()[0].to_csv(tmp_path / "people.csv", index=False)
    data = models["gcn"].data()
    torch.save([data.edge_index, data.edge_weight], tmp_path / "edges.pt")
    script = """
import csv, sys, torch
sys.modules["fairgraph_core"] = None
sys.path.insert(0, "gcn")
from model import encode, load
for name in sys.argv[1:]:
    module, saved = load(f"{name}/model.pt")
    x = encode(saved, csv.DictReader(open("people.csv")))
    torch.save(module(x, *torch.load("edges.pt")), f"{name}.pt")
"""
    subprocess.run([sys.executable, "-c", script, *models], cwd=tmp_path, check=True)
    for name, model in models.items():
        scores = torch.load(tmp_path / f"{name}.pt")
        np.testing.assert_allclose(scores, model.predict()["score"], atol=1e-5)
    with pytest.raises(fg.FairGraphError, match="left alone"):
        model.export(tmp_path / "gcn")


@pytest.mark.parametrize("serve", ["debiased", "raw"])
def test_a_comparison_on_one_split_hands_over_the_model_that_it_checked(serve):
    graph, part = load(), np.arange(300) % 4
    split, result = fg.Split(part < 2, part == 2, part == 3), fg.debias(graph, "weights")
    found = fg.compare(graph, result, backbones="gin", split=split, serve=serve, protocol=QUICK)
    for comparison in (found, found.at(share=0.2)):
        model = fg.Run.open(fg.Run(graph, result, comparison).to_bytes()).model
        decided = model.predict()[split.test]
        np.testing.assert_array_equal(decided["score"], found.scores[result.name, "gin"])
        assert decided["decision"].mean() == comparison.table["share_positive"].iloc[1]
    assert fg.Run(graph, result, fg.compare(graph, result, protocol=QUICK)).model is None


def test_exported_weights_balance_the_classes():
    graph = load("spend", positive=">1300")
    data = fg.debias(graph, fg.Weights(tilt=1.0)).to_pyg()
    assert graph.label_codes.mean() < 0.4
    assert data.sample_weights[data.y == 1].sum() == pytest.approx(150, abs=1e-3)


def test_your_own_training_is_measured_on_the_x_that_is_exported():
    plain, seen = fg.social_graph(300, attribute_bias=1.0).to_pyg(), []
    data = Data(x=1000 + 50 * plain.x, edge_index=plain.edge_index, y=plain.y, sens=plain.sens)
    graph = fg.from_pyg(data)
    result = fg.debias(graph, masked=2, epochs=5)
    fg.compare(
        graph, result, fit=lambda given: seen.append(given) or (lambda of: of.x[:, 2] > 1000)
    )
    assert seen[0].x.equal(data.x) and seen[-1].x.equal(result.to_pyg(like=data).x)


def test_like_keeps_the_weights_of_new_and_repeated_edges_and_fills_a_blank():
    x = torch.tensor(np.random.default_rng(0).normal(size=(40, 2)), dtype=torch.float32)
    data = Data(
        x=x,
        edge_index=torch.tensor([[0, 0, 1], [1, 1, 2]]),
        edge_weight=torch.tensor([2.0, 3.0, 7.0]),
        sens=torch.arange(40) % 2,
        y=torch.arange(40) // 20,
    )
    graph = fg.from_pyg(data, edge_weight="edge_weight", directed=True)
    new = graph.attributes.head(1).assign(id=[40])
    new.iloc[0, 0] = np.nan
    edges = pd.DataFrame({"source": [40], "target": [3], "edge_weight": [11.0]})
    grown = fg.debias(graph, fg.Weights(tilt=0)).apply(new, edges)
    found = grown.to_pyg(like=data)
    assert found.edge_weight.tolist() == [5, 7, 11] and found.x.isfinite().all()
    with_matrix = grown.to_pyg(like=data.clone().update({"adj_t": torch.zeros(1)}))
    assert with_matrix.adj_t.to_dense()[[1, 2, 3], [0, 1, 40]].tolist() == [5, 7, 11]


def test_training_reads_no_test_label():
    graph = load()
    model = fg.train(graph, protocol=QUICK)
    hidden = replace(graph, labels=graph.labels.where(~model.split.test))
    again = fg.train(hidden, split=model.split, protocol=QUICK)
    pd.testing.assert_frame_equal(again.predict(), model.predict(), check_exact=True)


@pytest.mark.parametrize("format", ["csv", "graphml"])
def test_an_exported_graph_that_is_loaded_again_keeps_its_scales(format, tmp_path):
    result = fg.debias(load(), fg.Weights(tilt=0))
    grown = result.apply(NEW.assign(income=90_000.0), LINKS)
    for name, content in newcomer_files(result, grown, format).items():
        (tmp_path / name).write_bytes(content)
    again = fg.load(tmp_path if format == "csv" else tmp_path / "graph.graphml")
    torch.testing.assert_close(again.to_pyg().x[:300], result.to_pyg().x)
