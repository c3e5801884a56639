from fairgraph_core.ui import layout, steps

layout.header("Debias", steps.need_graph("debias").name)
