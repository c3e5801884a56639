"""The Data page: from files to a graph, through the form of roles."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import fairgraph_core as fg
from fairgraph_core.io.options import LoadOptions
from fairgraph_core.ui.widgets.names import LABELS


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"p{number}" for number in range(80)],
            "gender": rng.choice(["f", "m"], 80),
            "age": rng.integers(18, 70, 80),
            "branch": rng.integers(1, 4, 80),
            "score": rng.normal(size=80).round(2),
            "approved": rng.choice(["yes", "no"], 80),
        }
    )


@pytest.fixture
def ring(people):
    return pd.DataFrame({"source": people["id"], "target": np.roll(people["id"], 1)})


def upload(app, **tables):
    files = [
        (f"{name}.csv", t.to_csv(index=False).encode(), "text/csv") for name, t in tables.items()
    ]
    app.open("data").file_uploader(key="graph-files").set_value(files)
    return app.run().click("Read the files")


def test_every_option_of_loading_has_a_control(app, people, ring):
    shown = set()
    notes = people.iloc[:, :1].assign(seen=1)
    upload(app, north=people[:40], south=people[40:], edges=ring.assign(hours=2), notes=notes)
    app.set("role-label", "score")
    for links in ("As given", "Nearest neighbours", "The paper's similarity rule"):
        app.set("role-links", links)
        widgets = (*app.selectbox, *app.multiselect, *app.checkbox, *app.slider)
        shown |= {widget.label for widget in widgets}
    assert {LABELS[option.name] for option in fields(LoadOptions)} <= shown


def test_changed_roles_give_the_graph_that_the_library_gives(app, people, ring):
    upload(app, nodes=people, edges=ring)
    assert app.get_by_key("role-sensitive").value == ["gender"]
    app.set("role-sensitive", ["gender", "age"]).set("cut-age", 30.0)
    app.set("role-category", ["branch"]).set("role-label", "score")
    app.set("role-positive", [f">{people['score'].median():.10g}"]).click("Load the graph")
    expected = fg.from_pandas(
        people, ring, sensitive=["gender", "age<30"], category="branch", label="score",
        positive=f">{people['score'].median():.10g}",
    )  # fmt: skip
    assert app.study.graph.fingerprint == expected.fingerprint

    app.click("Change the roles").set("role-label", "").click("Load the graph")
    assert app.study.graph.labels is None


def test_each_fault_in_the_ids_is_offered_its_remedy(app, people, ring):
    upload(app, nodes=pd.concat([people[1:], people[5:6]]), edges=ring).click("Load the graph")
    assert "p5" in app.error[0].value
    app.click("Keep the first of each")
    assert "p0" in app.error[0].value
    assert "--unknown" not in app.text
    app.click("Drop those edges")
    assert (app.study.graph.node_count, app.study.graph.edge_count) == (79, 78)


def test_a_table_alone_previews_the_edges_that_it_then_gets(app, people):
    promised = upload(app, nodes=people).set("role-neighbours", 3).text
    assert len(app.figures) == 1
    app.click("Load the graph")
    assert f"{app.study.graph.edge_count} edges." in promised
    assert app.study.graph.degrees.min() == 3


def test_bad_input_leaves_the_loaded_graph_alone(app, people, ring):
    app.open("data").click("Generate")
    loaded = app.study.graph
    upload(app, nodes=people.assign(gender="f"), edges=ring).set("role-sensitive", ["gender"])
    assert "only the group" in app.click("Load the graph").error[0].value
    assert app.study.graph is loaded
    assert app.click("Back").finding.startswith(loaded.name)


def test_a_demo_graph_can_be_regrouped(app):
    app.open("data").click("Load").click("Change the roles")
    app.set("role-sensitive", ["owns home"]).click("Load the graph")
    assert app.study.graph.group_names == ["no", "yes"]


def test_adding_an_edge_list_keeps_the_chosen_group_and_label(app, people, ring):
    upload(app, nodes=people).set("role-sensitive", ["branch"]).set("role-label", "gender")
    app.file_uploader(key="edge-file").upload("edges.csv", ring.to_csv(index=False).encode())
    graph = app.run().click("Load the graph").study.graph
    assert (graph.groups.name, graph.labels.name, graph.edge_count) == ("branch", "gender", 80)


def test_changing_one_end_of_the_edges_leaves_the_other_and_the_id(app, people, ring):
    upload(app, nodes=people, edges=ring.assign(mentor=np.roll(people["id"], 2)))
    app.set("role-edge_target", "mentor")
    shown = [app.get_by_key(f"role-{name}").value for name in ("id", "edge_source", "edge_target")]
    assert shown == ["id", "source", "mentor"]
    assert app.click("Load the graph").study.graph.adjacency[0, 2] == 1


def test_back_abandons_the_edits_and_the_roles_can_still_be_changed(app, people, ring):
    upload(app, nodes=people, edges=ring).click("Load the graph")
    app.click("Change the roles").set("role-sensitive", ["branch"]).click("Back")
    upload(app, nodes=people[:50]).click("Back")
    assert app.click("Change the roles").get_by_key("role-sensitive").value == ["gender"]
    assert "Read 50 nodes" in app.click("Back").click("Go on with the files").text


def test_a_typed_threshold_takes_the_place_of_the_suggested_one(app, people, ring):
    suggested = upload(app, nodes=people, edges=ring).set("role-label", "age")
    app.set("role-positive", [*suggested.get_by_key("role-positive").value, ">=60"])
    assert app.click("Load the graph").study.graph.label_codes.sum() == (people["age"] >= 60).sum()


def test_a_benchmarks_outcome_does_not_become_an_attribute(app):
    outcome = app.open("data").click("Load").study.graph.labels.name
    app.click("Change the roles").set("role-label", "owns home").click("Load the graph")
    assert app.study.graph.labels.name == "owns home"
    assert outcome not in app.study.graph.attributes


@pytest.mark.parametrize("task", ["classes", "score"])
def test_another_task_on_weighted_edges_goes_all_the_way(app, people, ring, task):
    people = people.assign(score=np.arange(len(people)) % 3 + 2)
    upload(app, nodes=people, edges=ring.assign(hours=np.arange(len(ring)) % 4 + 1))
    assert "'hours' looks like a weight" in app.text
    app.set("role-label", "score").set("role-task", task).set("role-edge_weight", "hours")
    assert "with the weight 'hours'" in app.click("Load the graph").finding
    app.open("audit").open("debias").click("Run EDITS")
    app.open("compare").click("Train and compare")
    assert ("W₁" if task == "score" else "ΔSP") in app.text
    compared = app.finding
    assert "gap between groups" in compared and app.open("review").finding == compared


def test_the_tables_can_be_swapped_and_swapped_back(app, people, ring):
    upload(app, a=people, b=ring.assign(kind=["x", "y"] * 40))
    assert app.set("role-swap_tables", True).workspace.draft.raw.nodes_from == "'b.csv'"
    graph = app.set("role-swap_tables", False).click("Load the graph").study.graph
    assert (graph.schema.nodes_from, graph.groups.name) == ("'a.csv'", "gender")


def test_the_group_can_come_from_the_files_names_and_a_schema_repeats_that(app, people, ring):
    people = people.drop(columns="gender")
    tables = {"women": people[:30], "men": people[30:], "edges": ring}
    graph = (
        upload(app, **tables).set("role-file_column", "group").click("Load the graph").study.graph
    )
    assert graph.group_sizes == {"men": 50, "women": 30}
    files = [(f"{n}.csv", t.to_csv(index=False).encode(), "text/csv") for n, t in tables.items()]
    files.append(("schema.json", graph.schema.to_json().encode(), "application/json"))
    app.file_uploader(key="graph-files").set_value(files)
    assert "those of your schema" in app.run().click("Read the files").text
    assert app.click("Load the graph").study.graph.fingerprint == graph.fingerprint
