"""Learns a causal graph from a table."""

from infosift._graph.learn import METHODS, learn_graph

__all__ = ["METHODS", "learn_graph"]
