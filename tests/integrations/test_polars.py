import inspect

import polars as pl
import pytest

import infosift

pytestmark = pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")

CALLS = {
    "associations": [],
    "discover": ["species"],
    "evaluate": ["island", "species"],
    "explain": ["island", "species"],
    "profile": [],
    "entropy": ["island"],
    "cmi": ["body_mass_g", "sex", "species"],
    "cmi_interval": ["body_mass_g", "sex", "species"],
    "check_graph": [[("species", "island")]],
    "ci_test": ["island", "sex"],
    "markov_blanket": ["year"],
    "learn_graph": [],
    "select": ["species"],
    "find_errors": [],
}


@pytest.fixture(scope="module")
def penguins(penguins_csv):
    return infosift.read_table(penguins_csv)


@pytest.mark.parametrize(
    "name",
    [n for n in infosift.__all__ if inspect.isfunction(getattr(infosift, n)) and n != "read_table"],
)
def test_every_function_is_a_method_of_both_frames(penguins, name):
    function = getattr(infosift, name)
    expected = repr(function(penguins, *CALLS[name]))
    for frame in (penguins, penguins.lazy()):
        method = getattr(frame.sift, name)
        assert repr(method(*CALLS[name])) == expected
        assert method.__doc__ == function.__doc__
        assert "data" not in inspect.signature(method).parameters


def test_a_scan_is_asked_only_for_the_columns_needed(penguins):
    asked = []

    def source(columns, predicate, rows, batch_size):
        asked.append(set(columns or penguins.columns))
        yield penguins.select(columns or penguins.columns)

    scan = pl.io.plugins.register_io_source(source, schema=penguins.schema)
    scan.sift.discover("species", columns=["island", "sex"])
    # To count the rows, Polars asks such a source for any one column.
    assert {frozenset(names) for names in asked if len(names) > 1} == {
        frozenset({"species", "island", "sex"})
    }
