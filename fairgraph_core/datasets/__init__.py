"""The built-in graphs: their registry, downloads and recipes, and the synthetic ones."""
