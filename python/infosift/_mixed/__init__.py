"""Entropy, conditional mutual information and independence tests for mixed columns."""

from infosift._mixed.blanket import markov_blanket
from infosift._mixed.estimate import cmi, cmi_interval, entropy
from infosift._mixed.independence import ci_test

__all__ = ["ci_test", "cmi", "cmi_interval", "entropy", "markov_blanket"]
