"""The library as 1.0.0 published it. Later releases may add to it, but take nothing away."""

import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

import fairgraph_core as fg

NAMES = """AttributedGraph Audit AuditSettings Comparison Edits FairGraphError Frontier Result Run
    TrainingProtocol Transport ablate audit compare debias from_networkx from_pandas from_pyg load
    social_graph tune"""

# Each lambda only spells out a signature. The settings classes are in test_settings.py.
ANY_DEFAULT = object()
# fmt: off
SIGNATURES = {
    "load": lambda source, edges=None, *, progress=None, **options: ...,
    "from_pandas": lambda nodes, edges=None, *, progress=None, **options: ...,
    "from_networkx": lambda network, *, progress=None, **options: ...,
    "from_pyg": lambda data, *, sensitive=None, label=None, names=None, progress=None,
        **options: ...,
    "social_graph": lambda nodes=1000, *, seed=0, **dials: ...,
    "audit": lambda graph, settings=None, *, seed=0, progress=None, **changes: ...,
    "debias": lambda graph, method="edits", *, seed=0, keep=(), mask=(), audit_settings=None,
        device="auto", progress=None, **settings: ...,
    "compare": lambda graph, *results, backbones=("gcn", "sage", "gin"), baselines=(),
        protocol="default", seed=0, device="auto", progress=None: ...,
    "tune": lambda graph, method="edits", *, seed=0, keep=(), mask=(), audit_settings=None,
        executor=None, device="auto", progress=None: ...,
    "ablate": lambda result, *, backbones=("gcn",), comparison=None, device="auto",
        progress=None: ...,
    "AttributedGraph": lambda *, ids, attributes, adjacency, groups, labels=None,
        targets=ANY_DEFAULT, notices=(), name="graph", description="", source=(): ...,
    "AttributedGraph.to_networkx": lambda self: ...,
    "AttributedGraph.to_pyg": lambda self: ...,
    "Audit": lambda *, settings, seed, attribute_bias, attribute_floor, attribute_pair,
        structural_bias, structural_floor, structural_pair, created_bias, created_floor,
        edges_create_bias, edges_keep_bias, attributes, pairs, groups, mixing, missing,
        segregation, attribute_auc, structural_auc, findings: ...,
    "Result": lambda *, original, graph, method, seed, keep, mask, before, after, attributes,
        history, chosen, notes: ...,
    "Result.to_pyg": lambda self, weighted=False: ...,
    "Comparison": lambda *, scores, labels, groups, group_names, label_name, class_names,
        fingerprints=ANY_DEFAULT, custom_backbones=(), remarks=(), protocol=ANY_DEFAULT, seed=0,
        threshold=0.5, share=None: ...,
    "Comparison.at": lambda self, threshold=None, *, share=None: ...,
    "Frontier": lambda table, methods: ...,
    "Run": lambda graph, result, comparison=None, *, history=(), restored=None, second_columns=(),
        versions=ANY_DEFAULT: ...,
    "Run.decide": lambda self, attribute, choice, note="": ...,
    "Run.rerun": lambda self, *, device="auto", progress=None: ...,
    "Run.sign": lambda self, name, *, approve=True, note="": ...,
    "Run.check_second_column": lambda self, column, *, progress=None: ...,
    "Run.check_restoring": lambda self, *, device="auto", progress=None: ...,
    "Run.with_result": lambda self, result, comparison=None: ...,
    "Run.with_comparison": lambda self, comparison: ...,
    "Run.save": lambda self, path: ...,
    "Run.to_bytes": lambda self: ...,
    "Run.open": lambda source: ...,
    "Run.report": lambda self, path=None: ...,
}
# fmt: on

MEMBERS = {
    "graph": "ids attributes adjacency groups labels notices description to_pyg to_networkx",
    "audit": """verdict headline attribute_bias structural_bias attribute_floor structural_floor
        attributes pairs findings""",
    "result": """graph masked repaired attributes added_edges removed_edges value_changes before
        after notes to_pyg""",
    "comparison": "table changes rates headlines warnings notes at",
    "frontier": "table best",
    "ablation": "table results comparison",
    "run": """graph result comparison history restored second_columns versions decisions keep mask
        pending sign_off status settings fingerprint""",
    "step": "fraction message figures",
}

BIASES = """attribute_bias attribute_floor attribute_flagged structural_bias structural_floor
    structural_flagged"""
METRICS = """auc f1 balanced_accuracy accuracy delta_sp delta_eo rate_ratio score_distance
    share_positive"""
MODELS = "variant backbone collapsed threshold why_undefined " + " ".join(
    f"{name} {name}_low {name}_high" for name in METRICS.split()
)
COLUMNS = {
    "audit.attributes": f"""name {BIASES} attribute_first attribute_second structural_first
        structural_second hop_0 hop_1 hop_2""",
    "audit.pairs": f"first second {BIASES}",
    "result.attributes": """name fate weight reason changed_share attribute_bias_before
        attribute_bias_after structural_bias_before structural_bias_after""",
    "result.added_edges": "source target",
    "result.removed_edges": "source target",
    "result.value_changes": "name group nodes changed mean_shift mean_move mean_move_sd",
    "comparison.table": MODELS,
    "comparison.changes": """variant backbone metric before after change change_low change_high
        outcome""",
    "comparison.rates": """variant backbone group nodes positives base_rate positive_rate
        positive_rate_low positive_rate_high true_positive_rate true_positive_rate_low
        true_positive_rate_high false_positive_rate false_positive_rate_low
        false_positive_rate_high why_undefined""",
    "frontier.table": """strength edge_budget attribute_bias structural_bias bias edges_changed
        values_changed changed on_frontier recommended""",
    "ablation.table": f"attribute_bias structural_bias edges_changed {MODELS}",
}

QUICK = {"folds": 3, "epochs": 2}


def by_position(parameters):
    return [name for name, each in parameters.items() if each.kind is each.POSITIONAL_OR_KEYWORD]


@pytest.fixture(scope="module")
def made():
    steps = []
    graph = fg.social_graph(
        80, group_share=0.5, attribute_bias=1, structural_bias=1, label_lean=0.3, skills="uniform"
    )
    result = fg.debias(graph, "transport", strength=0.5, progress=steps.append)
    comparison = fg.compare(graph, result, backbones="gcn", protocol=fg.TrainingProtocol(**QUICK))
    return {
        "graph": graph,
        "audit": fg.audit(graph, hops=2),
        "result": result,
        "comparison": comparison,
        "frontier": fg.tune(graph, fg.Transport(repair_rounds=0)),
        "ablation": fg.ablate(result, comparison=comparison),
        "run": fg.Run(graph, result, comparison),
        "step": steps[0],
    }


@pytest.mark.parametrize("name", NAMES.split())
def test_a_name_is_still_public(name):
    assert name in fg.__all__
    assert callable(getattr(fg, name))


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_call_still_takes_its_arguments(name):
    owner, _, member = name.partition(".")
    call = getattr(getattr(fg, owner), member) if member else getattr(fg, owner)
    now = inspect.signature(call).parameters
    then = inspect.signature(SIGNATURES[name]).parameters

    assert by_position(now)[: len(by_position(then))] == by_position(then)
    for old in then.values():
        if old.kind in (old.VAR_POSITIONAL, old.VAR_KEYWORD):
            assert old.kind in [each.kind for each in now.values()]
            continue
        assert now[old.name].kind in (old.kind, old.POSITIONAL_OR_KEYWORD)
        if old.default is ANY_DEFAULT:
            assert now[old.name].default is not old.empty
        elif old.default is not old.empty:
            assert now[old.name].default == old.default
    required = {
        each.name
        for each in now.values()
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
    assert {each for each in required if not each.startswith("_")} <= set(then)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("graph", "AttributedGraph"),
        ("audit", "Audit"),
        ("result", "Result"),
        ("comparison", "Comparison"),
        ("frontier", "Frontier"),
    ],
)
def test_a_call_still_returns_its_class(made, name, kind):
    assert isinstance(made[name], getattr(fg, kind))


@pytest.mark.parametrize("name", MEMBERS)
def test_an_object_still_has_its_members(made, name):
    assert [each for each in MEMBERS[name].split() if not hasattr(made[name], each)] == []


@pytest.mark.parametrize("name", COLUMNS)
def test_a_table_still_has_its_columns(made, name):
    owner, table = name.split(".")
    assert set(COLUMNS[name].split()) <= set(getattr(made[owner], table).columns)


def test_the_best_of_a_frontier_can_be_passed_to_debias(made):
    best = made["frontier"].best
    assert fg.debias(made["graph"], best).method == best


def test_a_model_of_ones_own_is_compared(made):
    from torch_geometric.nn import GCNConv

    models = {"Mine": lambda inputs, outputs: GCNConv(inputs, outputs)}
    protocol = fg.TrainingProtocol(**QUICK)
    comparison = fg.compare(made["graph"], made["result"], backbones=models, protocol=protocol)
    assert set(comparison.at(share=0.3).table["backbone"]) == {"Mine"}


def test_bad_input_raises_a_value_error(made):
    assert issubclass(fg.FairGraphError, ValueError)
    with pytest.raises(fg.FairGraphError):
        fg.debias(made["graph"], "no such method")


def test_progress_cancels_by_raising(made):
    def cancel(step):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        fg.debias(made["graph"], "transport", progress=cancel)


def test_the_same_seed_gives_the_same_result(made):
    first, second = (fg.debias(made["graph"], epochs=3, seed=1).graph for _ in range(2))
    assert first.attributes.equals(second.attributes)
    assert (first.adjacency != second.adjacency).nnz == 0


def test_the_audit_of_the_lending_demo_gives_the_same_figures():
    audit = fg.audit(fg.load("lending"))
    assert audit.verdict == "both"
    assert audit.attribute_bias == pytest.approx(0.379819, abs=1e-5)
    assert audit.structural_bias == pytest.approx(0.267283, abs=1e-5)


def test_auditing_transport_repair_and_opening_a_run_import_no_torch():
    script = """
import sys
import fairgraph_core as fg
fg.audit(fg.load("biased-attributes"))
fg.debias(fg.Run.open(sys.argv[1]).graph, "transport")
print("torch" in sys.modules)
"""
    run_file = Path(__file__).parent / "runs" / "1.0.0-edits.fairgraph"
    environment = {**os.environ, "PYTHONPATH": str(Path(fg.__file__).parents[1])}
    printed = subprocess.check_output([sys.executable, "-c", script, run_file], env=environment)
    assert printed.split() == [b"False"]
