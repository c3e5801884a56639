"""What holds on every page, and Home and Debias, driven without a browser."""

import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core._utils.resources import APP_FOLDER
from fairgraph_core.model.protocol import TrainingProtocol
from fairgraph_core.reporting.charts import style
from fairgraph_core.review.saving.store import RunStore
from fairgraph_core.run import Run
from fairgraph_core.ui import modes
from fairgraph_core.ui.state.jobs import JobOwner
from tests.processes import printed_by


def refuse(*_, **__):
    raise fg.FairGraphError("This must not be computed again.")


def test_opening_home_imports_no_torch():
    script = (
        "import sys; from streamlit.testing.v1 import AppTest; from fairgraph_core.ui import server"
        "\nhome = AppTest.from_file(server.SHELL, default_timeout=120).run()"
        "\nprint(len(home.title), len(home.exception), 'torch' in sys.modules)"
    )
    assert printed_by(script) == ["1", "0", "False"]


def test_a_kept_run_is_opened_and_deleted_from_home(app, run):
    RunStore().keep(run)
    assert run.result.headline in app.run().text
    app.click("Open")
    assert app.held.run.fingerprint == run.fingerprint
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
    assert working.held.run is run


def test_each_missing_step_is_one_click_away(app):
    assert "needs a graph" in app.open("audit").finding
    assert app.click("Use the lending demo").finding.startswith("Both the attributes")
    app.study.method = fg.Edits(epochs=2)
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
    owner = working.workspace if field == "dials" else working.study
    settings = settings or getattr(owner, field)
    setattr(owner, field, settings)
    working.study.turn_to(getattr(settings, "key", "edits"))
    working.open(page)
    for setting in settings.describe():
        control = working.get_by_key(f"{type(settings).__name__}-{setting.name}")
        assert setting.label in control.label
        assert setting.symbol in control.label
    assert getattr(owner, field) == settings


def test_revisiting_a_page_computes_nothing(working, monkeypatch):
    pages = ("data", "audit", "debias", "compare")
    first = [working.open(page).figures for page in pages]
    monkeypatch.setattr(style, "finish", refuse)
    monkeypatch.setattr(JobOwner, "start", refuse)
    assert [working.open(page).figures for page in pages] == first
    assert all(first)


def test_z_and_r_change_the_result_without_training(working, run, monkeypatch):
    expected = fg.debias(run.graph, run.result.method, masked=4, threshold=0.9)
    monkeypatch.setattr(fg.Edits, "learn", refuse)
    working.open("debias").set("Edits-masked", 4).set("Edits-threshold", 0.9)
    assert working.finding == expected.headline != run.result.headline
    assert "Out of date" not in working.text


def test_a_result_is_marked_while_its_settings_differ(working, run):
    assert "Out of date" not in working.open("debias").text
    assert "Out of date" in working.set("Edits-epochs", 11).text
    assert "Out of date" in working.open("compare").text
    assert "Out of date" not in working.open("debias").set("Edits-epochs", 10).text


def test_the_sidebar_leads_back_to_an_earlier_graph_and_its_run(working, run):
    working.workspace.add_graph(fg.social_graph(100))
    assert "needs a debiased graph" in working.open("compare").finding
    working.set("shown-graph", f"1. {run.graph.name}")
    assert working.held.run is run
    assert "Out of date" not in working.text


def test_a_failing_job_gives_a_message_and_keeps_the_result(working, run, monkeypatch):
    monkeypatch.setattr(fg.Edits, "learn", lambda *_: 1 / 0)
    working.open("debias").click("Run EDITS")
    assert "fault in FairGraph" in working.error[0].value
    assert working.finding == run.result.headline


def test_a_waiting_job_shows_its_place_and_can_be_cancelled_and_run_again(
    working, gate, hold_training
):
    hold_training()
    working.open("debias").set("seed", 1).click("Run EDITS", wait=False)
    assert any("Waiting for 1 other job" in bar.proto.text for bar in working.get("progress"))
    assert "was cancelled" in working.click("Cancel").text
    gate.opened.set()
    working.click("Run EDITS")
    assert working.held.run.result.seed == 1


def test_tuning_recommends_settings_and_applies_them(working):
    working.open("debias").click("Find good settings").click("Use the recommended settings")
    assert working.held.run.result.method == working.study.tunings["edits"].frontier.best


def test_a_graph_without_label_or_edges_gets_through_every_page(app, run):
    no_edges = run.graph.adjacency * 0
    app.workspace.add_graph(replace(run.graph, labels=None, adjacency=no_edges))
    assert "0 edges" in app.open("data").finding
    assert "No measured node has an edge" in app.open("audit").text
    assert app.open("debias").click("Run EDITS").finding.startswith("EDITS masked")
    assert "has no label" in app.open("compare").finding
    app.open("debias").set("method", "weights")
    assert next(each for each in app.button if each.label == "Run Sample weights").disabled


def test_no_page_sends_two_megabytes_of_figures_on_credit(app, dataset):
    graph = dataset("credit")
    result = fg.debias(graph, epochs=2, candidates=1)
    comparison = fg.compare(graph, result, backbones="mlp", protocol=TrainingProtocol(epochs=2))
    app.workspace.open_run(Run(graph, result, comparison))
    for page in ("data", "audit", "debias", "compare"):
        assert 0 < sum(map(len, app.open(page).figures)) < 2_000_000


def test_every_table_of_figures_has_a_download(working):
    working.open("debias").click("Find good settings").click("Run Transport repair beside it")
    working.open("compare").click("Run the ablation")
    wanted = {
        "audit": {"audit"},
        "debias": {"frontier", "runs"},
        "compare": {"models", "models-with-intervals", "rates-by-group", "ablation"},
        "review": {"attributes", "links"},
    }
    for page, names in wanted.items():
        ids = [each.proto.id for each in working.open(page).get("download_button")]
        offered = {each.partition("-download-")[2] for each in ids} - {""}
        assert names <= offered
        assert len(offered) >= len(working.dataframe)


def test_the_csv_download_says_what_it_does_to_ids_and_offers_parquet(app):
    nodes = pd.DataFrame({"id": [f"@{n}" for n in range(40)], "sex": ["f", "m"] * 20})
    graph = fg.from_pandas(nodes.assign(a=range(40), b=1.5), neighbours=2, sensitive="sex")
    app.workspace.open_run(Run(graph, fg.debias(graph, epochs=1)))
    for page in ("debias", "review"):
        assert "Parquet" in app.open(page).text


def test_the_demo_leaves_the_graph_and_the_signed_review_that_were_there(
    working, run, hold_training
):
    study, held = working.study, working.held
    study.sign(held, run.fingerprint, "Kim", approve=True)
    hold_training()
    working.open("home").click("Run the demo", wait=False)
    assert working.study.graph.name != run.graph.name
    assert study in working.workspace.studies and study.shown.run.status == "approved"


def test_a_job_outlives_a_change_of_method_or_of_z_and_adds_to_its_own_run(
    working, gate, hold_training
):
    first = working.held
    hold_training()
    working.open("compare").click("Group means removed", wait=False)
    (job,) = first.active_jobs
    working.open("debias", wait=False).set("Edits-masked", 4, wait=False)
    working.set("method", "transport", wait=False)
    gate.opened.set()
    working.run()
    assert job.state == "done"
    assert "Group means removed" in first.run.comparison.variants
    assert [each.comparison for each in working.study.runs if each is not first] == [None]


def test_messages_name_controls_and_not_keywords(working):
    working.open("audit").set("AuditSettings-min_group_size", 200)
    assert "min_group_size" not in working.text and working.error
    working.open("compare").set("backbones", [])
    assert "at least one model" in working.text


def test_white_text_on_the_main_buttons_is_legible_in_both_themes():
    themes = tomllib.loads((APP_FOLDER / ".streamlit" / "config.toml").read_text())["theme"]
    for theme in ("light", "dark"):
        channels = np.array(list(bytes.fromhex(themes[theme]["primaryColor"][1:]))) / 255
        luminance = ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
        assert 1.05 / (luminance + 0.05) >= 4.5
