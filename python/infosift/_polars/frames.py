"""The package's functions as methods of a frame."""

from collections.abc import Callable
from types import MethodType
from typing import Concatenate, Generic, ParamSpec, TypeVar

import polars as pl

from infosift._graph import check_graph, learn_graph
from infosift._mixed import ci_test, cmi, cmi_interval, entropy, markov_blanket
from infosift._profile import profile
from infosift._read import Data
from infosift._rules import find_errors
from infosift._search import associations, discover, evaluate, explain
from infosift._select import select

_Options = ParamSpec("_Options")
_Result = TypeVar("_Result")


class _Method(Generic[_Options, _Result]):
    """A public function, with the namespace's frame as its data."""

    def __init__(self, function: Callable[Concatenate[Data, _Options], _Result]) -> None:
        self._function = function

    def __get__(self, space: "Sift | None", owner: type) -> Callable[_Options, _Result]:
        return MethodType(self._function, owner if space is None else space._frame)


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

    associations = _Method(associations)
    discover = _Method(discover)
    evaluate = _Method(evaluate)
    explain = _Method(explain)
    select = _Method(select)
    profile = _Method(profile)
    find_errors = _Method(find_errors)
    entropy = _Method(entropy)
    cmi = _Method(cmi)
    cmi_interval = _Method(cmi_interval)
    ci_test = _Method(ci_test)
    markov_blanket = _Method(markov_blanket)
    learn_graph = _Method(learn_graph)
    check_graph = _Method(check_graph)
