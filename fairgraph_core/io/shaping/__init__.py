"""From the tables that were read to one of nodes and one of edges.

stacking     joins the tables that have the same columns
assembling   tells which holds the nodes and which the edges
node_rows    finds a node table's header, and what is not data
edge_rows    does so for edges, and reads lists of neighbours
node_kinds   makes one table of a table for each kind of node
features     sets features from a file of their own beside the nodes
neo4j        Neo4j's ways of naming columns
"""
