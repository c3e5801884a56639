from fairgraph_core.ui import layout, steps

layout.header("Data", steps.need_graph("data").name)
