"""Select features, find wrong cells and learn causal graphs in tables of mixed data."""

from infosift import _polars as _polars
from infosift import causal
from infosift._doubts import Doubt
from infosift._exceptions import InfosiftError, InfosiftWarning, InputError
from infosift._graph import check_graph, learn_graph
from infosift._mixed import ci_test, cmi, cmi_interval, entropy, markov_blanket
from infosift._profile import profile
from infosift._read import read_table
from infosift._results.associations import Associations
from infosift._results.blanket import Blanket
from infosift._results.ci_test import CITestResult
from infosift._results.dependency import Dependency
from infosift._results.discovery import Discovery
from infosift._results.errors import Errors
from infosift._results.explanation import Explanation
from infosift._results.graph import Edge, Graph
from infosift._results.graph_check import GraphCheck
from infosift._results.interval import CMIInterval
from infosift._results.profile import Key, Profile, Rule
from infosift._results.selection import Selection, Suspect, Term
from infosift._rules import RuleSet, find_errors
from infosift._search import associations, discover, evaluate, explain
from infosift._select import select
from infosift._stored import _unpickle as _unpickle

__all__ = [
    "Associations",
    "Blanket",
    "CITestResult",
    "CMIInterval",
    "Dependency",
    "Discovery",
    "Doubt",
    "Edge",
    "Errors",
    "Explanation",
    "Graph",
    "GraphCheck",
    "InfosiftError",
    "InfosiftWarning",
    "InputError",
    "Key",
    "Profile",
    "Rule",
    "RuleSet",
    "Selection",
    "Suspect",
    "Term",
    "associations",
    "causal",
    "check_graph",
    "ci_test",
    "cmi",
    "cmi_interval",
    "discover",
    "entropy",
    "evaluate",
    "explain",
    "find_errors",
    "learn_graph",
    "markov_blanket",
    "profile",
    "read_table",
    "select",
]
