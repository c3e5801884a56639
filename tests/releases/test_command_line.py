"""The commands, flags, JSON keys, output files and exit statuses of 1.0.0."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.cli import main

SOURCE = str(Path(__file__).parent / "runs" / "1.0.0-edits.fairgraph")
DEBIAS = ["debias", SOURCE, "--method=transport", "--mask=height", "--keep=age"]

# Flags of the settings and of the loading options are beside those, in their own files.
FLAGS = {
    "app": "--port=8501 --host=localhost --shared --no-save --no-browser",
    "audit": "--edges=x --seed=1 --json --fail-above=1",
    "debias": """--edges=x --seed=1 --json --out=x --method=x --keep=x --mask=x --format=x
        --device=x --compare=x --baselines=x --protocol=x""",
    "tune": "--edges=x --seed=1 --json --method=x --keep=x --mask=x --device=x",
    "report": "--out=x",
}

BIASES = "attribute_bias attribute_floor structural_bias structural_floor"
FLAGGED = "attribute_flagged structural_flagged"
FATES = """name fate weight reason changed_share attribute_bias_before attribute_bias_after
    structural_bias_before structural_bias_after"""
METRICS = """auc f1 balanced_accuracy accuracy delta_sp delta_eo rate_ratio score_distance
    share_positive"""
TRANSPORT = """edge_budget attribute_module structure_module remove_only candidates strength
    skip_unbiased repair_rounds directions"""

COLUMNS = {
    "nodes": "id income age region",
    "edges": "source target added",
    "targets": "id gender selected",
    "attributes": FATES,
    "edge_changes": "source target change",
}
FILES = {
    "csv": "nodes.csv edges.csv targets.csv roles.json attributes.csv edge_changes.csv",
    "parquet": """nodes.parquet edges.parquet targets.parquet roles.json attributes.parquet
        edge_changes.parquet""",
    "graphml": "graph.graphml attributes.csv edge_changes.csv",
    "tensors": "graph.pt attributes.csv edge_changes.csv",
}


def lacking(keys, found):
    return [key for key in keys.split() if key not in found]


@pytest.fixture
def printed(capsys):
    def run(*arguments):
        assert main([*arguments, "--json"]) == 0
        found = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
        assert not lacking("nodes edges groups notices", found)
        assert (found["nodes"], found["groups"]) == (60, {"women": 30, "men": 30})
        return found

    return run


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_still_has_its_flags(command):
    assert main([command, "--help", *FLAGS[command].split()]) == 0
    assert main([command, "--help", "--no-such-flag"]) == 2


def test_the_package_runs_as_a_module():
    command = [sys.executable, "-m", "fairgraph_core", "--version"]
    output = subprocess.check_output(command, cwd=Path(fg.__file__).parents[1], text=True)
    assert output.split()[0] == "fairgraph"


def test_the_json_of_audit(printed):
    found = printed("audit", SOURCE)
    assert not lacking(f"verdict {BIASES} attributes pairs findings", found)
    assert not lacking(f"name {BIASES} {FLAGGED}", found["attributes"][0])
    assert not lacking(f"first second {BIASES} {FLAGGED}", found["pairs"][0])


def test_the_json_of_debias(printed, tmp_path):
    models = ["--compare=gcn", "--baselines=means", "--protocol=default", "--train-epochs=2"]
    found = printed(*DEBIAS, f"--out={tmp_path}", *models)
    keys = """summary method settings seed before after masked repaired added_edges removed_edges
        attributes notes comparison changes warnings files"""
    assert not lacking(keys, found)
    assert (found["method"], found["seed"], found["masked"]) == ("transport", 0, ["height"])
    assert isinstance(found["added_edges"], int) and isinstance(found["removed_edges"], int)
    assert not lacking(TRANSPORT, found["settings"])
    for audit in (found["before"], found["after"]):
        assert not lacking("verdict attribute_bias structural_bias", audit)
    assert not lacking(FATES, found["attributes"][0])
    model = found["comparison"][0]
    assert not lacking("variant backbone collapsed threshold why_undefined", model)
    for metric in METRICS.split():
        assert not lacking(f"{metric} {metric}_low {metric}_high", model)
    changes = "variant backbone metric before after change change_low change_high outcome"
    assert not lacking(changes, found["changes"][0])


def test_the_json_of_tune(printed):
    found = printed("tune", SOURCE, "--method=transport")
    assert not lacking("method seed best command trials notes", found)
    assert not lacking(TRANSPORT, found["best"])
    trial = """strength edge_budget attribute_bias structural_bias bias edges_changed
        values_changed changed on_frontier recommended"""
    assert not lacking(trial, found["trials"][0])


def test_debias_defaults_to_edits_and_csv_with_no_comparison(printed, tmp_path):
    found = printed("debias", SOURCE, f"--out={tmp_path}", "--epochs=2")
    assert (found["method"], found["comparison"], found["changes"]) == ("edits", None, None)
    assert (tmp_path / "nodes.csv").is_file()


@pytest.mark.parametrize("format", FILES)
def test_a_format_still_has_its_files_and_columns(printed, tmp_path, format):
    found = printed(*DEBIAS, f"--out={tmp_path}", f"--format={format}")
    for name in [*FILES[format].split(), "run.fairgraph", "README.txt"]:
        path = tmp_path / name
        assert path.stat().st_size and str(path) in found["files"]
        if path.stem in COLUMNS:
            table = pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
            columns = COLUMNS[path.stem].split()
            assert list(table.columns[: len(columns)]) == columns
    assert fg.Run.open(tmp_path / "run.fairgraph").result.masked == ["height"]


@pytest.mark.parametrize(
    ("format", "name"), [("csv", ""), ("parquet", ""), ("graphml", "graph.graphml")]
)
def test_an_export_loads_with_no_options(tmp_path, format, name):
    assert main([*DEBIAS, f"--out={tmp_path}", f"--format={format}"]) == 0
    graph = fg.load(tmp_path / name)
    assert list(graph.attributes) == ["income", "age", "region"]
    assert (len(graph.ids), graph.groups.name, graph.labels.name) == (60, "gender", "selected")


def test_tensors_open_with_weights_only(tmp_path):
    import torch

    assert main([*DEBIAS, f"--out={tmp_path}", "--format=tensors"]) == 0
    saved = torch.load(tmp_path / "graph.pt", weights_only=True)
    assert not lacking("x edge_index y sens ids channels groups classes", saved)


@pytest.mark.parametrize(("flags", "name"), [([], "report.html"), (["--out=a.html"], "a.html")])
def test_report_writes_a_page(tmp_path, monkeypatch, flags, name):
    monkeypatch.chdir(tmp_path)
    assert main(["report", SOURCE, *flags]) == 0
    assert "</html>" in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(("limit", "status"), [(100, 0), (0, 1)])
def test_bias_above_the_limit_exits_1(limit, status):
    assert main(["audit", SOURCE, f"--fail-above={limit}"]) == status


def test_bad_input_exits_2_with_a_message(tmp_path, capsys):
    assert main(["audit", str(tmp_path / "absent.csv"), "--json"]) == 2
    output = capsys.readouterr()
    assert output.err and not output.out


def break_json(monkeypatch, error):
    def fail(*arguments, **keywords):
        raise error

    monkeypatch.setattr(json, "dumps", fail)
    monkeypatch.delenv("FAIRGRAPH_DEBUG", raising=False)


@pytest.mark.parametrize(("error", "status"), [(ZeroDivisionError, 3), (KeyboardInterrupt, 130)])
def test_a_fault_exits_3_and_an_interruption_130(monkeypatch, error, status):
    with monkeypatch.context() as patch:
        break_json(patch, error)
        found = main(["audit", "biased-attributes", "--json"])
    assert found == status


def test_fairgraph_debug_lets_the_traceback_through(monkeypatch):
    with pytest.raises(ZeroDivisionError), monkeypatch.context() as patch:
        break_json(patch, ZeroDivisionError)
        patch.setenv("FAIRGRAPH_DEBUG", "1")
        main(["audit", "biased-attributes", "--json"])
