from fairgraph_core.ui import layout, steps

layout.header("Audit", steps.need_graph("audit").name)
