"""What each release stored opens whole, and still works."""

import copy
import dataclasses
import json
import pickle
import subprocess
import sys
from pathlib import Path

import networkx as nx
import polars as pl
import pytest

import infosift
from released import stored
from released.stored import penguins

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/discovery.pickle"))
PICKLES = sorted(HERE.glob("*/*.pickle"))
B81B99B = HERE / "b81b99b"


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


def load(release, name):
    return pickle.loads((release / f"{name}.pickle").read_bytes())


def objects_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list):
        for item in value:
            yield from objects_in(item)
    elif type(value).__module__.startswith("infosift"):
        yield value
        yield from objects_in(vars(value))


def holds(now, then):
    """Whether all that was exported then still is. Objects may have gained keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@each(PICKLES)
def test_every_object_has_the_fields_of_today(path):
    for one in objects_in(load(path.parent, path.stem)):
        if hasattr(one, "get_params"):
            assert one.get_params().keys() <= vars(one).keys()
        else:
            assert vars(one).keys() == {f.name for f in dataclasses.fields(one)}


@each([path for path in sorted(HERE.glob("*/*.txt")) if not path.stem.startswith("errors")])
def test_it_prints_what_it_did(path):
    printed = path.read_text(encoding="utf-8")
    assert set(printed.splitlines()) <= set(repr(load(path.parent, path.stem)).splitlines())


@each(sorted(HERE.glob("*/errors*.txt")))
def test_errors_print_the_cells_that_they_did(path):
    """Their table may gain columns, which moves the rest."""
    errors, then = load(path.parent, path.stem), path.read_text(encoding="utf-8")
    assert then.splitlines()[0] in repr(errors)
    cells = errors.to_polars().head(20)
    assert all(reason in then and reason in repr(errors) for reason in cells["reason"])
    assert cells["reason"][0].replace("'", "") in errors.to_html().replace("&#x27;", "")


@each([path for path in sorted(HERE.glob("*/*.json")) if path.stem != "rules"])
def test_it_exports_what_it_did(path):
    result = load(path.parent, path.stem)
    assert holds(json.loads(result.to_json()), json.loads(path.read_text(encoding="utf-8")))
    assert isinstance(result.to_polars(), pl.DataFrame)
    assert result._repr_html_()


@each(PICKLES)
def test_it_can_be_stored_again(path):
    old = load(path.parent, path.stem)
    for new in pickle.loads(pickle.dumps(old)), copy.deepcopy(old):
        assert repr(new) == repr(old)
        if hasattr(old, "to_json"):
            assert new.to_json() == old.to_json()
            assert new.to_polars().schema == old.to_polars().schema


def test_stored_rules_of_every_type_check_a_table():
    rules, table = infosift.RuleSet.load(B81B99B / "rules.json"), stored.every_type()
    assert rules == load(B81B99B, "rule_set")
    assert (len(rules.check(table)), rules.check(table).unseen.height) == (0, 0)
    swapped = rules.check(table.with_columns(pl.col("y").reverse())).to_polars()
    assert sorted(swapped.select("row", "suggestion").rows()) == [(0, "first"), (1, "second")]


def test_stored_errors_repair_their_table_and_check_another():
    errors = load(B81B99B, "errors")
    assert errors.apply(stored.orders())[85, "clerk"] == "Müller"
    assert len(errors.rules.check(stored.orders())) > 0
    assert load(B81B99B, "errors_of_check").apply(stored.batch())[1, "city"] == "Utrecht"


def test_a_stored_set_is_scored_as_it_was_found():
    best = load(B81B99B, "dependency")
    assert infosift.evaluate(penguins(), best, "species").score == pytest.approx(best.score)


def test_a_stored_graph_is_drawn():
    graph = load(B81B99B, "graph")
    assert graph.to_dot().count("->") == graph.to_networkx().number_of_edges() > 0
    assert graph.plot().to_dict()["layer"]
    assert {(e.strength, e.sign, e.stability, e.lag) for e in graph.edges} == {
        (None, None, None, 0)
    }
    assert nx.is_directed_acyclic_graph(graph.to_dag().to_networkx())
    assert "<svg" in graph.to_html()


@pytest.mark.parametrize("name", ["discovery", "explanation", "profile", "ci_test"])
def test_a_result_still_exports(release, name):
    assert json.loads(load(release, name).to_json())["rows"] == len(penguins())


def test_a_pickle_loads_before_infosift_is_imported(release):
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).target)"
    content = (release / "discovery.pickle").read_bytes()
    assert b"species" in subprocess.check_output([sys.executable, "-c", script], input=content)


def test_a_stored_set_can_be_explained(release):
    explained = infosift.explain(penguins(), load(release, "dependency"), "species")
    assert explained.cells.equals(load(release, "explanation").cells)


def test_a_fitted_selector_transforms_and_fits_again(release):
    selector, table = load(release, "selector"), penguins()
    features, kept = table.drop("species"), list(load(release, "discovery")[0].columns)
    assert selector.transform(features).columns == kept
    assert selector.fit(features, table["species"]).transform(features).columns == kept


def test_a_fitted_additive_selector_transforms():
    selector = load(B81B99B, "additive_selector")
    kept = selector.transform(penguins().drop("species")).columns
    assert set(kept) == set(selector.selection_.columns) != set()


def test_stored_findings_get_safe_kinds_only_where_they_prove_them():
    def kinds(name):
        found = load(B81B99B, name).to_polars().filter(pl.col("column") != "volume")
        return {(row, column): (kind, rule) for row, column, *_, kind, rule in found.rows()}

    assert kinds("errors").items() >= {
        ((32, "city"), ("gap", "depot → city")),
        ((10, "city"), ("exception", "depot → city")),
        ((42, "item"), ("spelling", None)),
        ((53, "grams"), ("placeholder", None)),
        ((85, "clerk"), ("encoding", None)),
    }
    assert kinds("errors_of_check")[1, "city"] == ("confirmed", "zip → city")
    assert kinds("errors_of_keys") == {
        (7, "street"): ("key", "street → route"),
        (100, "tag"): ("tie", "twin → tag"),
        (100, "twin"): ("tie", "tag → twin"),
    }
