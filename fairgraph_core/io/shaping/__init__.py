"""From the tables that were read to one of nodes and one of edges."""
