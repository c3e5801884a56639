from streamlit.testing.v1 import AppTest

import fairgraph_core as fg
from fairgraph_core.ui.state.study import Study
from fairgraph_core.ui.state.tasks import EXPLAINING
from fairgraph_core.ui.widgets.text import plain


def page(study, held):
    from fairgraph_core.ui.widgets.explanation import show_explanation

    show_explanation(study, held)


def test_one_click_explains_a_signed_run_and_leaves_it_signed(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRGRAPH_HOME", str(tmp_path))
    graph = fg.social_graph(200, attribute_bias=1.0)
    study = Study(graph=graph)
    held = study.hold(fg.Run(graph, fg.debias(graph, "transport")).sign("Kim"))
    app = AppTest.from_function(page, args=(study, held), default_timeout=120).run()
    assert held.run.explanations is None

    app.button(key="explain").click().run()
    held.jobs[EXPLAINING].wait(120)
    app.run()
    assert not app.exception
    assert plain("comes from people's own attributes") in app.markdown[0].value
    assert len(app.get("plotly_chart")) == 1
    assert held.run.status == "approved"
