"""Diagrams with Graphviz, and grids and plots with matplotlib."""
