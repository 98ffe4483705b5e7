"""Learns a causal graph from a table."""

from infosift._graph.learn import learn_graph

__all__ = ["learn_graph"]
