"""The Home, Audit, Debias and Compare pages, driven without a browser."""

import subprocess
import sys
from dataclasses import replace

import pytest

import fairgraph_core as fg
from fairgraph_core.evaluation.protocol import TrainingProtocol
from fairgraph_core.reporting.charts import style
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.run import Run
from fairgraph_core.ui import modes
from fairgraph_core.ui.state import tasks
from fairgraph_core.wording.figures import points


@pytest.fixture(scope="module")
def run():
    graph = fg.social_graph(300, attribute_bias=1.0, structural_bias=1.0)
    result = fg.debias(graph, epochs=10)
    protocol = TrainingProtocol(epochs=30)
    return Run(graph, result, fg.compare(graph, result, backbones="gcn", protocol=protocol))


@pytest.fixture
def working(app, run):
    app.workspace.open_run(run)
    return app


def refuse(*_, **__):
    raise fg.FairGraphError("This must not be computed again.")


def test_opening_home_imports_no_torch():
    script = (
        "import sys; from streamlit.testing.v1 import AppTest; from fairgraph_core.ui import server"
        "\nhome = AppTest.from_file(server.SHELL, default_timeout=120).run()"
        "\nprint(len(home.title), len(home.exception), 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["1", "0", "False"], done.stderr


def test_a_kept_run_is_opened_and_deleted_from_home(app, run):
    RunStore().keep(run)
    assert run.result.headline in app.run().text
    app.click("Open")
    assert app.workspace.current_run.fingerprint == run.fingerprint
    app.open("home").click("Delete for good")
    assert RunStore().list_runs() == []


@pytest.mark.parametrize("variable", [modes.SHARED_VARIABLE, modes.NO_SAVE_VARIABLE])
def test_kept_runs_are_not_listed_where_nothing_is_kept(app, run, monkeypatch, variable):
    RunStore().keep(run)
    monkeypatch.setenv(variable, "1")
    assert run.result.headline not in app.run().text
    assert "nothing is kept on disk" in app.text


def test_a_damaged_run_file_gets_a_message_and_the_graph_stays(working, run):
    working.run().file_uploader[0].upload("run.fairgraph", run.to_bytes()[:900])
    assert working.run().error
    assert working.workspace.current_run is run


def test_each_missing_step_is_one_click_away(app):
    assert "needs a graph" in app.open("audit").finding
    assert app.click("Use the lending demo").finding.startswith("Both the attributes")
    app.workspace.method = fg.Edits(epochs=2)
    assert "needs a debiased graph" in app.open("compare").finding
    assert "No model has been trained" in app.click("Debias with EDITS").finding


@pytest.mark.parametrize(
    ("page", "field", "settings"),
    [
        ("audit", "audit_settings", None),
        ("debias", "method", fg.Edits()),
        ("debias", "method", fg.Transport()),
        ("compare", "protocol", None),
        ("data", "dials", None),
    ],
)
def test_every_setting_has_a_control(working, page, field, settings):
    settings = settings or getattr(working.workspace, field)
    setattr(working.workspace, field, settings)
    working.open(page)
    for setting in settings.describe():
        control = working.get_by_key(f"{type(settings).__name__}-{setting.name}")
        assert setting.label in control.label
        assert setting.symbol in control.label
    assert getattr(working.workspace, field) == settings


def test_the_audit_follows_its_sliders(working, run):
    working.open("audit").set("AuditSettings-hops", 3)
    expected = fg.audit(run.graph, hops=3)
    assert working.workspace.audit.structural_bias == expected.structural_bias
    assert any("Hop 3" in figure for figure in working.figures)
    assert "Out of date" in working.open("debias").text


def test_revisiting_a_page_computes_nothing(working, monkeypatch):
    pages = ("data", "audit", "debias", "compare")
    first = [working.open(page).figures for page in pages]
    monkeypatch.setattr(style, "finish", refuse)
    monkeypatch.setattr(type(working.workspace), "start", refuse)
    assert [working.open(page).figures for page in pages] == first
    assert all(first)


def test_z_and_r_change_the_result_without_training(working, run, monkeypatch):
    expected = fg.debias(run.graph, run.result.method, masked=4, threshold=0.9)
    monkeypatch.setattr(fg.Edits, "learn", refuse)
    working.open("debias").set("Edits-masked", 4).set("Edits-threshold", 0.9)
    assert working.finding == expected.headline != run.result.headline
    assert "Out of date" not in working.text


def test_a_result_is_marked_once_its_settings_or_its_graph_change(working, run):
    assert "Out of date" not in working.open("debias").text
    assert "Out of date" in working.set("Edits-epochs", 11).text
    assert "Out of date" in working.open("compare").text

    working.workspace.set_graph(fg.social_graph(100))
    assert "made from another graph" in working.run().text
    working.click("Go back to it")
    assert working.workspace.current_run is run
    assert "Out of date" not in working.text


def test_a_failing_job_gives_a_message_and_keeps_the_result(working, run, monkeypatch):
    monkeypatch.setattr(fg.Edits, "learn", lambda *_: 1 / 0)
    working.open("debias").click("Run EDITS")
    assert "fault in FairGraph" in working.error[0].value
    assert working.finding == run.result.headline


def test_a_waiting_job_shows_its_place_and_can_be_cancelled_and_run_again(working, gate):
    type(working.workspace)().start("debias", "Another visitor's", gate, print)
    working.open("debias").set("seed", 1).click("Run EDITS", wait=False)
    assert any("Waiting for 1 other job" in bar.proto.text for bar in working.get("progress"))
    assert "was cancelled" in working.click("Cancel").text
    gate.opened.set()
    working.click("Run EDITS")
    assert working.workspace.run.result.seed == 1


def test_tuning_recommends_settings_and_applies_them(working):
    working.open("debias").click("Find good settings").click("Use the recommended settings")
    assert working.workspace.run.result.method == working.workspace.tuning.frontier.best


def test_the_other_method_a_baseline_and_the_ablation_are_one_click_each(working):
    working.open("compare").click("Transport repair").click("Group means removed")
    variants = working.workspace.run.comparison.variants
    assert variants == ["Original", "EDITS", "Transport repair", "Group means removed"]
    assert "Both modules" in working.click("Run the ablation").figures[-1]
    assert working.open("debias").set("method", "transport").finding.startswith("Transport")


def test_the_share_to_approve_moves_the_figures_without_training(working, run, monkeypatch):
    monkeypatch.setattr(tasks, "evaluation", None)
    working.open("compare").set("rule", "share").set("share", 0.2)
    before, after = map(points, run.comparison.at(share=0.2).table["delta_sp"])
    assert working.metric[0].value == f"ΔSP {before} → {after}"
    assert working.workspace.run.comparison.share is None
    working.click("Use this rule in the review")
    assert working.workspace.run.comparison.share == 0.2


def test_a_graph_without_label_or_edges_gets_through_every_page(app, run):
    no_edges = run.graph.adjacency * 0
    app.workspace.set_graph(replace(run.graph, labels=None, adjacency=no_edges))
    assert "0 edges" in app.open("data").finding
    assert "No measured node has an edge" in app.open("audit").text
    assert app.open("debias").click("Run EDITS").finding.startswith("EDITS masked")
    assert "has no label" in app.open("compare").finding


def test_no_page_sends_two_megabytes_of_figures_on_credit(app, dataset):
    graph = dataset("credit")
    result = fg.debias(graph, epochs=2, candidates=1)
    comparison = fg.compare(graph, result, backbones="mlp", protocol=TrainingProtocol(epochs=2))
    app.workspace.open_run(Run(graph, result, comparison))
    for page in ("data", "audit", "debias", "compare"):
        assert 0 < sum(map(len, app.open(page).figures)) < 2_000_000
