"""The package's functions as methods of a frame."""

from collections.abc import Callable
from types import MethodType

import polars as pl

from infosift._graph import check_graph, learn_graph
from infosift._mixed import ci_test, cmi, cmi_interval, entropy, markov_blanket
from infosift._profile import profile
from infosift._rules import find_errors
from infosift._search import associations, discover, evaluate, explain
from infosift._select import select


def _method(function: Callable[..., object]) -> property:
    """A public function, with the namespace's frame as its data."""
    return property(lambda space: MethodType(function, space._frame))


@pl.api.register_dataframe_namespace("sift")
@pl.api.register_lazyframe_namespace("sift")
class Sift:
    """`frame.sift.discover(…)` is `infosift.discover(frame, …)`, and so on.

    Examples:
        >>> import infosift
        >>> penguins = infosift.read_table("examples/penguins.csv")
        >>> penguins.sift.discover("species", max_size=1)[0].columns
        ('island',)
    """

    def __init__(self, frame: pl.DataFrame | pl.LazyFrame) -> None:
        self._frame = frame

    associations = _method(associations)
    discover = _method(discover)
    evaluate = _method(evaluate)
    explain = _method(explain)
    select = _method(select)
    profile = _method(profile)
    find_errors = _method(find_errors)
    entropy = _method(entropy)
    cmi = _method(cmi)
    cmi_interval = _method(cmi_interval)
    ci_test = _method(ci_test)
    markov_blanket = _method(markov_blanket)
    learn_graph = _method(learn_graph)
    check_graph = _method(check_graph)
