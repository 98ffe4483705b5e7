"""Learns a causal graph from a table, and tests one that was drawn."""

from infosift._graph.check import check_graph
from infosift._graph.learn import learn_graph

__all__ = ["check_graph", "learn_graph"]
