"""Entropy, conditional mutual information and independence tests for mixed columns."""

from infosift._mixed.blanket import Blanket, markov_blanket
from infosift._mixed.estimate import cmi, entropy
from infosift._mixed.independence import ci_test
from infosift._mixed.result import CITestResult

__all__ = ["Blanket", "CITestResult", "ci_test", "cmi", "entropy", "markov_blanket"]
