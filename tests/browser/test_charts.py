"""What only a browser shows of a figure: whether its text is plain, and all inside the frame."""

from dataclasses import replace

from plotly.offline import get_plotlyjs

import fairgraph_core as fg
from fairgraph_core.reporting import charts

NAMES = ["<b>1</b></script>%{x}", "<a href='/x'>a</a>", "a very long name, " * 5]
CLIPPED = """plot => {
    const frame = plot.getBoundingClientRect();
    return [...plot.querySelectorAll('text')].filter(text => {
        const box = text.getBoundingClientRect();
        return box.width && (box.left < frame.left - 1 || box.right > frame.right + 1
            || box.top < frame.top - 1 || box.bottom > frame.bottom + 1);
    }).map(text => text.textContent);
}"""


def test_awkward_names_are_plain_text_and_never_clipped(browser):
    graph = fg.load("lending")
    renamed = dict(zip(["district", "income", "age"], NAMES, strict=True))
    graph = replace(
        graph,
        attributes=graph.attributes.rename(columns=renamed),
        groups=graph.groups.cat.rename_categories(NAMES).rename(NAMES[2]),
    )
    audit = fg.audit(graph)
    figures = [
        charts.attribute_ranking(audit),
        charts.hop_heat_map(audit, top=4),
        charts.group_mixing(graph, audit),
        charts.hop_distributions(graph, audit, NAMES[0]),
    ]
    with browser.new_context(viewport={"width": 520, "height": 900}) as context:
        page = context.new_page()
        plots = "".join(each.to_html(full_html=False, include_plotlyjs=False) for each in figures)
        page.set_content(f"<script>{get_plotlyjs()}</script>{plots}")
        page.wait_for_function("document.querySelectorAll('.gtitle').length > 0")
        for plot in page.locator(".js-plotly-plot").all():
            assert NAMES[0] in plot.locator("text").all_text_contents()
            assert plot.locator("svg a").count() == 0
            assert plot.evaluate(CLIPPED) == []
        assert page.locator(".js-plotly-plot").count() == len(figures)
