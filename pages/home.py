from fairgraph_core.ui import layout

layout.header("FairGraph", "Find and remove bias in graph data before a GNN learns it.")
