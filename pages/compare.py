from fairgraph_core.ui import layout, steps

layout.header("Compare", steps.need_graph("compare").name)
